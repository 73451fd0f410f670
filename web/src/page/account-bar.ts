// The line that says who is logged in, and the offer to keep what an invitation got.

import {
  currentAccount,
  hasEnrolment,
  INVITED_KEY,
  isRemembering,
  logOut,
  onChange,
  setAccount,
  setRemembering,
} from "./account.js";
import { actions, button, find, foreign, hint, make, paragraph } from "./dom.js";
import { engine } from "./engine.js";
import { offerToFinish } from "./finish.js";
import { showTime } from "./identity.js";
import { saveBlob } from "./save.js";
import { currentPanel, goTo } from "./tabs.js";
import { unsaved } from "./task.js";

const [bar, keep] = [find(HTMLElement, "#account"), find(HTMLElement, "#keep")];
const [remember, change] = [
  find(HTMLInputElement, "input", bar),
  find(HTMLElement, "#change-account"),
];

export function startAccountBar(): void {
  onChange(show);
  onChange(offerToKeep);
  // Another tab may have forgotten everything.
  addEventListener("storage", () => void show());
  remember.addEventListener("change", () => void setRemembering(remember.checked));
  change.addEventListener("click", () => void changeAccount());
  find(HTMLElement, "#log-out").addEventListener("click", () => {
    const warning = hasEnrolment()
      ? "After you log out, your invitation no longer works. Log out?"
      : "After you log out, keys and files that you have not saved are gone. Log out?";
    if (!(hasEnrolment() || isRemembering() || unsaved.size > 0) || confirm(warning)) void logOut();
  });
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
}

async function changeAccount(): Promise<void> {
  await setAccount(undefined);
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
    saveBlob(file, "byname.key");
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
      button("Remember me", () => setRemembering(true), "main"),
      file.size > 0 && button("Save my key", save),
    ),
    hint("Choose Remember me only on a device of your own."),
    finishing || "",
  );
  keep.hidden = false;
  find(HTMLElement, ":scope > .outcome", currentPanel()).before(keep);
}
