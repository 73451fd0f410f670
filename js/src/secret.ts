// The bytes of secrets, which JavaScript owns. A module only caches the recent ones.

import { type Bytes, bytesOf, optionsOf, textOf } from "./arguments.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import { MAIN, MODULES } from "./modules.js";
import { STREAM_OPTIONS } from "./stream/input.js";
import { decodeText } from "./text.js";

/** One byte over the limit for key files and signatures, so that the module refuses a longer file. */
const MAX_FILE_LENGTH = 128 * 2 ** 20 + 1;

export function fileOf(file: unknown, name = "the file"): Uint8Array {
  return bytesOf(file, name).subarray(0, MAX_FILE_LENGTH);
}

let lastNumber = 0;

/** Names a secret in the caches of the modules. */
export function newSecretNumber(): number {
  return ++lastNumber;
}

interface Contents {
  number: number;
  file: Uint8Array;
  binary: Uint8Array;
}

function wipe({ number, file, binary }: Contents): void {
  file.fill(0);
  binary.fill(0);
  for (const module of MODULES) module.running?.call(operations.forget, { number });
}

const abandoned = new FinalizationRegistry(wipe);

/**
 * A secret is wiped when it is disposed of, or else some time after it becomes unreachable.
 *
 * Pass it to an operation as it is. Its getters run only once the module is loaded, and throw if it was
 * disposed of meanwhile.
 */
export class Secret {
  #contents: Contents | undefined;

  /** `binary` is the form in which the module loads it, if that is not the file. */
  constructor(number: number, file: Uint8Array, binary = file) {
    this.#contents = { number, file, binary };
    abandoned.register(this, this.#contents, this);
  }

  get number(): number {
    return this.#live().number;
  }

  get bytes(): Uint8Array {
    return this.#live().binary;
  }

  checkLive(): void {
    this.#live();
  }

  serialize(): string {
    return decodeText(this.#live().file);
  }

  async protect(passphrase: string): Promise<string> {
    const checked = textOf(passphrase, "the passphrase");
    // An instance never gives memory back, and scrypt takes 256 MiB.
    return MAIN.withOwnInstance((instance) =>
      instance.call(operations.protect, { passphrase: checked, file: this.#live().file }),
    );
  }

  dispose(): void {
    abandoned.unregister(this);
    const contents = this.#contents;
    this.#contents = undefined;
    if (contents) wipe(contents);
  }

  #live(): Contents {
    if (this.#contents) return this.#contents;
    throw new BynameError("disposed", "this key or authority cannot be used after dispose()");
  }
}

export interface ParseOptions {
  /** Needed if the file is protected by a passphrase. */
  passphrase?: string | undefined;
  /** Ends the reading of many keys with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** Lends `use` the bytes of a secret file, decrypted if it has a passphrase, and then wipes them. */
export async function withSecretFile<T>(
  source: Bytes,
  options: ParseOptions | undefined,
  use: (file: Uint8Array, signal?: AbortSignal) => Promise<T>,
): Promise<T> {
  const { passphrase, signal } = optionsOf(options, {
    passphrase: textOf,
    signal: STREAM_OPTIONS.signal,
  });
  signal?.throwIfAborted();
  const given = typeof source === "string" ? fileOf(source) : fileOf(source).slice();
  let file = given;
  try {
    if (passphrase !== undefined && (await detect(given)) === "passphrase-protected") {
      file = await MAIN.withOwnInstance((instance) =>
        instance.call(operations.unprotect, { passphrase, file: given }),
      );
    }
    return await use(file, signal);
  } finally {
    given.fill(0);
    file.fill(0);
  }
}

/** What a file claims to be, as `inspect` names it. */
export function detect(start: Uint8Array): Promise<string | undefined> {
  return MAIN.call(operations.detect, { file: start });
}
