// What one server is shown.

import { wrongType } from "../arguments.js";
import { decodeBase64Url, encodeBase64Url } from "../base64.js";
import { BynameError } from "../error.js";
import * as operations from "../generated/operations/main.js";
import { type IdentityKey, KEYS } from "../key.js";
import { decodeText } from "../text.js";

/** An ID token, an invitation code, or a signing key to renew. */
export type Credential = string | IdentityKey;

const INVITATION = /^\W*byn[^.]*$/i;

export function credentialOf(value: unknown): Credential {
  if (typeof value === "string") return value.trim();
  const key = KEYS.find(value);
  if (!key) throw wrongType("a credential", "a token, an invitation or an IdentityKey", value);
  if (key.use === "decrypt") {
    throw new BynameError(
      "wrong-key-use",
      "this key only decrypts; it takes a signing key to renew",
    );
  }
  return value as IdentityKey;
}

/** A server of one share could replay to another any token or code that is good there too. */
export function checkEachIsForOneServer(credentials: readonly Credential[]): void {
  const scopes = credentials.flatMap((credential) => {
    if (typeof credential !== "string") return [];
    return INVITATION.test(credential)
      ? [credential.replace(/\W/g, "").toLowerCase()]
      : [onlyAudienceOf(credential)];
  });
  if (scopes.includes(undefined) || new Set(scopes).size < scopes.length) {
    const message = "each server needs its own invitation, or a token with an audience of its own";
    throw new BynameError("invalid-argument", `${message}; none was sent`);
  }
}

function onlyAudienceOf(token: string): unknown {
  try {
    const claims = decodeText(decodeBase64Url(token.split(".")[1] ?? ""));
    const audiences = [(JSON.parse(claims) as { aud?: unknown }).aud].flat();
    return audiences.length === 1 ? audiences[0] : undefined;
  } catch {
    return undefined;
  }
}

/** The credential's JSON, for one request: a renewal is never sent twice. */
export async function present(
  credential: Credential,
  transportKey: Uint8Array,
  getNonce: () => Promise<Uint8Array>,
): Promise<object> {
  if (typeof credential === "string") {
    return INVITATION.test(credential) ? { invitation: credential } : { token: credential };
  }
  const [{ identity, params, secret }, nonce] = [KEYS.of(credential), await getNonce()];
  const values = { key: secret, nonce, transportKey };
  const signature = encodeBase64Url(await params.module.call(operations.signRenewal, values));
  return { renewal: { signer: identity, nonce: encodeBase64Url(nonce), signature } };
}
