// Run-time checks of what callers pass. No message shows a value, since a value may be secret.

import { BynameError } from "./error.js";
import { encodeText, LONE_SURROGATE } from "./text.js";

/** Data in memory. A string stands for its UTF-8. */
export type Bytes = string | Uint8Array | ArrayBuffer;

/** Unlike `instanceof`, this also knows objects of another frame, or of a test runner's sandbox. */
export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (tagOf(value) !== "Object") return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function isUint8Array(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && tagOf(value) === "Uint8Array";
}

export function isBytes(value: unknown): value is Bytes {
  return typeof value === "string" || isUint8Array(value) || tagOf(value) === "ArrayBuffer";
}

/** Such as "a Map" or "undefined". */
export function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (tagOf(value) === "Promise") return "a Promise (is an await missing?)";
  const isInstance = tagOf(value) === "Object" && !isPlainObject(value);
  const name = isInstance ? "instance of a class" : tagOf(value);
  return `${/^[aeio]/i.test(name) ? "an" : "a"} ${name}`;
}

export function wrongType(name: string, needed: string, value: unknown): BynameError {
  return new BynameError("invalid-argument", `${name} must be ${needed}, but is ${kindOf(value)}`);
}

export function textOf(value: unknown, name: string): string {
  if (typeof value !== "string") throw wrongType(name, "a string", value);
  if (LONE_SURROGATE.test(value)) {
    // Encoding would silently put U+FFFD in its place.
    throw new BynameError(
      "invalid-argument",
      `${name} has a lone surrogate, which UTF-8 cannot encode`,
    );
  }
  return value;
}

export function bytesOf(value: unknown, name: string): Uint8Array {
  // The usual case needs none of the care below.
  if (value instanceof Uint8Array && value.constructor === Uint8Array && value.length > 0)
    return value;
  if (!isBytes(value)) throw wrongType(name, "a string or a Uint8Array", value);
  if (typeof value === "string") return encodeText(textOf(value, name));
  try {
    if (!isUint8Array(value)) return new Uint8Array(value);
    // Once its buffer is gone a view looks empty, but its methods throw.
    value.at(0);
    // A Buffer's `slice` would not copy.
    return new Uint8Array(value.buffer, value.byteOffset, value.length);
  } catch (cause) {
    throw new BynameError(
      "invalid-argument",
      `the buffer of ${name} was transferred, so its bytes are gone`,
      { cause },
    );
  }
}

/** The length is limited because a module keeps the memory that its largest request took. */
export function shortBytesOf(value: unknown, name: string): Uint8Array {
  const bytes = bytesOf(value, name);
  if (bytes.length > 2 ** 24)
    throw new BynameError("too-large", `${name} is over the limit of 16 MiB`);
  return bytes;
}

/** Checks the value of one option. It is not called for `undefined`. */
export type Check<T> = (value: unknown, name: string) => T;

/** For an option that is checked later. */
export function anyOf(value: unknown): unknown {
  return value;
}

export function flagOf(value: unknown, name: string): boolean {
  if (typeof value !== "boolean") throw wrongType(name, "true or false", value);
  return value;
}

export function nameOf(value: unknown, name: string): string {
  if (value === "") throw new BynameError("invalid-argument", `${name} is empty`);
  return textOf(value, name);
}

export function functionOf(value: unknown, name: string): (...values: unknown[]) => unknown {
  if (typeof value !== "function") throw wrongType(name, "a function", value);
  return value as (...values: unknown[]) => unknown;
}

export function oneOf<const T>(...choices: T[]): Check<T> {
  return (value, name) => {
    if (choices.includes(value as T)) return value as T;
    throw new BynameError("invalid-argument", `${name} must be one of ${choices.join(", ")}`);
  };
}

/** An unknown option is refused: a misspelt `aad` or `after` would silently protect nothing. */
export function optionsOf<T>(
  options: unknown,
  checks: { [K in keyof T]: Check<T[K]> },
): Partial<T> {
  if (options === undefined) return {};
  if (!isPlainObject(options)) throw wrongType("the options", "an object", options);
  const checked: Partial<T> = {};
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(checks, name)) {
      const known = Object.keys(checks).join(", ");
      throw new BynameError(
        "invalid-argument",
        `unknown option "${name}"; the options are ${known}`,
      );
    }
    if (value !== undefined) checked[name as keyof T] = checks[name as keyof T](value, name);
  }
  return checked;
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? Array.from(value as unknown[]) : [value];
}
