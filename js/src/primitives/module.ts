// The module of the primitives.

import { BynameError } from "../error.js";
import type { Operation } from "../wasm/codec.js";
import type { Instance } from "../wasm/instance.js";
import { Module } from "../wasm/module.js";

const MODULE = new Module(() => import("../generated/primitives.js"));

/** Longer input goes in pieces, because a module keeps the memory that its largest request took. */
export const PIECE_LENGTH = 512 * 1024;

/**
 * `use` gets the values as they are now, even if the module has yet to load. So a caller may wipe a key
 * or change an IV straight after the call.
 */
export function withInstance<Values extends object, T>(
  values: Values,
  use: (instance: Instance, values: Values) => T,
): T | Promise<T> {
  if (MODULE.isLoaded) return use(MODULE.instance, values);
  const copies = Object.entries(values).map(([name, value]): [string, unknown] => [
    name,
    value instanceof Uint8Array ? value.slice() : value,
  ]);
  return MODULE.load()
    .then(() => use(MODULE.instance, Object.fromEntries(copies) as Values))
    .finally(() => {
      for (const [, copy] of copies) if (copy instanceof Uint8Array) copy.fill(0);
    });
}

export function call<Arguments extends object, Value>(
  operation: Operation<Arguments, Value>,
  values: NoInfer<Arguments>,
): Value | Promise<Value> {
  return withInstance(values, (instance, current) => instance.call(operation, current));
}

export function hasEnded(subject: string): BynameError {
  return new BynameError("disposed", `this ${subject} has ended, or was disposed of`);
}
