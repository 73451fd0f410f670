import type { Identity } from "byname";

import { problem } from "../problem.js";
import type { Job } from "../worker/files.js";
import type { Recipient } from "../worker/recipients.js";
import type { SiteDescription } from "../worker/site.js";
import {
  button,
  card,
  clipped,
  fileRow,
  find,
  foreign,
  hint,
  make,
  onSubmit,
  paragraph,
} from "./dom.js";
import { engine } from "./engine.js";
import { forEachOf, type Wording } from "./errors.js";
import { freeAttributesOf, showIdentity, showStatusTime, tag } from "./identity.js";
import { entriesOf, type Item, sizeOf } from "./items.js";
import { Picker, showSize } from "./picker.js";
import { type Restrictions, restrictions } from "./restrictions.js";
import { MAX_IN_MEMORY, saveBlob, saveJob } from "./save.js";
import { SIGNER_WORDING, Signers, withStampIfPossible } from "./signers.js";
import { goTo } from "./tabs.js";
import { run, type Task } from "./task.js";
import { copyButton } from "./text.js";

export const NOTE = "note.txt";
const MAX_COPIED = 2 ** 20;
const MAX_ENTRIES = 65_535;

const WORDING: Wording = {
  "nothing-chosen": ["There is nothing to encrypt", "Choose a file, or type a note."],
  "no-recipient": ["There is no recipient", "Enter the email address or name of each recipient."],
  "invalid-identity": ["A recipient cannot be used", "Correct the recipient that is marked above."],
  "incomplete-time": [
    "“{}” needs a date and a time of day",
    "Complete that field above, or clear it.",
  ],
  ...forEachOf(
    ["invalid-time", "expired"],
    "With these times, the file could never be opened",
    "Choose an expiry time that is in the future, and later than the unlock time.",
  ),
  "revoked-recipient": ["A recipient's key is revoked", "Remove {}, or ask your administrator."],
  "too-large": ["There are too many recipients", "Encrypt for fewer recipients at a time."],
  "too-many-files": ["There are too many files", "Encrypt at most 65,535 files at a time."],
  ...forEachOf(
    ["invalid-argument", "invalid-recipient"],
    "These recipients or files cannot go into one encrypted file",
    "Encrypt for each authority's recipients separately. Rename any file that has a backslash or a colon in its name.",
  ),
};

const panel = find(HTMLElement, "#encrypt");
const [form, outcome] = [
  find(HTMLFormElement, "#encrypting"),
  find(HTMLElement, ":scope > .outcome", panel),
];
const to = find(HTMLTextAreaElement, "#to");

const picker = new Picker(find(HTMLElement, ".picker", form), () => undefined);
/** While a result is shown that nobody has taken: what puts its note and its files back into the form. */
let restoreUntaken: (() => void) | undefined;

const hasDraft = () => picker.items(NOTE).length > 0 || restoreUntaken !== undefined;

export function startEncrypt(site: SiteDescription): void {
  const signers = new Signers(panel, site, true);
  to.addEventListener("input", () => void previewRecipients());
  void previewRecipients();
  addEventListener("beforeunload", (event) => {
    if (picker.text || restoreUntaken) event.preventDefault();
  });
  // A result must not stand beside other recipients than its own.
  panel.addEventListener("input", ({ target }) => {
    if (
      !(target as Element).closest("#to, #restrictions, .signers") ||
      !outcome.querySelector(".good")
    )
      return;
    if (picker.items(NOTE).length === 0) restoreUntaken?.();
    else if (restoreUntaken) return;
    clearResult();
  });

  const unsigned = [
    "Encrypt without signing",
    () => {
      signers.decline();
      form.requestSubmit();
    },
  ] as const;
  const wording = { ...WORDING };
  for (const [code, [what, next]] of Object.entries(SIGNER_WORDING))
    wording[code] = [what, next, unsigned];
  for (const code of ["unauthenticated", "unknown-invitation", "old-invitation"])
    wording[code] = [
      "Your login has ended",
      "Log in again above, to sign as the sender.",
      unsigned,
    ];
  wording.unavailable = [
    "The key server does not answer",
    "It is needed for your signing key. Check your connection, and try again.",
    unsigned,
  ];

  onSubmit(form, () => {
    // A second click must not replace the result with an error.
    if (picker.items(NOTE).length === 0 && outcome.querySelector(".good")) {
      outcome.focus();
      return;
    }
    restoreUntaken = undefined;
    void run(outcome, wording, async (task) => {
      const items = picker.items(NOTE);
      if (items.length === 0) throw problem("nothing-chosen");
      const result = await picker.guard(task, () => encrypt(items, signers, task));
      task.signal.throwIfAborted();
      // What was sent must not go out again, unseen, with the next file.
      const [restore, taking] = [
        picker.clear(),
        result.querySelector(".files .actions:not(:empty)"),
      ];
      restoreUntaken = taking ? restore : undefined;
      taking?.addEventListener("click", () => (restoreUntaken = undefined));
      result.append(
        button("Change and encrypt again", () => {
          restore();
          clearResult();
          to.focus();
        }),
      );
      return [result];
    });
  });
}

