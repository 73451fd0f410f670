// @ts-check
// One scheme of one of the package's modules, with no formats around it.

import { Instance } from "../dist/esm/wasm/instance.js";
import { LazyModule } from "../dist/esm/wasm/lazy-module.js";

/** @typedef {import("../dist/esm/wasm/message.js").Field} Field */

const AUTHORITY = new Uint8Array(32);

/** @type {Map<string, Uint8Array>} */
const words = new Map();

/**
 * A family's requests come from the main module as bytes, so encoding them is no part of its time.
 *
 * @param {Field} field
 * @returns {Field}
 */
function encodedOnce(field) {
  if (typeof field !== "string") return field;
  if (!words.has(field)) words.set(field, new TextEncoder().encode(field));
  return words.get(field);
}

/**
 * @param {string} family
 * @param {string} scheme
 */
export async function loadScheme(family, scheme) {
  const module = new LazyModule(() => import(`../dist/esm/generated/${family}.js`));
  const instance = new Instance(await module.load());

  /** @type {(...request: Field[]) => Uint8Array[]} */
  const call = (...request) =>
    instance.call(["family", scheme, ...request].map(encodedOnce), (reply) => {
      if (reply.number() !== 0) throw new Error(`${String(request[0])} was refused`);
      return reply.each((fields) => fields.bytes());
    });

  /** @type {(operation: string, handle: Field, identity: Field, input?: Field) => Uint8Array[]} */
  const use = (operation, handle, identity, input) =>
    call(operation, handle, AUTHORITY, identity, "file", input);

  /**
   * Whether it works, without the cost of an exception.
   *
   * @type {(operation: string, handle: Field, identity: string, input?: Field) => boolean}
   */
  const attempt = (operation, handle, identity, input) =>
    instance.call(
      ["family", scheme, operation, handle, AUTHORITY, identity, "file", input].map(encodedOnce),
      (reply) => reply.number() === 0,
    );

  return { call, use, attempt };
}
