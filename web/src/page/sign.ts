import { problem } from "../problem.js";
import type { Signer } from "../worker/signers.js";
import type { SiteDescription } from "../worker/site.js";
import { button, card, fileRow, find, make, onSubmit, paragraph } from "./dom.js";
import { engine } from "./engine.js";
import type { Wording } from "./errors.js";
import { showIdentity } from "./identity.js";
import { entriesOf } from "./items.js";
import { Picker } from "./picker.js";
import { saveBlob } from "./save.js";
import { SIGNER_WORDING, Signers, withStampIfPossible } from "./signers.js";
import { forget, run, type Task } from "./task.js";
import { copyButton } from "./text.js";

const TEXT = "text.txt";

const WORDING: Wording = {
  ...SIGNER_WORDING,
  "nothing-chosen": ["There is nothing to sign", "Choose a file, or type some text."],
};

const panel = find(HTMLElement, "#sign");
const outcome = find(HTMLElement, ":scope > .outcome", panel);

export function startSign(site: SiteDescription): void {
  const [form, onChange] = [find(HTMLFormElement, "#signing"), forget.bind(undefined, outcome)];
  const picker = new Picker(find(HTMLElement, ".picker", panel), onChange);
  const signers = new Signers(panel, site, false);
  for (const part of [form, find(HTMLElement, ".signers", panel)])
    part.addEventListener("input", onChange);

  onSubmit(form, () =>
    run(outcome, WORDING, async (task) => {
      if (!picker.file(TEXT)) throw problem("nothing-chosen");
      const chosen = await signers.chosen(task);
      if (!chosen) throw problem("no-signing-key");
      const [rows, unstamped] = await picker.guard(task, () =>
        withStampIfPossible(chosen, (signer) => signAll(picker, signer, task)),
      );
      return [
        card(
          "good",
          "Signed",
          make("div", {}, "As ", showIdentity(chosen.identity)),
          make("ul", { className: "files" }, ...rows),
          paragraph(
            "Send each signature together with what it signs. Any change to that makes the signature invalid.",
          ),
          unstamped,
        ),
      ];
    }),
  );
}

async function signAll(picker: Picker, signer: Signer, task: Task): Promise<HTMLElement[]> {
  const context = find(HTMLInputElement, "#sign-context").value;
  // Typed text exists nowhere else, and its signature is useless without it.
  const rows = picker.text ? [row(TEXT, "your text", picker.text)] : [];
  for (const { name, data = new Blob() } of entriesOf(picker.items(TEXT)))
    rows.push(
      row(
        `${name}.sig`,
        "signature",
        await engine.sign(signer, data, context, task.step("Signing…")),
      ),
    );
  return rows;
}

function row(name: string, about: string, text: string): HTMLElement {
  const save = () => {
    saveBlob(new Blob([text]), name);
  };
  return fileRow(name, about, button("Download", save, "main"), copyButton(text));
}
