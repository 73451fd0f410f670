/** Bytes that go in and come out in pieces of any length. */
export class ByteQueue {
  readonly #pieces: Uint8Array[] = [];
  #length = 0;

  get length(): number {
    return this.#length;
  }

  /** `bytes` are not copied. */
  push(bytes: Uint8Array): void {
    if (bytes.length > 0) this.#pieces.push(bytes);
    this.#length += bytes.length;
  }

  peek(length: number): Uint8Array<ArrayBuffer> {
    const bytes = new Uint8Array(length);
    let filled = 0;
    for (const piece of this.#pieces) {
      if (filled >= length) break;
      bytes.set(piece.subarray(0, length - filled), filled);
      filled += piece.length;
    }
    return bytes;
  }

  take(length = this.#length): Uint8Array<ArrayBuffer> {
    const bytes = this.peek(length);
    let [whole, rest] = [0, length];
    for (const piece of this.#pieces) {
      if (piece.length > rest) {
        this.#pieces[whole] = piece.subarray(rest);
        break;
      }
      [whole, rest] = [whole + 1, rest - piece.length];
    }
    this.#pieces.splice(0, whole);
    this.#length -= length;
    return bytes;
  }
}
