// Credentials for the key server: a login, or an invitation.

import { problem } from "../problem.js";
import type { Proof } from "../worker/keys.js";
import type { Login } from "../worker/site.js";
import { codeOf } from "./errors.js";
import type { LoggedIn } from "./oidc.js";
import type { Task } from "./task.js";

type Use = (proof: Proof) => Promise<void>;

const cachedLogins = new Map<Login, LoggedIn>();
let wasRefused = false;

/** A link's invitation leaves the address bar when it is used, but after a reload it is needed again. */
let reloaded = typeof history.state === "string" ? history.state : undefined;

/** The invitation is in the URL's fragment, which a browser never sends to a server. */
export function linkedInvitation(): string | undefined {
  return new URLSearchParams(location.hash.slice(1)).get("invite") ?? reloaded;
}

/** Call this once what the link's invitation got is saved. */
export function forgetInvitation(): void {
  history.replaceState(null, "");
}

export async function withInvitation(typed: string, use: Use): Promise<void> {
  // A mail program may have escaped the link, or included the punctuation after it.
  const invitation = typed.replace(/^.*(#|%23)invite(=|%3D)|\W+$/gis, "").trim();
  if (!/^\W*byn[^.]*$/i.test(invitation)) throw problem("not-an-invitation");
  await use({ invitation });
  if (!linkedInvitation()?.includes(invitation)) return;
  reloaded = undefined;
  location.replace("#");
  history.replaceState(invitation, "");
}

/** Must be called from a click handler, or the browser blocks the login window. */
export async function withLogin(login: Login, task: Task, use: Use): Promise<void> {
  let loggedIn = cachedLogins.get(login);
  if (!loggedIn || loggedIn.expiresAt <= Date.now()) {
    loggedIn = await logInWithPopup(login, task);
    cachedLogins.set(login, loggedIn);
  }
  try {
    await use(loggedIn);
  } catch (error) {
    wasRefused = ["forbidden", "revoked", "unauthenticated"].includes(codeOf(error));
    if (wasRefused) cachedLogins.delete(login);
    throw error;
  }
}

async function logInWithPopup(login: Login, task: Task): Promise<LoggedIn> {
  const popup = window.open("", "_blank", "popup,width=520,height=680");
  if (!popup) throw problem("login-blocked");
  task.step("Use the other window to log in");
  try {
    const { logIn } = await import("./oidc.js");
    return await logIn(login, popup, wasRefused, task.signal);
  } catch (error) {
    popup.close();
    const { error_description: said, message } = error as Error & { error_description?: string };
    throw task.signal.aborted ? error : problem("login-failed", said ?? message);
  }
}
