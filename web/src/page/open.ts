// Finding the key that opens a file, or saying why there is none.

import type { Identity, RecipientInfo } from "byname";

import { codeOf, problem } from "../problem.js";
import type { SiteDescription } from "../worker/site.js";
import { currentAccount, fetchAs, hasNewInvitation, onChange } from "./account.js";
import { find, make } from "./dom.js";
import { engine } from "./engine.js";
import { forEachOf, type Wording } from "./errors.js";
import { isPast, localTime, showIdentity } from "./identity.js";
import { linkedInvitation } from "./invitation.js";
import { addKeyChooser, type Way } from "./key-chooser.js";
import { showOpened } from "./opened.js";
import { Picker } from "./picker.js";
import { forget, idle, run, type Task } from "./task.js";

const WORDING: Wording = {
  ...forEachOf(
    ["malformed", "wrong-object", "unsupported"],
    "This is not an encrypted file that this page can open",
    "Choose the file that ends in .age, or paste the whole text from -----BEGIN to the last -----. A signature belongs under Verify, and a key is asked for after the file.",
  ),
  ...forEachOf(
    [
      "decryption-failed",
      "header-changed",
      "bad-signature",
      "invalid-header",
      "mangled",
      "cut",
      "too-large",
    ],
    "This file is damaged or incomplete",
    "Nothing was saved. Download or paste the file again, or ask the sender for a new copy.",
  ),
  "invalid-armor": [
    "The encrypted text is incomplete, or there is more than one",
    "Paste one message, with all of it from -----BEGIN to the last -----.",
  ],
  locked: ["This file is locked until {}", "Come back then. No key opens it earlier."],
  "not-for": [
    "This file is not for {}",
    "Log in as one of the recipients above, or ask the sender to send it to this address.",
  ],
  "not-this-key": [
    "This key does not open this file",
    "Use the key of a recipient above, or ask the sender to send the file to your name.",
  ],
  "other-key": [
    "This file needs another key of yours",
    "Each period, time limit and replaced key has a key of its own. Log in to get it, or ask your administrator.",
  ],
  "wrong-key-use": [
    "This key can only sign",
    "Log in to get the key that opens files, or ask your administrator.",
  ],
  hidden: [
    "No recent key of {} opens this file",
    "The file hides who it is for. Log in as someone else, ask the sender for a new copy, or enter the whole identity under Open it under another name.",
  ],
  "needs-lasting-invitation": [
    "This invitation cannot get this file's key",
    "It gets only one key, and is not used up. Log in, or ask your administrator for an invitation link, which opens all your files.",
  ],
  forbidden: [
    "You are not allowed to get this key",
    "Log in another way, or ask your administrator.",
  ],
  "recipient-needed": [
    "The file has too many recipients to try",
    "Enter the recipient's name above, and try again.",
  ],
  "wrong-authority": [
    "This key server has no key for this file",
    "Open the link that the sender gave you, or use a key file.",
  ],
};

/** A file can have over a thousand recipients. */
const MAX_LISTED = 20;

const panel = find(HTMLElement, "#open");
const [outcome, about] = [
  find(HTMLElement, ":scope > .outcome", panel),
  find(HTMLElement, "#about"),
];
const [keyStep, ownName] = [
  find(HTMLElement, ".key", panel),
  find(HTMLDetailsElement, "#own-name"),
];

export function startOpen(site: SiteDescription): void {
  let typing: number | undefined;
  const attempt = (choose?: (task: Task) => Promise<Way>) =>
    run(outcome, WORDING, (task) =>
      picker.guard(task, async () => open(picker, await choose?.(task), task)),
    );
  const picker: Picker = new Picker(find(HTMLElement, ".picker", panel), () => {
    clearTimeout(typing);
    forget(outcome);
    about.hidden = keyStep.hidden = true;
    find(HTMLInputElement, "input", ownName).value = "";
    typing = setTimeout(() => void idle().then(() => attempt()), picker.isTyped ? 300 : 0);
  });
  addKeyChooser(keyStep, site, attempt);
  keyStep.append(ownName);
  ownName.hidden = !site.hasServer;

  const showInvited = () => {
    find(HTMLElement, "#invited").hidden =
      !site.hasServer || !linkedInvitation() || !!currentAccount();
  };
  addEventListener("hashchange", showInvited);
  onChange(showInvited);
}

