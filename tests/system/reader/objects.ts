// "Binary objects": the framing that all of them share.

import { bytesToNumberBE } from "@noble/curves/utils.js";

const VERSION = 1;
const CRITICAL = 0x8000;
const YEAR_10000 = Date.UTC(10000, 0) / 1000;

/** What a later release might write. */
export class Unknown extends Error {}

export interface Extensions {
  /** With their count, as a detached signature covers them. */
  encoded: Uint8Array;
  values: Map<number, Uint8Array>;
}

export class FieldReader {
  #unread: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#unread = bytes;
  }

  take(length: number): Uint8Array {
    if (length > this.#unread.length) throw new Error("the object is cut short");
    const taken = this.#unread.subarray(0, length);
    this.#unread = this.#unread.subarray(length);
    return taken;
  }

  number(length: number): number {
    return Number(bytesToNumberBE(this.take(length)));
  }

  /** Unix seconds. */
  time(): number {
    const time = this.number(8);
    if (time >= YEAR_10000) throw new Error("a time after the year 9999");
    return time;
  }

  field(): Uint8Array {
    return this.take(this.number(4));
  }

  /** Reads the extensions, which end every object. */
  finish(understood: number[] = []): Extensions {
    const encoded = this.#unread;
    const values = new Map<number, Uint8Array>();
    let previous = -1;
    for (let count = this.number(1); count > 0; count--) {
      const tag = this.number(2);
      if (tag <= previous) throw new Error("the extensions are out of order");
      if (tag & CRITICAL && !understood.includes(tag)) throw new Unknown("a critical extension");
      values.set(tag, this.field());
      previous = tag;
    }
    if (this.#unread.length > 0) throw new Error("bytes after the end");
    return { encoded, values };
  }
}

export class ObjectReader extends FieldReader {
  constructor(object: Uint8Array, tag: number) {
    super(object);
    if (this.number(1) !== tag) throw new Error("another kind of object");
    if (this.number(1) !== VERSION) throw new Unknown("an unknown version");
  }
}
