// The four screens. Each has an address, so that Back and a reload keep the user's place.

import { find } from "./dom.js";
import { linkedInvitation } from "./invitation.js";

const tabs = [...document.querySelectorAll<HTMLElement>("[role=tab]")];

export function currentPanel(): HTMLElement {
  return find(HTMLElement, "[role=tabpanel]:not([hidden])");
}

export function goTo(name: string): void {
  if (currentPanel().id !== name) history.pushState(null, "", `#${name}`);
  followAddress();
}

export function followAddress(): void {
  const named = tabs.find(({ id }) => id === `tab-${location.hash.slice(1)}`);
  const chosen = named?.id ?? (linkedInvitation() ? "tab-open" : "tab-encrypt");
  for (const tab of tabs) {
    const isChosen = tab.id === chosen;
    [tab.ariaSelected, tab.tabIndex] = [String(isChosen), isChosen ? 0 : -1];
    find(HTMLElement, `[aria-labelledby=${tab.id}]`).hidden = !isChosen;
  }
}

addEventListener("hashchange", followAddress);

tabs.forEach((tab, place) => {
  const neighbours: Record<string, number | undefined> = {
    ArrowLeft: place - 1,
    ArrowRight: (place + 1) % tabs.length,
    Home: 0,
    End: -1,
  };
  tab.addEventListener("click", () => {
    goTo(tab.id.replace("tab-", ""));
  });
  tab.addEventListener("keydown", (event) => {
    const next = neighbours[event.key];
    if (next === undefined || event.altKey) return;
    event.preventDefault();
    tabs.at(next)?.focus();
    tabs.at(next)?.click();
  });
});