async function open(picker: Picker, chosen: Way | undefined, task: Task): Promise<Node[]> {
  const file = picker.file("");
  if (!file) return [];
  if (file.size === 0) throw problem("empty-file");
  const recipients = await engine.readHeader(file);
  const named = recipients.flatMap(({ identity }) => identity ?? []);
  showRecipients(recipients, named);

  // A key may also have come after a cancel, and a one-time key is not fetched twice.
  if (!(await engine.canOpen(file))) {
    keyStep.hidden = false;
    // Only the user may decide to spend a one-time key, or to have many keys tried.
    const needsClick = recipients.some(({ type, identity }) => type === "hidden" || identity?.once);
    const way = chosen ?? (needsClick || hasNewInvitation() ? undefined : currentAccount());
    if (!way) {
      if (named.length === recipients.length) checkUnlocked(named);
      return [];
    }
    const typed = find(HTMLInputElement, "input", ownName).value.trim() || undefined;
    try {
      task.step("Getting your key…");
      if (!Array.isArray(way)) await fetchAs(way, (it) => engine.fetchToOpen(it, file, typed));
      if (!(await engine.canOpen(file))) await engine.open(file, false, task.step("Opening…"));
    } catch (error) {
      throw whyClosed(error, recipients, named, way, typed);
    }
  }
  keyStep.hidden = true;
  return showOpened(file, task, (work) => (task) => picker.guard(task, () => work(task)), WORDING);
}

function checkUnlocked(names: Identity[]): void {
  const [first] = names.map(({ after }) => after ?? "").sort();
  if (first && !isPast(first)) throw problem("locked", localTime(first));
}

function whyClosed(
  error: unknown,
  recipients: RecipientInfo[],
  named: Identity[],
  way: Way,
  typed?: string,
): unknown {
  const code = codeOf(error);
  const [account, ids] = Array.isArray(way)
    ? [undefined, way]
    : [way, [typed?.toLowerCase() ?? way.id, typed]];
  const [own, hides] = [
    named.filter(({ id }) => ids.includes(id)),
    recipients.some(({ type }) => type === "hidden"),
  ];
  const isSingleUse = account?.isInvitation && !account.enrolment;
  if (code === "recipient-needed") {
    if (isSingleUse && hides) return problem("needs-lasting-invitation");
    ownName.open = true;
    return error;
  }
  if (!["no-matching-key", "forbidden", "not-yet-valid"].includes(code)) return error;
  checkUnlocked(code === "not-yet-valid" && own.length === 0 ? named : own);
  if (code === "not-yet-valid" || (code === "forbidden" && hides)) return error;
  if (own.length === 0)
    return account ? problem(hides ? "hidden" : "not-for", ids[0]) : problem("not-this-key");
  if (code === "no-matching-key") return problem("other-key");
  return (error as Error).message.includes("another authority")
    ? problem("needs-lasting-invitation")
    : error;
}

function showRecipients(recipients: RecipientInfo[], named: Identity[]): void {
  const rows = recipients.slice(0, MAX_LISTED).map((recipient): Node | string => {
    if (recipient.type === "identity") return showIdentity(recipient.identity);
    return recipient.type === "hidden"
      ? "someone whose name is hidden"
      : "the owner of an age key or a passphrase";
  });
  if (recipients.length > MAX_LISTED) rows.push(`${String(recipients.length - MAX_LISTED)} more`);
  find(HTMLElement, "ul", about).replaceChildren(...rows.map((row) => make("li", {}, row)));
  about.hidden = false;
  find(HTMLElement, "#one-time").hidden = !named.some(({ once }) => once);
  const [address, only] = [
    find(HTMLInputElement, ".address input", keyStep),
    named.length === 1 ? named[0] : undefined,
  ];
  // A default gives way to whatever the user has typed.
  address.defaultValue = only?.id.includes("@") ? only.id : "";
}
