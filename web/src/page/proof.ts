// What a valid signature shows.

import type { Proof } from "../worker/signatures.js";
import { type Child, make, paragraph } from "./dom.js";
import { showIdentity, showStatusTime, showTime } from "./identity.js";

export function showProof(proof: Proof): Child[] {
  const { signer, claimedTime, stampedAt } = proof;
  return [
    make("div", {}, "Signed by ", showIdentity(signer)),
    stampedAt
      ? paragraph("The authority stamped the signature on ", showTime(stampedAt), ".")
      : paragraph("The signer claims to have signed on ", showTime(claimedTime), "."),
    /[^ -~]|xn--/.test(signer.id) &&
      paragraph(
        "This name has characters that can imitate other letters. Check the name carefully.",
      ),
    proof.isOfEarlierAuthority &&
      paragraph(
        "The authority that issued the signer's key has been replaced. Ask your administrator whether you can still trust its signatures.",
      ),
    showStatusTime(proof.outdatedStatusTime),
  ];
}
