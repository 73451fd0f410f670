import { problem } from "../problem.js";
import type { Verdict } from "../worker/signatures.js";
import { button, find, foreign, make, onSubmit, successCard } from "./dom.js";
import { engine } from "./engine.js";
import { forEachOf, type Wording } from "./errors.js";
import { showIdentity, showTime } from "./identity.js";
import { Picker } from "./picker.js";
import { saveBlob } from "./save.js";
import { forget, run } from "./task.js";
import { showText, textOf } from "./text.js";

const WORDING: Wording = {
  "nothing-chosen": ["Something is missing", "Give both what was signed and its signature."],
  ...forEachOf(
    ["malformed", "wrong-object", "invalid-armor", "mangled", "unsupported"],
    "That is no signature that this page can read",
    "Choose the file that ends in .sig, or paste its whole text.",
  ),
  "bad-signature": [
    "The signature does not hold",
    "Do not trust this. It was changed, or the signature is of something else or needs a context.",
  ],
  "wrong-authority": [
    "This signature is of another authority",
    "Verify it on that authority's page.",
  ],
  expired: [
    "The signature holds, but its key has expired",
    "If you know that it was made in time, accept the time that it claims, under Options.",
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
      return [await showVerdict(await engine.verify(claim, task.step("Verifying…")))];
    }),
  );
}

async function showVerdict(verdict: Verdict): Promise<HTMLElement> {
  const { signer, canonical, claimedTime, isOfEarlierAuthority, message } = verdict;
  const text = message && (await textOf(message));
  return successCard(
    "The signature holds",
    make("p", {}, "Signed by ", showIdentity(signer)),
    make("p", { className: "hint" }, "In full: ", make("code", {}, foreign(canonical))),
    make("p", {}, "The signer claims to have signed on ", showTime(claimedTime), "."),
    /[^ -~]/.test(signer.id) &&
      make("p", {}, "This name has letters beyond ASCII, which can look like others."),
    isOfEarlierAuthority && make("p", {}, "Its authority has since been replaced. Ask why."),
    !!text && showText(text, "The message that it holds"),
    message &&
      button("Save the message that it holds", () => {
        saveBlob(message, "message");
      }),
  );
}
