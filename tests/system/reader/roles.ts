// "Role keys": what the authority itself signs.

import { utf8ToBytes } from "@noble/hashes/utils.js";

import type { Verifier } from "./verifier.js";

const ROLES = { status: "status", "server-url": "status", stamp: "stamp" };

/** Throws unless the output holds. */
export function verifyRole(
  { fingerprint, verifier }: { fingerprint: Uint8Array; verifier: Verifier },
  purpose: keyof typeof ROLES,
  m: Uint8Array,
  output: Uint8Array,
): void {
  if (output.length !== verifier.outputBytes) throw new Error("an output of wrong length");
  const identity = utf8ToBytes(`{"$role":"${ROLES[purpose]}","id":"authority"}`);
  const binding = { scheme: verifier.name, fingerprint, identity };
  if (verifier.verify(binding, purpose, m, output).length > 0) {
    throw new Error("a role's signature that carries bytes");
  }
}
