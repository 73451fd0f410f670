// Displays identities and times.

import type { Identity } from "byname";

import { foreign, make } from "./dom.js";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

export function showTime(time: string): HTMLElement {
  return make("time", { dateTime: time }, TIME.format(new Date(time)));
}

/** Shows every attribute. Free-form ones are shown as code, so they cannot pose as reserved ones. */
export function showIdentity(identity: Identity): HTMLElement {
  const { id, epoch, after, until, once, $generation, ...others } = identity;
  const tag = (...parts: (Node | string)[]) => make("span", { className: "tag" }, ...parts);
  const isPast = (time: string) => Date.parse(time) <= Date.now();
  const free = Object.entries(others).map(([name, value]) =>
    tag(make("code", {}, foreign(`${JSON.stringify(name)}: ${JSON.stringify(value)}`))),
  );
  return make(
    "span",
    { className: "identity" },
    make("strong", {}, foreign(id)),
    !!epoch && tag("period ", foreign(epoch)),
    !!$generation && tag(`generation ${String($generation)}`),
    !!after && tag(isPast(after) ? "unlocked " : "unlocks ", showTime(after)),
    !!until && tag(isPast(until) ? "expired " : "expires ", showTime(until)),
    !!once && tag("one time only"),
    ...free,
  );
}
