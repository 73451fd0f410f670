import {
  canonicalIdentity,
  type Identity,
  inspect,
  recover,
  type Recovered,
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

export interface Verdict {
  signer: Identity;
  canonical: string;
  claimedTime: string;
  stampedAt: string | undefined;
  isOfEarlierAuthority: boolean;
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
  const [{ all, current }, claimed] = [await site(), await inspect(claim.signature)];
  if (claimed.type !== "signature") throw problem("wrong-object", `its type is ${claimed.type}`);
  if (!claim.data && !claimed.holdsMessage) throw problem("nothing-chosen");

  // Under any other authority, verifying reports the mismatch.
  const issuer = all.find(({ fingerprint }) => fingerprint === claimed.authority);
  const params = issuer ? await withStatus(issuer) : current;
  const signature = await claim.signature.arrayBuffer();
  const options = { context: claim.context, at: claim.trustsClaimedTime ? "signed" : undefined };
  const found: Verified & Partial<Recovered> = claim.data
    ? await verify(params, null, claim.data, signature, {
        ...options,
        ...watch(report, claim.data),
        details: true,
      })
    : await recover(params, null, signature, options);
  return {
    signer: found.signer,
    canonical: canonicalIdentity(found.signer),
    claimedTime: claimed.claimedTime,
    stampedAt: found.stampedAt,
    isOfEarlierAuthority: claimed.authority !== current.fingerprint,
    message: found.message && new Blob([found.message]),
  };
}
