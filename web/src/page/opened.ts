// An opened file: who sent it, what is in it, and the ways to save it and to reply.

import type { Opened } from "../worker/files.js";
import { hasEnrolment } from "./account.js";
import { actions, button, card, type Child, fileRow, hint, make, paragraph } from "./dom.js";
import { NOTE, startReply } from "./encrypt.js";
import { engine } from "./engine.js";
import type { Wording } from "./errors.js";
import { offerToFinish } from "./finish.js";
import { showSize } from "./picker.js";
import { showProof } from "./proof.js";
import { MAX_IN_MEMORY, saveBlob, saveJob } from "./save.js";
import { run, type Task, unsaved } from "./task.js";
import { showText, textOf } from "./text.js";

type Work = (task: Task) => Promise<Node[]>;

/** Why a signed file proves no sender, by error code. */
const DOUBTS: Record<string, string | undefined> = {
  "wrong-authority": "The sender's authority is not this page's.",
  "bad-signature": "The signature or its time stamp is not valid.",
  expired: "The sender's key has expired.",
  "not-yet-valid": "The sender's key is not valid yet.",
  revoked: "The sender's key is revoked, and may be stolen.",
};

const BINARY_START = "age-encryption.org/";

/** Pasted text has no name, and a phone opens a file only by its extension. */
const EXTENSIONS = {
  "%PDF-": ".pdf",
  "PK\x03\x04": ".zip",
  "‰PNG": ".png",
  ÿØÿ: ".jpg",
  GIF8: ".gif",
};

async function nameOf({ name }: File, plain: Blob | undefined, isText: boolean): Promise<string> {
  const own = name.replace(/(?<=.)( ?\(\d+\))?\.age( ?\(\d+\))?(\.txt)?$/i, "");
  if (own.includes(".") || !plain) return own || "message";
  const start = new TextDecoder("latin1").decode(await plain.slice(0, 8).arrayBuffer());
  const [, extension] = Object.entries(EXTENSIONS).find(([magic]) => start.startsWith(magic)) ?? [];
  return (own || "message") + (extension ?? (isText && !own ? ".txt" : ""));
}

function showSender({ proof, doubt }: Opened): Child[] {
  if (proof) return showProof(proof);
  const why = doubt
    ? (DOUBTS[doubt] ?? "The sender's key could not be checked. Try again later.")
    : "It is not signed.";
  const warning = paragraph(
    make("strong", {}, "No sender is proved."),
    ` Anyone may have sent this file. ${why}`,
  );
  return [doubt ? make("div", { className: "card bad", role: "alert" }, warning) : warning];
}

/** Nothing can be saved before the whole file has been checked, so a long one is decrypted twice. */
export async function showOpened(
  file: File,
  task: Task,
  guard: (work: Work) => Work,
  wording: Wording,
): Promise<Node[]> {
  const isShort = file.size <= MAX_IN_MEMORY;
  const opened = await engine.open(
    file,
    isShort,
    task.step(isShort ? "Opening…" : "Checking the file for damage…"),
  );
  const { job, length, plain, proof } = opened;
  const whole = plain && (await textOf(plain));
  const name = await nameOf(file, plain, whole !== undefined);
  const parts = plain && name.endsWith(".zip") ? await engine.unpack(plain) : [];
  const note = parts.find((it) => it.name === NOTE);
  const text = note ? await textOf(note) : !name.endsWith(".pdf") && whole;

  const once = await engine.onceOf(file);
  // An enrolment keeps its transport key, so nothing can end its day for a retry.
  const finishing =
    once !== undefined && !hasEnrolment() && offerToFinish(() => engine.finishFile(once));
  const left = new Set(parts);
  const onSaved = (part?: File) => {
    if (part) left.delete(part);
    if (once === undefined || (part && left.size > 0)) return;
    unsaved.delete(once);
    if (finishing) finishing.hidden = false;
  };
  const saving = make("div", { className: "outcome", tabIndex: -1 });
  const stream: Work = async (task) => {
    await saveJob(job, name, task.step("Saving…"), length);
    onSaved();
    return [paragraph("The file is in your downloads.")];
  };
  const saveWhole = async () => {
    if (!plain) return run(saving, wording, guard(stream));
    saveBlob(plain, name);
    onSaved();
  };
  const partRow = (part: File) => {
    const save = button("Save", () => {
      saveBlob(part, part.name.replace(/.*\//s, ""));
      onSaved(part);
    });
    return fileRow(
      part.name,
      showSize(part.size),
      Object.assign(save, { ariaLabel: `Save ${part.name}` }),
    );
  };

  const isArmored = (await file.slice(0, BINARY_START.length).text()) !== BINARY_START;
  const rows = [
    ...parts.map(partRow),
    fileRow(
      name,
      showSize(length),
      button(parts.length > 0 ? "Save all" : "Save", saveWhole, "main"),
    ),
  ];
  return [
    card(
      (opened.doubt ?? proof?.isOfEarlierAuthority) ? "unsure" : "good",
      "Opened",
      ...showSender(opened),
      !!text && showText(text, "Decrypted text"),
      make("ul", { className: "files" }, ...rows),
      saving,
      finishing,
      isArmored &&
        hint(
          "Only the text between the BEGIN and END lines was protected. Anyone may have written the text around them.",
        ),
      actions(
        button("Reply", () => {
          startReply(proof?.signer);
        }),
      ),
    ),
  ];
}
