// The names that may connect.

import { listOf } from "../arguments.js";
import { BynameError } from "../error.js";
import * as operations from "../generated/operations/main.js";
import { canonicalIdentity, type IdentityInput } from "../identity/index.js";
import type { Module } from "../wasm/module.js";

/** Who may connect: an identity that has every attribute of one of these. `null` allows every identity. */
export type Allowed = IdentityInput | readonly IdentityInput[] | null;

/** A server passes the same list for every connection, so an unchanged one is not checked again. */
const checked = new WeakMap<object, typeof latest>();
/** For a caller that builds its list anew each time. */
let latest = { names: [] as string[], lines: "" };

/** The canonical form of each, on a line of its own. */
export async function linesOf(allowed: unknown, module: Module): Promise<string> {
  const names = listOf(allowed).map((it) =>
    typeof it === "string" ? it : canonicalIdentity(it as IdentityInput),
  );
  if (names.length === 0) {
    const message = "the list of allowed peers is empty; to allow anyone, pass null";
    throw new BynameError("invalid-argument", message);
  }
  const list = Array.isArray(allowed) ? allowed : names;
  const last = checked.get(list) ?? latest;
  if (names.length === last.names.length && names.every((it, place) => it === last.names[place]))
    return last.lines;
  const patterns = names.map((it) => canonicalIdentity(it));
  for (const identity of patterns) await module.call(operations.checkChannelIdentity, { identity });
  checked.set(list, (latest = { names, lines: patterns.join("\n") }));
  return latest.lines;
}
