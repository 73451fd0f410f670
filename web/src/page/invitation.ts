// The invitation of the link that opened this page. It is in the fragment, which a browser never sends.

import { problem } from "../problem.js";
import { unfinished } from "./storage.js";

export function linkedInvitation(): string | undefined {
  const linked = new URLSearchParams(location.hash.slice(1)).get("invite");
  if (linked) unfinished.set("invitation", linked);
  return linked ?? unfinished.all("invitation")[0];
}

export function codeIn(typed: string): string {
  // A mail program may have escaped the link, or included the punctuation after it.
  const code = typed.replace(/^.*(#|%23)invite(=|%3D)|\W+$/gis, "").trim();
  if (!/^\W*byn[^.]*$/i.test(code)) throw problem("not-an-invitation");
  return code;
}

/** Until it is used, the link stays in the address bar, so that it can be taken to another browser. */
export function hideInvitation(): void {
  if (location.hash.includes("invite=")) history.replaceState(null, "", "#open");
}

/** Call this once what the invitation got is safe. */
export function forgetInvitation(): void {
  unfinished.clear("invitation");
}
