import { anyOf, type Bytes, flagOf, optionsOf } from "./arguments.js";
import * as operations from "./generated/operations/main.js";
import type { IdentityInput } from "./identity/index.js";
import { unixNow } from "./identity/time.js";
import { type IdentityKey, KEYS } from "./key.js";
import { largestOf, POST_QUANTUM } from "./modules.js";
import type { PublicParams } from "./params.js";
import { addresseesOf, RECIPIENT_OPTIONS, type RecipientOptions } from "./recipients.js";
import { type Input, STREAM_OPTIONS, type StreamOptions, withInput } from "./stream/input.js";
import {
  closingOnError,
  type FileStream,
  type Output,
  type OutputFor,
  transform,
} from "./stream/output.js";
import type { Streamed } from "./stream/source.js";
import { inTurns } from "./turns.js";
import type { Module } from "./wasm/module.js";

export interface EncryptOptions extends RecipientOptions, StreamOptions {
  /** Whether to write ASCII text, which is a third longer. */
  armor?: boolean | undefined;
  /** The sender's key. The file then proves to its recipients who sent it, and to whom. */
  sign?: IdentityKey | undefined;
}

export const ENCRYPT_OPTIONS = {
  armor: flagOf,
  sign: anyOf,
  ...RECIPIENT_OPTIONS,
  ...STREAM_OPTIONS,
};

type Checked = { [K in keyof typeof ENCRYPT_OPTIONS]?: ReturnType<(typeof ENCRYPT_OPTIONS)[K]> };

/**
 * Encrypts data as an age file. Data in memory gives bytes; a Blob or a stream gives a stream, and
 * takes bounded memory.
 *
 * @param params The authority of the identities. Pass null if every recipient is an `age1…` string.
 * @param to Identities and `age1…` recipient strings: one, or up to 1,024.
 *
 * @example
 * const file = await encrypt(params, ["kim@example.org", "lee@example.org"], "hello");
 * new TextDecoder().decode(await decrypt(key, file)); // => "hello"
 */
export function encrypt<Data extends Bytes | Streamed>(
  params: PublicParams | null,
  to: IdentityInput | readonly IdentityInput[],
  data: Data,
  options?: EncryptOptions,
): Promise<OutputFor<Data>>;
export async function encrypt(
  params: unknown,
  to: unknown,
  data: Bytes | Streamed,
  options?: EncryptOptions,
): Promise<Output> {
  return withInput(data, "the data", async (input) => {
    const checked = input.watch(optionsOf(options, ENCRYPT_OPTIONS));
    if (checked.sign !== undefined) return encryptSigned(params, to, input, checked, POST_QUANTUM);
    const { module, addresseesIn } = await addresseesOf(params, to, checked);
    const stream = await startFile(module, addresseesIn, input, (file) => {
      file.call(operations.startEncrypting, { armor: checked.armor ?? false });
    });
    return transform(stream, input);
  });
}

/** Wraps a new file's key for each recipient, and then calls `start`. */
async function startFile(
  module: Module,
  addresseesIn: Awaited<ReturnType<typeof addresseesOf>>["addresseesIn"],
  input: Input,
  start: (file: FileStream) => void,
): Promise<FileStream> {
  const file = await module.call(operations.startHeader, (it) => ({ to: addresseesIn(it) }));
  return closingOnError(file, async () => {
    await inTurns(input.signal, () => file.call(operations.wrapNext, {}));
    start(file);
    return file;
  });
}

/** `stamp` gives the stamp that the file waits for, and needs the module `smallest`. */
export async function encryptSigned(
  params: unknown,
  to: unknown,
  input: Input,
  options: Checked,
  smallest: Module,
  stamp?: (file: FileStream) => Promise<Uint8Array | undefined>,
): Promise<Output> {
  const sender = KEYS.of(options.sign, "sign");
  const { module, addresseesIn } = await addresseesOf(params, to, options);
  const largest = largestOf([module, sender.params.module, smallest]);
  const file = await startFile(largest, addresseesIn, input, (header) => {
    const armor = options.armor ?? false;
    header.call(operations.startSignedFile, { armor, key: sender.secret, now: unixNow() });
  });
  const addStamp = async (): Promise<void> => {
    file.call(operations.addStamp, { stamped: await stamp?.(file) });
  };
  await closingOnError(file, addStamp);
  return transform(file, input, {
    beforeEnd() {
      file.call(operations.endSignedFile, {});
      return addStamp();
    },
  });
}
