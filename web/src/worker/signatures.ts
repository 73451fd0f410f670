// Verifying.

import {
  canonicalIdentity,
  type Identity,
  inspect,
  type PublicParams,
  recover,
  type Recovered,
  type Sender,
  type Verified,
  verify,
} from "byname";

import { codeOf, problem } from "../problem.js";
import { outdatedStatusTime, ownAuthority, site, withStatus } from "./site.js";
import { type OnProgress, watch } from "./watch.js";

export interface Claim {
  signature: Blob;
  /** None if the signature holds its message. */
  data: Blob | undefined;
  context: string;
  /** As typed, and empty if the reader has named nobody. */
  expected: string;
}

export interface Proof {
  signer: Identity;
  claimedTime: string;
  stampedAt: string | undefined;
  isOfEarlierAuthority: boolean;
  outdatedStatusTime: string | undefined;
}

export interface Verdict extends Proof {
  message: Blob | undefined;
  isExpected: boolean;
  /** The key was valid at the time that the signer claims, but nothing proves that time. */
  hasExpired: boolean;
}

export async function check(claim: Claim, report: OnProgress): Promise<Verdict> {
  const { data, context } = claim;
  const expected = claim.expected
    ? (JSON.parse(canonicalIdentity(claim.expected)) as object)
    : undefined;
  const claimed = await inspect(claim.signature);
  if (claimed.type !== "signature") throw problem("wrong-object");
  if (!data && !claimed.holdsMessage) throw problem("nothing-chosen");

  const [params, signature] = [
    await issuerOf(claim.signature),
    await claim.signature.arrayBuffer(),
  ];
  const judge = (at?: "signed"): Promise<Verified & Partial<Recovered>> =>
    data
      ? verify(params, null, data, signature, {
          context,
          at,
          ...watch(report, data),
          details: true,
        })
      : recover(params, null, signature, { context, at });
  let hasExpired = false;
  const found = await judge().catch((error: unknown) => {
    if (codeOf(error) === "bad-signature" && String(error).includes("white space"))
      throw problem("white-space");
    if (codeOf(error) === "revoked") throw problem("revoked", claimed.claimedSigner.id);
    hasExpired = codeOf(error) === "expired" && !claimed.stampedAt;
    if (hasExpired) return judge("signed");
    throw error;
  });
  const has = ([name, value]: [string, unknown]) =>
    JSON.stringify(found.signer[name]) === JSON.stringify(value);
  return {
    ...(await proofOf({ ...claimed, ...found })),
    message: found.message && new Blob([found.message]),
    isExpected: !!expected && Object.entries(expected).every(has),
    hasExpired,
  };
}

/** Under an authority that is not the site's, verifying reports the mismatch. */
export async function issuerOf(signature: Blob | string): Promise<PublicParams> {
  const claimed = await inspect(signature);
  const issuer = claimed.type === "signature" && (await ownAuthority(claimed.authority));
  return issuer ? withStatus(issuer) : (await site()).current;
}

export async function proofOf({
  signer,
  authority,
  claimedTime,
  stampedAt,
}: Sender): Promise<Proof> {
  const [{ current }, issuer] = [await site(), await ownAuthority(authority)];
  return {
    signer,
    claimedTime,
    stampedAt,
    isOfEarlierAuthority: issuer !== current,
    outdatedStatusTime: await outdatedStatusTime(await withStatus(issuer ?? current)),
  };
}
