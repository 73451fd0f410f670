// The keys that this page has got. They are stored nowhere, and end with it.

import {
  BynameError,
  canonicalIdentity,
  fetchKey,
  type FetchKeyOptions,
  type Identity,
  type IdentityKey,
  Keyring,
  type PublicParams,
  type RecipientInfo,
} from "byname";

import { problem } from "../problem.js";
import { site } from "./site.js";

/** An invitation, or an ID token with the address that it names. */
export type Proof = { invitation: string } | { token: string; email: string | undefined };

type Wish = Pick<FetchKeyOptions, "params" | "identity" | "use">;

const MAX_KEY_FILE_LENGTH = 16 * 2 ** 20;
/** Each refusal is audited, so only a few recipients are tried blindly. */
const MAX_GUESSES = 8;

export const held: (IdentityKey | Keyring)[] = [];
const invited: IdentityKey[] = [];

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
  await fetchWith(proof, { params, use: "token" in proof ? "sign" : undefined });
}

/** `typedName` says who asks, for a file that hides its recipients or has many. Gives whose key it got. */
export async function fetchToOpen(
  proof: Proof,
  recipients: RecipientInfo[],
  typedName: string,
): Promise<Identity> {
  const { all, current } = await site();
  const own = typedName.trim() || ("token" in proof ? proof.email : undefined);
  const ownId = own && (JSON.parse(canonicalIdentity(own)) as Identity).id;
  const named = recipients.flatMap((recipient) => {
    if (recipient.type !== "identity") return [];
    const params = all.find(({ fingerprint }) => fingerprint === recipient.authority);
    return params ? [{ params, identity: recipient.identity }] : [];
  });

  let candidates = named.filter(({ identity }) => identity.id === ownId);
  if (candidates.length === 0 && recipients.some(({ type }) => type === "hidden")) {
    if (!own) throw problem("name-needed");
    candidates = [{ params: current, identity: current.resolve(own) }];
  }
  if (candidates.length === 0) candidates = named;
  if (candidates.length === 0) throw problem("foreign-file");
  if (candidates.length > MAX_GUESSES) throw problem("name-needed");

  let refusal: unknown;
  for (const { params, identity } of candidates) {
    // It may have come after a cancel, and cannot be had twice.
    if (isHeld(params, identity)) return identity;
    const keepsAll = "invitation" in proof && params === current && isPlain(params, identity);
    try {
      await fetchWith(proof, { params, identity, use: keepsAll ? undefined : "decrypt" });
      return identity;
    } catch (error) {
      // That it is someone else's key says the least.
      if (!refusal || (refusal instanceof BynameError && refusal.code === "forbidden"))
        refusal = error;
    }
  }
  throw refusal;
}

function isHeld({ fingerprint }: PublicParams, identity: Identity): boolean {
  return heldKeys().some(
    (key) =>
      key.use !== "sign" &&
      key.publicParams.fingerprint === fingerprint &&
      canonicalIdentity(key.identity) === canonicalIdentity(identity),
  );
}

/** Whether its signing key would serve now, and for as long as any. */
function isPlain(params: PublicParams, { id, epoch, after, until, once }: Identity): boolean {
  return epoch === params.resolve({ id }).epoch && !(after ?? until ?? once);
}

/** Nothing cancels this: a key that is issued only once must not be dropped on its way. */
async function fetchWith(proof: Proof, wish: Wish): Promise<void> {
  const { server: servers = [] } = await site();
  const credential = "token" in proof ? proof.token : proof.invitation;
  const key = await fetchKey({ servers, credential, ...wish });
  held.push(key);
  if ("invitation" in proof && !key.identity.once) invited.push(key);
}
