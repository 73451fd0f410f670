// The names that may connect.

import { listOf } from "../arguments.js";
import { BynameError } from "../error.js";
import * as operations from "../generated/operations/main.js";
import { canonicalIdentity, type Identity, type IdentityInput } from "../identity/index.js";
import type { Module } from "../wasm/module.js";

/** It is asked about a name that is claimed, and not yet proved. Only `true` allows that name. */
export type Predicate = (claimed: Identity) => boolean | PromiseLike<boolean>;

/**
 * Who may connect or send: an identity that has every attribute of one of these, or that the function allows.
 * `null` allows every identity. Only a list can allow a time-locked identity.
 */
export type Allowed = IdentityInput | readonly IdentityInput[] | Predicate | null;

export async function isAllowedBy(predicate: Predicate, claimed: Identity): Promise<boolean> {
  const answer: unknown = await predicate(claimed);
  return answer === true;
}

/** A server passes the same list for every connection, so an unchanged one is not checked again. */
const checked = new WeakMap<object, typeof latest>();
/** For a caller that builds its list anew each time. */
let latest = { names: [] as string[], lines: "" };

/** The canonical form of each, on a line of its own. It is empty if there is no list. */
export async function linesOf(allowed: unknown, module: Module): Promise<string> {
  if (allowed === null || typeof allowed === "function") return "";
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
