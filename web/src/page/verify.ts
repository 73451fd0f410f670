import { problem } from "../problem.js";
import type { Verdict } from "../worker/signatures.js";
import { actions, button, card, type Child, find, foreign, onSubmit, paragraph } from "./dom.js";
import { engine } from "./engine.js";
import { forEachOf, type Wording } from "./errors.js";
import { Picker } from "./picker.js";
import { showProof } from "./proof.js";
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
    "Put the file that ends in .sig, or its whole text, under The signature. Check that the two are not swapped.",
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
    "The signer's key had expired before this signature was made",
    "Do not trust this file. Ask for a new signature.",
  ],
  revoked: [
    "The signer's key is revoked",
    "Do not trust this file. The key of {} may be stolen, and no time stamp shows that the signature came first. Ask for a new signature.",
  ],
  "not-yet-valid": ["The signer's key is not valid yet", "Check your clock, or try again later."],
};

const form = find(HTMLFormElement, "#verify form");
const outcome = find(HTMLElement, "#verify .outcome");

export function startVerify(): void {
  const onChange = forget.bind(undefined, outcome);
  form.addEventListener("input", onChange);
  const signed = new Picker(find(HTMLElement, "#signed"), onChange);
  const signatures = new Picker(find(HTMLElement, "#signature"), onChange);

  onSubmit(form, () =>
    run(outcome, WORDING, async (task) => {
      const [data, signature] = [signed.file(""), signatures.file("")];
      if (!signature) throw problem("nothing-chosen");
      if (signature.size === 0) throw problem("empty-file");
      const context = find(HTMLInputElement, "#verify-context").value;
      const expected = find(HTMLInputElement, "#expected").value.trim();
      const verify = () =>
        engine.verify({ data, signature, context, expected }, task.step("Verifying…"));
      const verdict = await signed.guard(task, () => signatures.guard(task, verify));
      return [await showVerdict(verdict, expected)];
    }),
  );
}

/** Anyone can get a key for some name, so a valid signature is a success only if its signer is the right one. */
async function showVerdict(verdict: Verdict, expected: string): Promise<HTMLElement> {
  const { message, hasExpired } = verdict;
  const text = message && (await textOf(message));
  const facts = (): Child[] => [
    ...showProof(verdict),
    hasExpired &&
      paragraph(
        "The key has expired since then, and no time stamp proves that time. Trust the file only if you know that it is that old.",
      ),
    !!text && showText(text, "Signed message"),
    message &&
      button("Save the signed message", () => {
        saveBlob(message, "message");
      }),
  ];
  const accepted = () =>
    hasExpired
      ? card("unsure", "Signed with a key that has expired", ...facts())
      : verdict.isOfEarlierAuthority
        ? card("unsure", "Signed under an authority that was replaced", ...facts())
        : card("good", "The signature is valid", ...facts());
  const refused = () =>
    card(
      "bad",
      "Someone else signed this",
      ...showProof(verdict),
      paragraph(
        ...(expected ? ["You expected ", foreign(expected), ". "] : []),
        "Do not trust this file.",
      ),
    );
  if (expected) return verdict.isExpected ? accepted() : refused();

  const answer = (label: string, show: () => HTMLElement) =>
    button(label, () => {
      outcome.replaceChildren(show());
      outcome.focus();
    });
  const answers = actions(
    answer("Yes, that is the signer I expect", accepted),
    answer("No", refused),
  );
  return card("unsure", "Is this the signer that you expect?", ...facts(), answers);
}
