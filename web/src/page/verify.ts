import { problem } from "../problem.js";
import type { Proof, Verdict } from "../worker/signatures.js";
import { button, find, foreign, make, onSubmit, successCard } from "./dom.js";
import { engine } from "./engine.js";
import { codeOf, forEachOf, type Wording } from "./errors.js";
import { showIdentity, showTime } from "./identity.js";
import { Picker } from "./picker.js";
import { saveBlob } from "./save.js";
import { forget, run } from "./task.js";
import { showText, textOf } from "./text.js";

const WORDING: Wording = {
  "nothing-chosen": [
    "The file or its signature is missing",
    "Choose or paste both the signed file and its signature.",
  ],
  ...forEachOf(
    ["malformed", "wrong-object", "invalid-armor", "mangled", "unsupported"],
    "This is not a signature that this page can read",
    "Choose the file that ends in .sig, or paste its whole text.",
  ),
  "bad-signature": [
    "The signature is not valid",
    "Do not trust this file. The file was changed, the signature is for another file, or the context is missing or wrong.",
  ],
  "white-space": [
    "The signature is not valid, but only white space differs",
    "Copying probably changed the line endings. Choose the original file in place of pasted text.",
  ],
  "wrong-authority": [
    "This signature is from another authority",
    "Verify the signature on that authority's page.",
  ],
  expired: [
    "The signature matches, but the signer's key has expired",
    "If you know that the file was signed before the key expired, choose “Trust the signing time” under Options.",
  ],
  revoked: [
    "The signer's key is revoked",
    "Do not trust this file. The key may be stolen, and no time stamp shows that the signature is older than the revocation.",
  ],
  "not-yet-valid": ["The signer's key is not valid yet", "Check your clock, or try again later."],
};

const form = find(HTMLFormElement, "#verify form");
const outcome = find(HTMLElement, "#verify .outcome");

export function startVerify(): void {
  const onChange = () => {
    forget(outcome);
  };
  form.addEventListener("input", onChange);
  const signed = new Picker(find(HTMLElement, "#signed"), onChange);
  const signatures = new Picker(find(HTMLElement, "#signature"), onChange);

  onSubmit(form, () =>
    run(outcome, WORDING, async (task) => {
      const [[data], [signature]] = [signed.files(""), signatures.files("")];
      if (!signature) throw problem("nothing-chosen");
      const context = find(HTMLInputElement, "#verify-context").value;
      const trustsClaimedTime = find(HTMLInputElement, "#claimed-time").checked;
      const claim = { data, signature, context, trustsClaimedTime };
      const verdict = await engine
        .verify(claim, task.step("Verifying…"))
        .catch((error: unknown) => {
          const isClose =
            codeOf(error) === "bad-signature" && String(error).includes("white space");
          throw isClose ? problem("white-space") : error;
        });
      return [await showVerdict(verdict)];
    }),
  );
}

async function showVerdict(verdict: Verdict): Promise<HTMLElement> {
  const { message } = verdict;
  const text = message && (await textOf(message));
  return successCard(
    "The signature is valid",
    ...showProof(verdict),
    !!text && showText(text, "Signed message"),
    message &&
      button("Save the signed message", () => {
        saveBlob(message, "message");
      }),
  );
}

export function showProof(proof: Proof): (HTMLElement | false)[] {
  const { signer, canonical, claimedTime, stampedAt, isOfEarlierAuthority } = proof;
  return [
    make("p", {}, "Signed by ", showIdentity(signer)),
    make("p", { className: "hint" }, "Full identity: ", make("code", {}, foreign(canonical))),
    stampedAt
      ? make("p", {}, "The authority stamped the signature on ", showTime(stampedAt), ".")
      : make("p", {}, "The signer claims to have signed on ", showTime(claimedTime), "."),
    /[^ -~]/.test(signer.id) &&
      make(
        "p",
        {},
        "This name has non-ASCII characters, which can imitate other letters. Check the name carefully.",
      ),
    isOfEarlierAuthority &&
      make(
        "p",
        {},
        "The authority that issued the signer's key has been replaced. Ask your administrator whether you can still trust its signatures.",
      ),
  ];
}
