import {
  canonicalIdentity,
  type Identity,
  inspect,
  type PublicParams,
  recover,
  type Recovered,
  type Sender,
  sign,
  type Verified,
  verify,
} from "byname";

import { problem } from "../problem.js";
import { signingKeys } from "./keys.js";
import { site, withStatus } from "./site.js";
import { type OnProgress, watch } from "./watch.js";

export interface Claim {
  signature: Blob;
  /** None if the signature holds its message. */
  data: Blob | undefined;
  context: string;
  trustsClaimedTime: boolean;
}

export interface Proof {
  signer: Identity;
  canonical: string;
  claimedTime: string;
  stampedAt: string | undefined;
  isOfEarlierAuthority: boolean;
}

export interface Verdict extends Proof {
  message: Blob | undefined;
}

/** `signer` is a place in the list of signers. */
export async function signAs(
  signer: number,
  data: Blob,
  context: string,
  report: OnProgress,
): Promise<string> {
  const key = signingKeys()[signer];
  if (!key) throw problem("no-signing-key");
  return sign(key, data, { context, ...watch(report, data) });
}

export async function check(claim: Claim, report: OnProgress): Promise<Verdict> {
  const claimed = await inspect(claim.signature);
  if (claimed.type !== "signature") throw problem("wrong-object", `its type is ${claimed.type}`);
  if (!claim.data && !claimed.holdsMessage) throw problem("nothing-chosen");

  const params = await issuerOf(claim.signature);
  const signature = await claim.signature.arrayBuffer();
  const options = { context: claim.context, at: claim.trustsClaimedTime ? "signed" : undefined };
  const found: Verified & Partial<Recovered> = claim.data
    ? await verify(params, null, claim.data, signature, {
        ...options,
        ...watch(report, claim.data),
        details: true,
      })
    : await recover(params, null, signature, options);
  const proof = await proofOf({ ...claimed, ...found });
  return { ...proof, message: found.message && new Blob([found.message]) };
}

/** Under an authority that is not the site's, verifying reports the mismatch. */
export async function issuerOf(signature: Blob | string): Promise<PublicParams> {
  const [{ all, current }, claimed] = [await site(), await inspect(signature)];
  const issuer = all.find((it) => "authority" in claimed && it.fingerprint === claimed.authority);
  return issuer ? withStatus(issuer) : current;
}

export async function proofOf({
  signer,
  authority,
  claimedTime,
  stampedAt,
}: Sender): Promise<Proof> {
  const isOfEarlierAuthority = authority !== (await site()).current.fingerprint;
  return {
    signer,
    canonical: canonicalIdentity(signer),
    claimedTime,
    stampedAt,
    isOfEarlierAuthority,
  };
}
