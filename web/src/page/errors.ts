// Each failure in plain words: what happened, and what to do next.

import { codeOf } from "../problem.js";
import { button, card, foreign, make, paragraph } from "./dom.js";

type Action = readonly [label: string, act: () => unknown];

/** Messages by error code. A screen's own override the common ones. `{}` stands for the error's message. */
export type Wording = Record<string, readonly [what: string, next: string, Action?] | undefined>;

const RELOAD: Action = [
  "Reload",
  () => {
    location.reload();
  },
];

const COMMON: Wording = {
  AbortError: ["Cancelled", "Nothing more was saved."],
  unreadable: ["{} was changed or moved", "Choose it again."],
  ...forEachOf(
    ["NotFoundError", "NotReadableError"],
    "The file was changed or moved",
    "Choose it again.",
  ),
  "empty-file": [
    "This file is empty",
    "Its download may have failed. Download it again, or ask for a new copy.",
  ],
  "download-stopped": [
    "The download did not finish",
    "It was cancelled or interrupted, and nothing usable was saved.",
  ],
  "load-failed": [
    "Part of this page failed to load",
    "Check your connection, and reload. This page needs a recent browser.",
    RELOAD,
  ],
  "no-authority": [
    "This page has no authority",
    "The administrator must put the authority's public file in this page's folder.",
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
    "Enter the name without a period.",
  ],
  "several-addresses": ["You entered more than one address", "Enter only one."],
  "invalid-key": ["This key file is damaged or incomplete", "Get a new copy of the key file."],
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
  "login-closed": [
    "The login is not finished",
    "If you closed its window, press the login button again. If the window is still open, go on there.",
  ],
  "login-failed": [
    "The login did not succeed",
    "Try again. If it fails again, tell your administrator. {}",
  ],
  "not-an-address": ["This is not an email address", "Correct the address, and try again."],
  "too-many-codes": [
    "Too many codes were asked for",
    "Enter the code from the newest email, or ask again in a quarter of an hour.",
  ],
  "no-mail": [
    "No email can be sent at the moment",
    "Check your connection, and try again in a few minutes.",
  ],
  "wrong-address": [
    "Logins do not work at this page's address",
    "Open the link that the sender gave you, or ask your administrator.",
  ],
  "wrong-code": ["This is not the code", "Copy the code from the newest email, and try again."],
  "old-code": ["This code no longer works", "Press Send me a code, and enter the new code."],
  "not-an-invitation": [
    "This is not an invitation",
    "Paste the whole link, or the code that starts with byn-.",
  ],
  "unknown-invitation": [
    "This invitation is incomplete, or was cancelled",
    "Copy the whole link again, or ask for a new invitation.",
  ],
  "old-invitation": ["This invitation has expired", "Ask for a new invitation."],
  "spent-invitation": [
    "This invitation was already used",
    "It works only in the browser that first used it, until you log out there. Use your saved key file, or ask for a new invitation.",
  ],
  unauthenticated: [
    "Your login has ended, or was not accepted",
    "Log in again. If that does not help, tell your administrator.",
  ],
  revoked: ["This name has been revoked", "Ask your administrator."],
  spent: [
    "The key of this one-time file was already fetched",
    "Use the copy that you saved, or ask the sender for a new file.",
  ],
  expired: ["This file has expired", "Ask the sender for a new copy."],
  "not-yet-valid": [
    "This key is not available yet",
    "Check your clock, and try again at the time that is shown above.",
  ],
  "rate-limited": ["There were too many attempts", "Wait a minute, and try again."],
  unavailable: [
    "The key server does not answer",
    "Nothing is lost. Check your connection, and try again in a moment.",
  ],
  ...forEachOf(
    ["wrong-authority", "retired"],
    "The key server's authority has changed",
    "Save your work, and reload this page.",
  ),
  "wrong-answer": ["The key server sent a wrong answer", "Tell your administrator."],
};

const UNKNOWN = [
  "Something went wrong",
  "Try again. If it fails again, tell your administrator.",
] as const;

export function explain(error: unknown, wording: Wording): HTMLElement {
  const code = codeOf(error);
  const known = wording[code] ?? COMMON[code];
  // The package's own message is for programmers.
  console.info(error);
  const [what, next, action] = known ?? UNKNOWN;
  const fill = (text: string) => {
    const [before = "", after] = text.split("{}");
    return make(
      "span",
      {},
      before,
      after !== undefined && foreign((error as Error).message),
      after,
    );
  };
  const shown = card(
    code === "AbortError" ? "unsure" : "bad",
    fill(what),
    paragraph(fill(next)),
    action && button(...action),
  );
  return Object.assign(shown, { role: "alert" });
}

/** One message for several error codes. */
export function forEachOf(codes: string[], what: string, next: string, action?: Action): Wording {
  return Object.fromEntries(
    codes.map((code) => [code, action ? [what, next, action] : [what, next]]),
  );
}
