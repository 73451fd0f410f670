import type { EncryptOptions, Identity } from "byname";

import { problem } from "../problem.js";
import type { Job } from "../worker/files.js";
import { button, find, foreign, make, onSubmit, successCard } from "./dom.js";
import { engine } from "./engine.js";
import { forEachOf, type Wording } from "./errors.js";
import { showIdentity } from "./identity.js";
import { Picker, showSize } from "./picker.js";
import { MAX_IN_MEMORY, saveBlob, saveJob } from "./save.js";
import { forget, run, type Task } from "./task.js";
import { copyButton } from "./text.js";

const MAX_COPIED = 2 ** 20;

const WORDING: Wording = {
  "nothing-chosen": ["There is nothing to encrypt", "Choose a file, or type a note."],
  "no-recipient": ["There is no recipient", "Enter the email address or name of each recipient."],
  "invalid-identity": ["A recipient cannot be used", "Correct the recipient that is marked above."],
  ...forEachOf(
    ["invalid-time", "expired"],
    "With these times, the file could never be opened",
    "Choose an expiry time that is in the future, and later than the unlock time.",
  ),
  revoked: [
    "A recipient's key is revoked",
    "Remove the recipient that is named below, or ask your administrator.",
  ],
  "too-large": ["There are too many recipients", "Encrypt for fewer recipients at a time."],
};

const form = find(HTMLFormElement, "#encrypt form");
const outcome = find(HTMLElement, "#encrypt .outcome");
const to = find(HTMLTextAreaElement, "#to");
const field = (id: string) => find(HTMLInputElement, `#${id}`);

export function startEncrypt(): void {
  const onChange = () => {
    forget(outcome);
  };
  const picker = new Picker(find(HTMLElement, ".picker", form), onChange);
  form.addEventListener("input", onChange);
  to.addEventListener("input", () => void previewRecipients());
  void previewRecipients();

  onSubmit(form, () =>
    run(outcome, WORDING, async (task) => {
      const files = picker.files("note.txt");
      if (files.length === 0) throw problem("nothing-chosen");
      const [identities, options] = [await recipients(), restrictions()];
      const rows = [];
      for (const data of files) {
        rows.push(await encryptOne({ work: "encrypt", data, to: identities, options }, data, task));
      }
      return [showResult(rows)];
    }),
  );
}

async function previewRecipients(): Promise<void> {
  const typed = to.value;
  const { identities, faults, notes } = await engine.readRecipients(typed);
  if (typed !== to.value) return;
  find(HTMLElement, "#to-preview").replaceChildren(
    ...identities.map((it) => make("li", {}, showIdentity(it))),
    ...faults.map((it) =>
      make("li", { className: "bad" }, foreign(it.typed), ": ", foreign(it.cause)),
    ),
    ...notes.map((it) => make("li", { className: "hint" }, "Note: ", foreign(it))),
  );
  to.ariaInvalid = String(faults.length > 0);
}

async function recipients(): Promise<Identity[]> {
  const { identities, faults } = await engine.readRecipients(to.value);
  if (faults[0]) throw problem("invalid-identity", faults[0].cause);
  if (identities.length === 0) throw problem("no-recipient");
  return identities;
}

function restrictions(): EncryptOptions {
  const [after, until] = ["after", "until"].map((id) => {
    const { value } = field(id);
    return value ? new Date(value) : undefined;
  });
  return { after, until, once: field("once").checked };
}

async function encryptOne(job: Job, file: File, task: Task): Promise<HTMLElement> {
  const [name, report] = [`${file.name}.age`, task.step("Encrypting…")];
  const row = (hint: string, ...actions: (HTMLElement | false)[]) =>
    make(
      "li",
      {},
      foreign(name),
      make("span", { className: "hint" }, hint),
      make("span", { className: "actions" }, ...actions),
    );
  if (file.size > MAX_IN_MEMORY) {
    await saveJob(job, name, report);
    return row("is in your downloads");
  }
  const result = await engine.collect(job, report);
  const save = () => {
    saveBlob(result, name);
  };
  const copy = result.size <= MAX_COPIED && copyButton(await engine.armoredCopy(file, result));
  return row(showSize(result.size), button("Download", save, "main"), copy);
}

function showResult(rows: HTMLElement[]): HTMLElement {
  const { href } = new URL("#open", location.origin + location.pathname);
  return successCard(
    "Encrypted",
    make("ul", { className: "files" }, ...rows),
    make(
      "p",
      {},
      "Send the encrypted file any way you like, with this link for opening it: ",
      make("a", { href }, href),
    ),
    make("p", { className: "hint" }, "The file's name, size and recipients are not secret."),
  );
}
