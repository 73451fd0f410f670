// Running a stream in a module over its input. Its handle is closed, however that ends.

import type { Bytes } from "../arguments.js";
import { BynameError } from "../error.js";
import * as operations from "../generated/operations/main.js";
import { platform } from "../platform.js";
import type { Handle } from "../wasm/handle.js";
import { onAbort } from "./abort.js";
import type { Input } from "./input.js";
import type { Streamed } from "./source.js";

/** Bytes for data in memory, and otherwise a stream. */
export type OutputFor<Data> = Data extends Bytes
  ? Uint8Array<ArrayBuffer>
  : ReadableStream<Uint8Array<ArrayBuffer>>;

export type Output = OutputFor<Bytes | Streamed>;

export type FileStream = Handle<"FileStream">;

/** What a signed file adds to a stream. */
export interface Hooks {
  /** Runs once the input has ended, and before the last output is made. */
  beforeEnd?: () => Promise<void>;
  /** Learns that a returned stream has failed or was cancelled. */
  onStop?: (reason: unknown) => void;
}

export function closing<T>(handle: Handle<string>, work: () => Promise<T>): Promise<T> {
  return work().finally(() => {
    handle.close();
  });
}

export async function closingOnError<T>(
  handle: Handle<string>,
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    handle.close();
    throw error;
  }
}

/** Passes on one piece, or the end, and lends `take` the output. Says whether that was the end. */
async function advance(
  handle: FileStream,
  input: Input,
  { beforeEnd }: Hooks,
  take: (output: Uint8Array<ArrayBuffer>) => void,
): Promise<boolean> {
  const piece = await input.next();
  if (!piece && beforeEnd) await beforeEnd();
  handle.instance.call(operations.transform, { handle, piece }, take);
  if (!piece) handle.close();
  return !piece;
}

export async function transform(
  file: FileStream,
  input: Input,
  hooks: Hooks = {},
): Promise<Output> {
  return input.isInMemory
    ? closing(file, () => toBytes(file, input, hooks))
    : toStream(file, input, hooks);
}

async function toBytes(
  file: FileStream,
  input: Input,
  hooks: Hooks,
): Promise<Uint8Array<ArrayBuffer>> {
  // Fresh memory costs as much as the cipher does, so allocate only once if the length is known.
  const inputLength = input.remaining ?? 0;
  const output = new Collector(
    file.call(operations.outputLength, { inputLength }) ?? input.total ?? 0,
  );
  try {
    while (!(await advance(file, input, hooks, output.add.bind(output))));
    return output.finish();
  } catch (error) {
    output.wipe();
    throw error;
  }
}

/** Nothing is read or computed before the reader asks for it. */
function toStream(
  file: FileStream,
  input: Input,
  hooks: Hooks,
): ReadableStream<Uint8Array<ArrayBuffer>> {
  let stopListening: (() => void) | undefined;
  const stop = (reason: unknown): void => {
    stopListening?.();
    file.close();
    input.cancel(reason);
    hooks.onStop?.(reason);
  };
  const source: UnderlyingDefaultSource<Uint8Array<ArrayBuffer>> = {
    start(controller) {
      stopListening = onAbort(input.signal, () => {
        stop(input.signal?.reason);
        controller.error(input.signal?.reason);
      });
    },
    async pull(controller) {
      try {
        let [chunk, hasEnded] = [new Uint8Array(), false];
        while (chunk.length === 0 && !hasEnded) {
          hasEnded = await advance(file, input, hooks, (output) => (chunk = output.slice()));
        }
        if (chunk.length > 0) controller.enqueue(chunk);
        if (hasEnded) {
          stopListening?.();
          controller.close();
        }
      } catch (error) {
        stop(error);
        throw error;
      }
    },
    cancel: stop,
  };
  return new (platform("ReadableStream"))(source, { highWaterMark: 0 });
}

/** Reads until `collected` has at least `length` bytes or the input ends, and returns all of them. */
export async function readUpTo(
  input: Input,
  collected: Collector,
  length: number,
): Promise<Uint8Array> {
  for (let piece; collected.length < length && (piece = await input.next());) collected.add(piece);
  return collected.finish();
}

/** Joins pieces, and leaves no other copy of them behind. */
export class Collector {
  #bytes: Uint8Array<ArrayBuffer> = new Uint8Array();
  #length = 0;

  constructor(expectedLength: number) {
    this.#resize(expectedLength);
  }

  get length(): number {
    return this.#length;
  }

  add(piece: Uint8Array): void {
    const length = this.#length + piece.length;
    if (length > this.#bytes.length) this.#resize(Math.ceil(1.5 * length));
    this.#bytes.set(piece, this.#length);
    this.#length = length;
  }

  /** The result fills its whole buffer. */
  finish(): Uint8Array<ArrayBuffer> {
    if (this.#length < this.#bytes.length) this.#resize(this.#length);
    return this.#bytes;
  }

  wipe(): void {
    this.#bytes.fill(0);
  }

  #resize(capacity: number): void {
    let bytes;
    try {
      bytes = new Uint8Array(capacity);
    } catch (cause) {
      throw new BynameError("too-large", "the result does not fit in memory; pass a stream", {
        cause,
      });
    }
    bytes.set(this.#bytes.subarray(0, this.#length));
    this.wipe();
    this.#bytes = bytes;
  }
}
