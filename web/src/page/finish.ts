// Ending the day in which a spent invitation or a one-time key can be fetched again.

import { button, make } from "./dom.js";
import { forgetInvitation } from "./invitation.js";
import { unsaved } from "./task.js";

/** A page cannot tell whether a download was saved, so the user says so. Show this after the download. */
export function offerToFinish(finish: () => Promise<void>): HTMLElement {
  const offer = make("div", { hidden: true });
  const confirm = async () => {
    await finish();
    if (unsaved.size === 0) forgetInvitation();
    offer.replaceChildren(make("p", { role: "status" }, "This browser can no longer get the key."));
  };
  const advice =
    "Check your download. Until you confirm it, this browser can get the key again for 24 hours.";
  offer.append(make("p", { className: "hint" }, advice), button("I have the file", confirm));
  return offer;
}