function clearResult(): void {
  restoreUntaken = undefined;
  outcome.replaceChildren();
}

/** A reply starts from an empty form, so that nothing reaches the sender that was meant for someone else. */
export function startReply(sender: Identity | undefined): void {
  if (
    hasDraft() &&
    !confirm("Encrypt has a message that you have not sent. Discard it, and reply?")
  )
    return;
  picker.clear();
  form.reset();
  find(HTMLElement, "#restrictions").dispatchEvent(new Event("input"));
  const attributes = sender ? freeAttributesOf(sender) : [];
  const isPlain = attributes.length === 0 && /^[\w.+-]+@[a-z\d.-]*[a-z\d]$/.test(sender?.id ?? "");
  if (sender)
    to.value = isPlain
      ? sender.id
      : JSON.stringify({ id: sender.id, ...Object.fromEntries(attributes) });
  to.placeholder = sender ? "" : "No sender was proved. Enter whom you want to answer.";
  clearResult();
  goTo("encrypt");
  void previewRecipients();
  (sender ? find(HTMLElement, ".picker textarea", form) : to).focus();
}

async function previewRecipients(): Promise<void> {
  const typed = to.value;
  // Pressing Encrypt reports a failure.
  const found = await engine.readRecipients(typed).catch(() => undefined);
  if (!found || typed !== to.value) return;
  find(HTMLElement, "#to-preview").replaceChildren(
    ...found.recipients.map((it) => showRecipient(it)),
    ...found.faults.map((it) =>
      make(
        "li",
        { className: "bad" },
        foreign(clipped(it.typed, 60)),
        ": ",
        foreign(clipped(it.cause, 200)),
      ),
    ),
    ...found.notes.map((it) => make("li", { className: "hint" }, "Note: ", foreign(it))),
  );
  to.ariaInvalid = String(found.faults.length > 0);
}

function showRecipient({ identity, partner }: Recipient, limits?: Restrictions): HTMLElement {
  const { after = identity.after, until = identity.until, once } = limits ?? {};
  const shown = { ...identity, after, until, once: once ? "yes" : identity.once } as Identity;
  const groups = partner?.match(/.{8}/g)?.slice(0, 4).join(" ");
  return make(
    "li",
    {},
    showIdentity(
      shown,
      /^[^@]*[. ][^@]*$/.test(identity.id) && tag("not an email address"),
      !!groups && tag(`of another authority, ${groups} …`),
    ),
  );
}

async function encrypt(items: Item[], signers: Signers, task: Task): Promise<HTMLElement> {
  const [{ recipients, faults }, options] = [await engine.readRecipients(to.value), restrictions()];
  if (faults.length > 0) throw problem("invalid-identity");
  if (recipients.length === 0) throw problem("no-recipient");
  const entries = entriesOf(items);
  if (entries.length > MAX_ENTRIES) throw problem("too-many-files");
  const [statusTime, sender] = [
    await engine.checkRecipients(recipients),
    await signers.chosen(task),
  ];

  const only = items.length === 1 ? items[0] : undefined;
  const file = only?.isFolder ? undefined : only?.entries[0]?.data;
  const [name, size] = [`${file?.name ?? `${only?.name ?? "files"}.zip`}.age`, sizeOf(entries)];
  const job = {
    work: "encrypt",
    data: file ?? entries,
    size,
    to: recipients.map((it) => it.to),
    options,
  } as const;
  const [row, unstamped] = await withStampIfPossible(sender, (signer) =>
    produce({ ...job, signer }, name, size, task),
  );

  const { href } = new URL("#open", location.origin + location.pathname);
  return card(
    "good",
    "Encrypted",
    make("ul", { className: "files" }, row),
    recipients.some(({ partner }) => !partner) &&
      paragraph(
        "Send it any way you like, with this link for opening it: ",
        make("a", { href }, href),
      ),
    recipients.some(({ partner }) => partner) &&
      paragraph("A recipient of another authority opens it with that authority's page or program."),
    make(
      "dl",
      {},
      make("dt", {}, "Holds"),
      make("dd", {}, foreign(clipped(items.map((it) => it.name).join(", "), 300))),
      make("dt", {}, "For"),
      make(
        "dd",
        {},
        make("ul", { className: "names" }, ...recipients.map((it) => showRecipient(it, options))),
      ),
      make("dt", {}, "From"),
      make(
        "dd",
        {},
        sender
          ? showIdentity(sender.identity)
          : "Not signed, so the recipients cannot tell who sent it",
      ),
    ),
    unstamped,
    showStatusTime(statusTime),
    hint("The encrypted file's name, size and recipients are not secret."),
  );
}

async function produce(job: Job, name: string, size: number, task: Task): Promise<HTMLElement> {
  const report = task.step("Encrypting…");
  if (size > MAX_IN_MEMORY) {
    await saveJob(job, name, report);
    return fileRow(name, "is in your downloads");
  }
  const result = await engine.collect(job, report);
  const save = () => {
    saveBlob(result, name);
  };
  const copy = result.size <= MAX_COPIED && copyButton(await engine.armored(result));
  return fileRow(name, showSize(result.size), button("Download", save, "main"), copy);
}
