// How values cross to a module and back. The other side is crates/wasm/src/message.rs.
//
// The bindings in generated/operations/ are built from these codecs, one for each Rust type.

import { bytesOf } from "../arguments.js";
import { BynameError, type ErrorCode } from "../error.js";
import { decodeText, encodeText } from "../text.js";
import { Handle } from "./handle.js";
import type { Instance } from "./instance.js";

/** An operation's arguments, collected before the module makes room for them. */
export class Request {
  readonly #parts: (number | Uint8Array)[] = [];
  /** Text can be a passphrase or a key, so its encoded copies are wiped. */
  readonly #copies: Uint8Array[] = [];
  length = 0;

  addNumber(value: number): void {
    this.#parts.push(value);
    this.length += 8;
  }

  addBytes(value: Uint8Array): void {
    this.addNumber(value.length);
    this.#parts.push(value);
    this.length += value.length;
  }

  addText(value: string): void {
    const copy = encodeText(value);
    this.#copies.push(copy);
    this.addBytes(copy);
  }

  writeTo({ bytes, numbers }: Memory, address: number): void {
    for (const part of this.#parts) {
      if (typeof part === "number") numbers.setFloat64(address, part, true);
      else bytes.set(part, address);
      address += typeof part === "number" ? 8 : part.length;
    }
  }

  wipe(): void {
    for (const copy of this.#copies) copy.fill(0);
  }
}

/** Two views of a module's whole memory. */
export interface Memory {
  bytes: Uint8Array<ArrayBuffer>;
  numbers: DataView;
}

/** What is left to read of an operation's result. It lasts only for the call. */
export class Reply {
  readonly #memory: Memory;
  #address: number;

  constructor(
    readonly instance: Instance,
    memory: Memory,
    address: number,
    /** Whether bytes are read as views of the module's memory, and not as copies. */
    readonly isBorrowed: boolean,
  ) {
    this.#memory = memory;
    this.#address = address;
  }

  number(): number {
    return this.#memory.numbers.getFloat64((this.#address += 8) - 8, true);
  }

  bytes(isBorrowed: boolean): Uint8Array<ArrayBuffer> {
    const [start, { bytes }] = [this.number(), this.#memory];
    const end = start + this.number();
    return isBorrowed ? bytes.subarray(start, end) : bytes.slice(start, end);
  }
}

export interface Encoder<T> {
  write(value: T, request: Request): void;
}

export interface Decoder<T> {
  read(reply: Reply): T;
}

export type Codec<In, Out = In> = Encoder<In> & Decoder<Out>;

/** What a caller passes for a Rust type, and what a caller gets. */
export type Argument<C> = C extends Encoder<infer T> ? T : never;
export type Result<C> = C extends Decoder<infer T> ? T : never;

export const nothing: Decoder<undefined> = { read: () => undefined };

export const number: Codec<number> = {
  write(value, request) {
    request.addNumber(value);
  },
  read: (reply) => reply.number(),
};

export const flag: Codec<boolean> = {
  write(value, request) {
    request.addNumber(value ? 1 : 0);
  },
  read: (reply) => reply.number() !== 0,
};

export const bytes: Codec<Uint8Array, Uint8Array<ArrayBuffer>> = {
  write(value, request) {
    // A buffer that was transferred while a module was loading looks empty. That is an error.
    request.addBytes(value.length > 0 ? value : bytesOf(value, "an argument"));
  },
  read: (reply) => reply.bytes(reply.isBorrowed),
};

export const text: Codec<string> = {
  write(value, request) {
    request.addText(value);
  },
  read: (reply) => decodeText(reply.bytes(true)),
};

/** `Type` names the Rust type behind the handle, so that two kinds cannot be mixed up. */
export function handle<Type extends string>(): Codec<Handle<Type>> {
  return {
    write(value, request) {
      request.addNumber(value.number);
    },
    read: (reply) => new Handle(reply.instance, reply.number()),
  };
}

export function optional<In, Out>(codec: Codec<In, Out>): Codec<In | undefined, Out | undefined> {
  return {
    write(value, request) {
      flag.write(value !== undefined, request);
      if (value !== undefined) codec.write(value, request);
    },
    read: (reply) => (flag.read(reply) ? codec.read(reply) : undefined),
  };
}

export function list<In, Out>(codec: Codec<In, Out>): Codec<readonly In[], Out[]> {
  return {
    write(values, request) {
      request.addNumber(values.length);
      for (const value of values) codec.write(value, request);
    },
    read: (reply) => Array.from({ length: reply.number() }, () => codec.read(reply)),
  };
}

export function record<Fields extends Record<string, Codec<unknown>>>(
  fields: Fields,
): Codec<{ [K in keyof Fields]: Argument<Fields[K]> }, { [K in keyof Fields]: Result<Fields[K]> }> {
  const entries = Object.entries(fields);
  return {
    write(value, request) {
      for (const [name, codec] of entries) codec.write(value[name], request);
    },
    read(reply) {
      const values = entries.map(([name, codec]) => [name, codec.read(reply)]);
      return Object.fromEntries(values) as { [K in keyof Fields]: Result<Fields[K]> };
    },
  };
}

/** What a user of this package can do about some failures. */
const HINTS: Partial<Record<ErrorCode, string>> = {
  mangled: "; keep the file as bytes, or create it with { armor: true }",
  "signed-file": "; pass { authorities }, or { unverified: true }",
  "weak-scheme": "; choose another scheme, or pass { allowWeak: true }",
};

/** Rust's `Result`. An `Err` is thrown. */
export function fallible<T>(codec: Decoder<T>): Decoder<T> {
  return {
    read(reply) {
      if (flag.read(reply)) return codec.read(reply);
      const code = text.read(reply) as ErrorCode;
      throw new BynameError(code, text.read(reply) + (HINTS[code] ?? ""));
    },
  };
}

/** A function of a module. */
export interface Operation<Arguments, Value> {
  exportName: string;
  parameters: Encoder<Arguments>;
  result: Decoder<Value>;
}

export function operation<Arguments, Value>(
  name: string,
  parameters: Encoder<Arguments>,
  result: Decoder<Value>,
): Operation<Arguments, Value> {
  return { exportName: `operation.${name}`, parameters, result };
}
