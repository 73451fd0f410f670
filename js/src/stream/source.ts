// The kinds of stream that callers bring, behind one interface.

import { tagOf, wrongType } from "../arguments.js";
import { BynameError } from "../error.js";

/** Data that need not fit in memory. An async iterable can be one of Node's streams. */
export type Streamed = Blob | ReadableStream<Uint8Array> | AsyncIterable<Uint8Array>;

/** Gives chunks of any length. */
export interface Source {
  read(): Promise<{ done?: boolean | undefined; value?: unknown }>;
  cancel(reason: unknown): Promise<unknown>;
}

interface NodeStream {
  readonly readableEnded: boolean;
  on(event: "error", listener: () => void): unknown;
  destroy(): unknown;
}

/** Streams that have a reader. A second reader would see no data, or only part of it. */
const claimed = new WeakSet();

export function isBlob(data: unknown): data is Blob {
  return ["Blob", "File"].includes(tagOf(data));
}

/** Takes the data over. Nothing is read before the first call of `read`. */
export function sourceOf(data: unknown, name: string): Source {
  // Not by slices: in Node 20, the size of a file's Blob wraps around at 4 GiB.
  if (isBlob(data)) return data.stream().getReader();
  const taken = (): BynameError =>
    new BynameError("invalid-argument", `${name} is a stream that has been read, or is being read`);
  if (tagOf(data) === "ReadableStream") {
    if ((data as ReadableStream).locked) throw taken();
    return (data as ReadableStream).getReader();
  }
  if (typeof data !== "object" || data === null || !(Symbol.asyncIterator in data)) {
    throw wrongType(name, "a string, a Uint8Array, a Blob or a ReadableStream", data);
  }

  const stream = "readableEnded" in data ? (data as unknown as NodeStream) : undefined;
  const iterator = (data as AsyncIterable<unknown>)[Symbol.asyncIterator]();
  if (claimed.has(stream ?? iterator) || stream?.readableEnded) throw taken();
  claimed.add(stream ?? iterator);
  // An error before the first read would otherwise end the process. That read still reports it.
  stream?.on("error", () => undefined);
  return {
    read: () => iterator.next(),
    // An iterator ignores this before its first read, and delays it during one.
    cancel: async () => stream?.destroy() ?? (await iterator.return?.()),
  };
}
