// The keys that this page has got. They end with it, but a key that spent something can be fetched
// again until its result is saved.

import {
  type Credential,
  decrypt,
  type FetchKeyOptions,
  fetchKeys,
  finishFetch,
  type Identity,
  type IdentityKey,
  Keyring,
} from "byname";

import { site } from "./site.js";

/** An invitation, or a login's result with its address, if that is known. */
export type Proof = { invitation: string } | { login: Credential; email: string | undefined };

type RequestedKey = Pick<FetchKeyOptions, "params" | "file" | "identity" | "use">;

const MAX_KEY_FILE_LENGTH = 16 * 2 ** 20;

export const held: (IdentityKey | Keyring)[] = [];
const invited: IdentityKey[] = [];
const oneTime: IdentityKey[] = [];

export async function addFile(file: Blob, passphrase: string): Promise<void> {
  // One byte too many is enough to be refused.
  const bytes = new Uint8Array(await file.slice(0, MAX_KEY_FILE_LENGTH + 1).arrayBuffer());
  try {
    held.push(await Keyring.parse(bytes, passphrase ? { passphrase } : {}));
  } finally {
    bytes.fill(0);
  }
}

function heldKeys(): IdentityKey[] {
  return held.flatMap((each) => (each instanceof Keyring ? each.identityKeys : each));
}

export function signingKeys(): IdentityKey[] {
  return heldKeys().filter(({ use }) => use !== "decrypt");
}

export function signers(): Identity[] {
  return signingKeys().map(({ identity }) => identity);
}

/** An invitation serves once, so its owner may want to keep what it got. */
export function invitedKeys(): { file: Blob; keys: Pick<IdentityKey, "identity" | "use">[] } {
  const file = new Blob(invited.map((key) => key.serialize()));
  return { file, keys: invited.map(({ identity, use }) => ({ identity, use })) };
}

export async function fetchToSign(proof: Proof): Promise<void> {
  const { current: params } = await site();
  await fetchWith(proof, { params, use: "login" in proof ? "sign" : undefined });
}

/** `identity` says who asks, for a file that hides its recipients or has many. Gives whose key it got. */
export async function fetchToOpen(proof: Proof, file: Blob, identity?: string): Promise<Identity> {
  // The key may have come after a cancel, and a one-time key cannot be fetched twice.
  for (const key of heldKeys()) if (await opens(key, file)) return key.identity;
  return (await fetchWith(proof, { params: (await site()).all, file, identity })).identity;
}

async function oneTimeKeyOf(file: Blob): Promise<IdentityKey | undefined> {
  for (const key of oneTime) if (await opens(key, file)) return key;
  return undefined;
}

export async function isOneTime(file: Blob): Promise<boolean> {
  return (await oneTimeKeyOf(file)) !== undefined;
}

/** Call this once the opened file is saved. */
export async function finishFile(file: Blob): Promise<void> {
  const key = await oneTimeKeyOf(file);
  if (key) await finishFetch(key);
}

/** Call this once the invited keys are saved. */
export async function finishInvited(): Promise<void> {
  await Promise.all(invited.map(finishFetch));
}

async function opens(key: IdentityKey, file: Blob): Promise<boolean> {
  const plaintext = await decrypt(key, file).catch(() => undefined);
  await plaintext?.cancel();
  return plaintext !== undefined;
}

/** Gives the newest of the keys that came. Nothing cancels this: a one-time key must not be dropped on its way. */
async function fetchWith(proof: Proof, requested: RequestedKey): Promise<IdentityKey> {
  const { server: servers = [] } = await site();
  const credential = "login" in proof ? proof.login : proof.invitation;
  const keys = await fetchKeys({ servers, credential, ...requested });
  held.push(...keys);
  if (keys[0].identity.once) oneTime.push(...keys);
  else if ("invitation" in proof) invited.push(...keys);
  return keys[0];
}
