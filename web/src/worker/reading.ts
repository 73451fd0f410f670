// Reading a long file. A Blob's own stream allocates each chunk, and the system's work for those fresh
// pages is a third of the worker's time.

import { problem } from "../problem.js";

const CHUNK_LENGTH = 2 ** 20;

/** Each chunk must be used up before the next is asked for. */
export function inReusedMemory(file: Blob): Blob | AsyncIterable<Uint8Array> {
  try {
    return chunksOf(file.stream().getReader({ mode: "byob" }), file.size);
  } catch {
    // Not every browser has such readers.
    return file;
  }
}

async function* chunksOf(
  reader: ReadableStreamBYOBReader,
  size: number,
): AsyncGenerator<Uint8Array> {
  try {
    for (let buffer = new ArrayBuffer(Math.min(size + 1, CHUNK_LENGTH)), left = size; ;) {
      const { done, value } = await reader.read(new Uint8Array(buffer));
      // Not every browser notices that a file has changed.
      if (done && left !== 0) throw problem("NotReadableError");
      if (done) return;
      left -= value.length;
      buffer = value.buffer;
      yield value;
    }
  } finally {
    await reader.cancel();
  }
}
