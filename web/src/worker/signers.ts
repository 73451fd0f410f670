// The keys that sign.

import {
  fetchStampedSignature,
  type Identity,
  type IdentityKey,
  type PublicParams,
  sign,
  verify,
} from "byname";

import { codeOf, problem } from "../problem.js";
import { identityKeys, nameOf } from "./keys.js";
import { ownAuthority, site, withStatus } from "./site.js";
import { type OnProgress, watch } from "./watch.js";

export interface Signer {
  place: number;
  name: string;
  identity: Identity;
  isValid: boolean;
  /** Where to get time stamps. */
  server: string | undefined;
}

/** The likeliest come last: those of the current authority and of the latest generation. */
export async function signers(): Promise<Signer[]> {
  const found = new Map<string, Signer>();
  const { fingerprint } = (await site()).current;
  const rank = (key: IdentityKey) =>
    (key.publicParams.fingerprint === fingerprint ? 2 ** 16 : 0) + (key.identity.$generation ?? 0);
  for (const [place, key] of [...identityKeys().entries()].sort(
    ([, a], [, b]) => rank(a) - rank(b),
  )) {
    if (key.use === "decrypt") continue;
    const own = await ownAuthority(key.publicParams.fingerprint);
    const server = own && ((await site()).server ?? own.server);
    const isValid = !(await faultOf(key, key.publicParams));
    found.set(nameOf(key), { place, name: nameOf(key), identity: key.identity, isValid, server });
  }
  return [...found.values()];
}

/** Refuses a key whose signatures nobody would accept. */
export async function keyOf({ place }: Signer): Promise<IdentityKey> {
  const key = identityKeys()[place];
  if (!key) throw problem("no-signing-key");
  const own = await ownAuthority(key.publicParams.fingerprint);
  const followed = own && (await withStatus(own));
  const fault = await faultOf(key, followed ?? key.publicParams);
  if (fault) throw problem(`signer-${fault}`);
  return key;
}

/** A trial signature leaves every rule to the verifier's own code. */
async function faultOf(key: IdentityKey, params: PublicParams): Promise<string | undefined> {
  try {
    await verify(params, null, "", await sign(key, ""));
    return undefined;
  } catch (error) {
    if (["expired", "not-yet-valid", "revoked"].includes(codeOf(error))) return codeOf(error);
    throw error;
  }
}

export async function signAs(
  signer: Signer,
  data: Blob,
  context: string,
  report: OnProgress,
): Promise<string> {
  const [{ server }, options] = [signer, { context, ...watch(report, data) }];
  const key = await keyOf(signer);
  return server
    ? fetchStampedSignature(key, data, { ...options, server })
    : sign(key, data, options);
}
