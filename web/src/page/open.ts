import type { RecipientInfo } from "byname";

import { problem } from "../problem.js";
import type { Opened } from "../worker/files.js";
import type { SiteDescription } from "../worker/site.js";
import { button, find, foreign, make, successCard } from "./dom.js";
import { engine } from "./engine.js";
import { codeOf, forEachOf, type Wording } from "./errors.js";
import { offerToFinish } from "./finish.js";
import { showIdentity } from "./identity.js";
import { addKeyChooser } from "./key-chooser.js";
import { Picker, showSize } from "./picker.js";
import { MAX_IN_MEMORY, saveBlob, saveJob } from "./save.js";
import { forget, isBusy, run, type Task, unsaved } from "./task.js";
import { showText, textOf } from "./text.js";
import { showProof } from "./verify.js";

const WORDING: Wording = {
  ...forEachOf(
    ["malformed", "wrong-object", "unsupported"],
    "This is not an encrypted file that this page can open",
    "Choose the file that ends in .age, or paste the whole text from -----BEGIN to the last -----.",
  ),
  ...forEachOf(
    ["decryption-failed", "header-changed", "bad-signature", "invalid-header", "mangled"],
    "This file is damaged or incomplete",
    "Nothing was saved. Download or paste the file again, or ask the sender for a new copy.",
  ),
  ...forEachOf(
    ["no-matching-key", "wrong-key-use"],
    "This key does not open this file",
    "Use the key of a recipient listed above. If a period is shown, the key must be for that period.",
  ),
  "invalid-armor": [
    "The encrypted text is incomplete, or there is more than one",
    "Paste one message, with all of it from -----BEGIN to the last -----.",
  ],
  forbidden: [
    "You are not allowed to get this key",
    "Log in with the recipient's account, or use an invitation for the recipient's name. If you may recover other people's files, enter the recipient's name above.",
  ],
  "recipient-needed": [
    "Your name is needed to find your key",
    "Enter your email address or name above, as the sender wrote it, and try again.",
  ],
  "wrong-authority": [
    "This key server has no key for this file",
    "Reload this page. If that does not help, open the link that the sender gave you, or use a key file.",
  ],
};

/** Why a signed file proves no sender, by error code. */
const DOUBTS: Record<string, string | undefined> = {
  "wrong-authority": "The sender's authority is not this page's.",
  "bad-signature": "The signature or its time stamp is not valid.",
  expired: "The sender's key has expired.",
  "not-yet-valid": "The sender's key is not valid yet.",
  revoked: "The sender's key is revoked, and may be stolen.",
};

const BINARY_START = "age-encryption.org/";

/** A file can have over a thousand recipients. */
const MAX_LISTED = 20;

const panel = find(HTMLElement, "#open");
const [outcome, about] = [find(HTMLElement, ".outcome", panel), find(HTMLElement, "#about", panel)];
const [keyStep, ownName] = [
  find(HTMLElement, ".key", panel),
  find(HTMLElement, "#own-name", panel),
];

export function startOpen(site: SiteDescription): void {
  let [file, recipients] = [new File([], ""), [] as RecipientInfo[]];
  let typing: number | undefined;

  const tryToOpen = () =>
    run(outcome, WORDING, async (task) => {
      recipients = await engine.readHeader(file);
      showRecipients(recipients, site);
      return decrypt(file, task).catch((error: unknown) => {
        keyStep.hidden = !["no-matching-key", "wrong-key-use"].includes(codeOf(error));
        if (keyStep.hidden) throw error;
        return [];
      });
    });
  // A file can be chosen before a running task's dialog appears. Wait for that task to end.
  const tryAfter = (milliseconds: number): void => {
    typing = setTimeout(() => {
      if (isBusy()) tryAfter(50);
      else void tryToOpen();
    }, milliseconds);
  };
  const picker: Picker = new Picker(find(HTMLElement, ".picker", panel), () => {
    clearTimeout(typing);
    forget(outcome);
    about.hidden = keyStep.hidden = true;
    const [chosen] = picker.files("message.txt");
    if (!chosen) return;
    file = chosen;
    tryAfter(picker.isTyped ? 300 : 0);
  });

  const typedName = find(HTMLInputElement, "input", ownName);
  addKeyChooser(keyStep, site, {
    async fetch(proof) {
      const hides = recipients.some(({ type }) => type === "hidden");
      const loginName = hides && "login" in proof ? proof.email : undefined;
      const name = (!ownName.hidden && typedName.value.trim()) || loginName;
      const { once } = await engine.fetchToOpen(proof, file, name);
      if (once) unsaved.add("one-time file");
    },
    run: (getKey) =>
      run(outcome, WORDING, async (task) => {
        await getKey(task).catch((error: unknown) => {
          // Someone who may recover another's key must say whose.
          const mayChoose = codeOf(error) === "forbidden";
          const needsName = ["recipient-needed", "no-matching-key"].includes(codeOf(error));
          if (mayChoose || needsName) ownName.hidden = false;
          throw needsName ? problem("recipient-needed", (error as Error).message) : error;
        });
        return decrypt(file, task);
      }),
  });
}

