// The keys that this page has got. They end with it, but a key that spent something can be fetched
// again until its result is saved.

import {
  canonicalIdentity,
  type Credential,
  decrypt,
  type FetchKeyOptions,
  fetchKeys,
  finishFetch,
  type Identity,
  type IdentityKey,
  Keyring,
  transportKeyStorage,
} from "byname";

import { codeOf, problem } from "../problem.js";
import { BASE, site } from "./site.js";

/** Someone who can get keys from the server. */
export interface Account {
  id: string;
  credential: Exclude<Credential, IdentityKey>;
  isInvitation: boolean;
  enrolment?: Enrolment;
}

/** `name` is that of its transport key. */
export interface Enrolment {
  name: string;
  until: string;
}

export interface Fetched {
  identity: Identity;
  enrolment: Enrolment | undefined;
}

type RequestedKey = Pick<FetchKeyOptions, "params" | "file" | "identity" | "use">;

const MAX_KEY_FILE_LENGTH = 128 * 2 ** 20;

/** Until it is emptied it only grows, so a key keeps its place in `identityKeys`. */
export const held: (IdentityKey | Keyring)[] = [];
const invited: IdentityKey[] = [];
const oneTime: IdentityKey[] = [];

export function identityKeys(): IdentityKey[] {
  return held.flatMap((each) => (each instanceof Keyring ? each.identityKeys : each));
}

/** Gives the `id`s of the file's keys. */
export async function addFile(file: Blob, passphrase = ""): Promise<string[]> {
  // One byte too many is enough to be refused.
  const bytes = new Uint8Array(await file.slice(0, MAX_KEY_FILE_LENGTH + 1).arrayBuffer());
  try {
    const keyring = await Keyring.parse(bytes, passphrase ? { passphrase } : {});
    held.push(keyring);
    return keyring.identityKeys.map(({ identity }) => identity.id);
  } catch (error) {
    if (/passphrase|load-failed/.test(codeOf(error))) throw error;
    const start = new TextDecoder().decode(bytes.subarray(0, 4096));
    // The last is the armor of a file with a passphrase.
    throw problem(
      /AGE-PLUGIN-BYNAME|^# identity:|^-> scrypt|^YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0\+IHNjcnlw/m.test(
        start,
      )
        ? "invalid-key"
        : "not-a-key",
    );
  } finally {
    bytes.fill(0);
  }
}

export function owners(): string[] {
  return [...new Set(identityKeys().map(({ identity }) => identity.id))];
}

/** For a device that remembers: the text of each key but the one-time ones, by a name of its own. */
export function lastingKeys(): [name: string, text: string][] {
  return identityKeys()
    .filter(({ identity }) => !identity.once)
    .map((key) => [nameOf(key), key.serialize()]);
}

export function nameOf({ publicParams, use, identity }: IdentityKey): string {
  return [publicParams.fingerprint, use, canonicalIdentity(identity)].join(" ");
}

/** One key file with all that invitations have got. */
export function invitedKeys(): Blob {
  return new Blob(invited.map((key) => key.serialize()));
}

export async function fetchToSign(account: Account): Promise<Fetched> {
  const { current: params } = await site();
  return fetchWith(account, { params, use: account.isInvitation ? undefined : "sign" });
}

/** `identity` names a hidden recipient, or someone whose file is recovered. */
export async function fetchToOpen(
  account: Account,
  file: Blob,
  identity?: string,
): Promise<Fetched> {
  return fetchWith(account, { params: (await site()).all, file, identity });
}

export function canOpen(file: Blob): Promise<boolean> {
  return opens(held, file);
}

/** The attribute `once` of the fetched key that opens the file. */
export async function onceOf(file: Blob): Promise<string | undefined> {
  for (const key of oneTime) if (await opens([key], file)) return key.identity.once;
  return undefined;
}

/** Call this once the opened file is saved. */
export async function finishFile(once: string): Promise<void> {
  await Promise.all(oneTime.filter(({ identity }) => identity.once === once).map(finishFetch));
}

/** Call this once the invited keys are saved. */
export async function finishInvited(): Promise<void> {
  await Promise.all(invited.map(finishFetch));
}

/** Unless it is kept, an enrolment lasts on this device only as long as an unfinished request. */
export async function keepEnrolment({ name, until }: Enrolment, keeps: boolean): Promise<void> {
  await transportKeyStorage.keep?.(name, keeps ? new Date(until) : new Date());
}

/** The package's transport keys are all in this database, also those of an earlier visit. */
export async function forget(): Promise<void> {
  for (const key of held) key.dispose();
  held.length = invited.length = oneTime.length = 0;
  await new Promise((done) =>
    Object.assign(indexedDB.deleteDatabase("byname"), { onsuccess: done, onerror: done }),
  );
}

/** A damaged file counts as one that opens, so that the reader learns of the damage. */
async function opens(keys: typeof held, file: Blob): Promise<boolean> {
  try {
    await (await decrypt(keys, file, { unverified: true })).cancel();
    return true;
  } catch (error) {
    return !["no-matching-key", "wrong-key-use"].includes(codeOf(error));
  }
}

/** Nothing cancels this: a one-time key must not be dropped on its way. */
async function fetchWith(account: Account, requested: RequestedKey): Promise<Fetched> {
  let enrolment: Enrolment | undefined;
  const keep = (name: string, until: Date) => (enrolment = { name, until: until.toISOString() });
  const [{ credential }, storage] = [account, { ...transportKeyStorage, keep }];
  const keys = await fetchKeys({ servers: BASE, credential, storage, ...requested });
  held.push(...keys);
  if (keys[0].identity.once) oneTime.push(...keys);
  else if (account.isInvitation) invited.push(...keys);
  return { identity: keys[0].identity, enrolment };
}
