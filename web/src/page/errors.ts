// Each failure in plain words: what happened, and what to do next.

import { problem } from "../problem.js";
import { foreign, make } from "./dom.js";

/** Messages by error code. A screen's own message overrides the common one. */
export type Wording = Record<string, readonly [what: string, next: string] | undefined>;

const UNREADABLE = [
  "The file cannot be read",
  "You may have chosen a folder, or the file was moved or changed. Choose the file again.",
] as const;

const COMMON: Wording = {
  AbortError: ["Cancelled", "Nothing more was saved."],
  NotFoundError: UNREADABLE,
  NotReadableError: UNREADABLE,
  "download-stopped": ["The download stopped", "Check that the disk has room, and try again."],
  "load-failed": [
    "Part of this page failed to load",
    "Check your connection and reload. This page needs a recent Chrome, Edge or Firefox.",
  ],
  "no-authority": [
    "This page has no authority",
    "The administrator must put authority.pub in this page's folder, or host the page with byname serve.",
  ],

  ...forEachOf(
    ["no-status", "stale-status"],
    "The list of revoked keys is missing or out of date",
    "Check your connection and your clock, and try again. If it fails again, tell your administrator.",
  ),
  "invalid-status": [
    "The list of revoked keys is not valid",
    "Check your clock. If the clock is right, tell your administrator.",
  ],

  "invalid-identity": ["This name is not valid", "Correct the name, and try again."],
  "wrong-period": [
    "The name's period does not fit this authority",
    "Correct the name's epoch, or leave the epoch out.",
  ],
  "several-addresses": ["You entered more than one address", "Enter only your own address."],
  "invalid-key": ["This key file is damaged", "Get a new copy of the key file."],
  "not-a-key": [
    "This is not a key file",
    "Choose the file with your key. Its name usually ends in .key.",
  ],
  "passphrase-required": [
    "This key file has a passphrase",
    "Enter the passphrase, and press Unlock.",
  ],
  "wrong-passphrase": ["The passphrase is wrong", "Type the passphrase again."],

  "login-blocked": [
    "Your browser blocked the login window",
    "Allow pop-ups for this page, and try again.",
  ],
  "login-failed": [
    "The login did not succeed",
    "Try again. If it fails again, tell your administrator.",
  ],
  "wrong-code": ["This is not the code", "Copy the code from the newest email, and try again."],
  "old-code": ["This code no longer works", "Press Send me a code, and enter the new code."],
  "not-an-invitation": [
    "This is not an invitation",
    "Paste the whole link, or the code that starts with byn-.",
  ],
  unauthenticated: [
    "The key server did not accept this login or invitation",
    "Log in again, or check that the invitation is complete.",
  ],
  forbidden: [
    "You are not allowed to get this key",
    "Log in with the recipient's account, or use an invitation for the recipient's name.",
  ],
  revoked: ["This name has been revoked", "Ask your administrator."],
  spent: [
    "This invitation or one-time key was already used",
    "Use the key file if you saved one. Otherwise ask for a new invitation, or a new copy of the file.",
  ],
  expired: [
    "This invitation or key has expired",
    "Ask for a new invitation, or a new copy of the file.",
  ],
  "not-yet-valid": ["This key is not available yet", "Try again after the unlock time."],
  "rate-limited": ["There were too many attempts", "Wait a minute, and try again."],
  unavailable: [
    "The key server does not answer",
    "Check your connection, and try again in a moment.",
  ],
  ...forEachOf(
    ["wrong-authority", "retired"],
    "The key server's authority has changed",
    "Save your work, and reload this page.",
  ),
  "wrong-answer": ["The key server sent a wrong key", "Tell your administrator."],
};

const UNKNOWN = [
  "Something went wrong",
  "Try again. If it fails again, tell your administrator.",
] as const;

export function codeOf(error: unknown): string {
  return error instanceof Error ? error.name : "";
}

/** For `catch`: gives errors of these codes another. */
export function rename(codes: Record<string, string | undefined>): (error: unknown) => never {
  return (error) => {
    const code = codes[codeOf(error)];
    throw code ? problem(code) : error;
  };
}

export function explain(error: unknown, wording: Wording): HTMLElement {
  const code = codeOf(error);
  const [what, next] = wording[code] ?? COMMON[code] ?? UNKNOWN;
  const isCancelled = code === "AbortError";
  const detail = error instanceof Error && !isCancelled && error.message;
  return make(
    "div",
    { className: isCancelled ? "card" : "card bad", role: "alert" },
    make("h2", {}, what),
    make("p", {}, next),
    !!detail && make("p", { className: "hint" }, "Detail: ", foreign(detail)),
  );
}

/** One message for several error codes. */
export function forEachOf(codes: string[], what: string, next: string): Wording {
  return Object.fromEntries(codes.map((code) => [code, [what, next]]));
}