function showRecipients(recipients: RecipientInfo[], site: SiteDescription): void {
  const rows = recipients.slice(0, MAX_LISTED).map((recipient): Node | string => {
    if (recipient.type === "identity") return showIdentity(recipient.identity);
    return recipient.type === "hidden" ? "someone whose name is hidden" : "the owner of an age key";
  });
  if (recipients.length > MAX_LISTED) rows.push(`${String(recipients.length - MAX_LISTED)} more`);
  find(HTMLElement, "ul", about).replaceChildren(...rows.map((row) => make("li", {}, row)));
  about.hidden = false;
  ownName.hidden = !site.hasServer || recipients.every(({ type }) => type !== "hidden");
  find(HTMLElement, "#one-time").hidden = !recipients.some(({ identity }) => identity?.once);
}

function showSender({ proof, doubt }: Opened): (HTMLElement | false)[] {
  if (!doubt) return proof ? showProof(proof) : [];
  const why = DOUBTS[doubt.code] ?? "The sender's key could not be checked. Try again later.";
  return [
    make(
      "div",
      { className: "card bad", role: "alert" },
      make("p", {}, make("strong", {}, "No sender is proved."), " Anyone may have sent this file."),
      make("p", {}, why),
      !!doubt.message && make("p", { className: "hint" }, "Detail: ", foreign(doubt.message)),
    ),
  ];
}

/** Nothing can be saved before the whole file has been checked, so a long one is decrypted twice. */
async function decrypt(data: File, task: Task): Promise<Node[]> {
  const isShort = data.size <= MAX_IN_MEMORY;
  const step = task.step(isShort ? "Opening…" : "Checking the file for damage…");
  const opened = await engine.open(data, isShort, step);
  const { job, length, plain } = opened;
  const isArmored = (await data.slice(0, BINARY_START.length).text()) !== BINARY_START;
  const name = data.name.replace(/(?<=.)\.age(\.txt)?$/i, "");
  const finishing = (await engine.isOneTime(data)) && offerToFinish(() => engine.finishFile(data));
  const onSaved = () => {
    if (!finishing) return;
    unsaved.delete("one-time file");
    finishing.hidden = false;
  };
  const card = (save: () => unknown, text?: string) => {
    keyStep.hidden = true;
    const size = make("span", { className: "hint" }, showSize(length));
    return successCard(
      "Opened",
      ...showSender(opened),
      !!text && showText(text, "Decrypted text"),
      make(
        "ul",
        { className: "files" },
        make("li", {}, foreign(name), size, button("Save", save, "main")),
      ),
      finishing,
      isArmored &&
        make(
          "p",
          { className: "hint" },
          "Only the text between the BEGIN and END lines was protected. Anyone may have written the text around them.",
        ),
      !opened.proof &&
        make(
          "p",
          { className: "hint" },
          "Anyone can encrypt to a name, so opening a file does not prove who sent it.",
        ),
    );
  };

  if (plain) {
    const save = () => {
      saveBlob(plain, name);
      onSaved();
    };
    return [card(save, await textOf(plain))];
  }
  const saving = make("div", { className: "outcome", tabIndex: -1 });
  const save = () =>
    run(saving, WORDING, async (task) => {
      await saveJob(job, name, task.step("Saving…"), length);
      onSaved();
      return [make("p", {}, "The file is in your downloads.")];
    });
  return [card(save), saving];
}
