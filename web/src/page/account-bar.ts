// The line that says who is logged in, and the offer to keep what an invitation got.

import {
  currentAccount,
  hasEnrolment,
  INVITED_KEY,
  isRemembering,
  logOut,
  onChange,
  setRemembering,
} from "./account.js";
import { actions, button, find, foreign, hint, make, paragraph } from "./dom.js";
import { engine } from "./engine.js";
import { offerToFinish } from "./finish.js";
import { showTime } from "./identity.js";
import { saveBlob } from "./save.js";
import { currentPanel, goTo } from "./tabs.js";
import { forget, unsaved } from "./task.js";

const [bar, keep] = [find(HTMLElement, "#account"), find(HTMLElement, "#keep")];
const [remember, change] = [
  find(HTMLInputElement, "input", bar),
  find(HTMLElement, "#change-account"),
];
const saving = find(HTMLElement, "#save-keys");

const KEY_FILE = "byname.key";

export function startAccountBar(): void {
  onChange(show);
  onChange(offerToKeep);
  // Another tab may have forgotten everything.
  addEventListener("storage", () => void show());
  remember.addEventListener("change", () => {
    const warning =
      "This device will forget your keys and your invitation. Save your key first, if you cannot get it again. Go on?";
    if (remember.checked || confirm(warning)) void tryToRemember(remember.checked);
    else remember.checked = true;
  });
  saving.addEventListener("click", () => {
    void engine.lastingKeys().then((keys) => {
      saveBlob(new Blob(keys.map(([, text]) => text)), KEY_FILE);
    });
  });
  change.addEventListener("click", () => void leave(offerLogins));
  // Reloading also clears whatever was opened or typed.
  find(HTMLElement, "#log-out").addEventListener(
    "click",
    () =>
      void leave(() => {
        location.reload();
      }),
  );
}

async function tryToRemember(remembers: boolean): Promise<void> {
  if (!(await setRemembering(remembers)))
    alert("This browser will not store anything. Save your key as a file.");
}

async function leave(then: () => void): Promise<void> {
  const warning = hasEnrolment()
    ? "After you log out, your invitation no longer works. Log out?"
    : "After you log out, keys and files that you have not saved are gone. Log out?";
  if ((hasEnrolment() || isRemembering() || unsaved.size > 0) && !confirm(warning)) return;
  await logOut();
  keep.hidden = true;
  for (const outcome of document.querySelectorAll<HTMLElement>(":is(#open, #sign) > .outcome"))
    forget(outcome);
  then();
}

async function show(): Promise<void> {
  const [owners, account] = [await engine.keyOwners(), currentAccount()];
  const others = owners.filter((id) => id !== account?.id);
  const names = (ids: string[]) =>
    make("strong", {}, foreign(ids.slice(0, 3).join(", ") + (ids.length > 3 ? ", …" : "")));
  find(HTMLElement, "p", bar).replaceChildren(
    ...(account ? ["Logged in as ", names([account.id]), ". "] : []),
    ...(others.length > 0 ? ["This page has the key of ", names(others), "."] : []),
  );
  [bar.hidden, change.hidden] = [!account && others.length === 0 && !isRemembering(), !account];
  remember.checked = isRemembering();
  saving.hidden = !remember.checked || owners.length === 0;
}

function offerLogins(): void {
  if (currentPanel().id === "verify") goTo("sign");
  const ways = find(HTMLElement, ".key", currentPanel());
  ways.hidden = false;
  ways.closest("details")?.setAttribute("open", "");
  ways.scrollIntoView({ block: "nearest" });
}

async function offerToKeep(): Promise<void> {
  if (!unsaved.has(INVITED_KEY)) {
    keep.hidden ||= isRemembering();
    return;
  }
  const [file, until] = [await engine.invitedKeys(), currentAccount()?.enrolment?.until];
  const finishing = !until && offerToFinish(() => engine.finishInvited());
  const save = () => {
    saveBlob(file, KEY_FILE);
    unsaved.delete(INVITED_KEY);
    if (finishing) finishing.hidden = false;
  };
  keep.replaceChildren(
    until
      ? paragraph(
          "If this device remembers you, your invitation works here until ",
          showTime(until),
          ". If not, it ends in two days.",
        )
      : paragraph("Your invitation is now used. Keep your key, or you will need a new invitation."),
    actions(
      button("Remember me", () => tryToRemember(true), "main"),
      file.size > 0 && button("Save my key", save),
    ),
    hint("Choose Remember me only on a device of your own."),
    finishing || "",
  );
  keep.hidden = false;
  find(HTMLElement, ":scope > .outcome", currentPanel()).before(keep);
}
