// Displays identities and times.

import type { Identity } from "byname";

import { type Child, clipped, foreign, hint, make } from "./dom.js";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const [MAX_ATTRIBUTES, MAX_ATTRIBUTE_LENGTH] = [3, 40];

export const localTime = (time: string): string => TIME.format(new Date(time));

export const isPast = (time: string): boolean => Date.parse(time) <= Date.now();

export function showTime(time: string): HTMLElement {
  return make("time", { dateTime: time }, localTime(time));
}

export const tag = (...parts: Child[]): HTMLElement => make("span", { className: "tag" }, ...parts);

/** The attributes that are part of a name, and do not only restrict its key. */
export function freeAttributesOf(identity: Identity): [string, unknown][] {
  const reserved = ["id", "epoch", "after", "until", "once", "$generation"];
  return Object.entries(identity).filter(([name]) => !reserved.includes(name));
}

function inWords(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  const member = ([name, item]: [string, unknown]) => `${name} ${inWords(item)}`;
  return (Array.isArray(value) ? value.map(inWords) : Object.entries(value).map(member)).join(", ");
}

/** Free attributes have another typeface, so they cannot pose as reserved ones. Many or long ones unfold. */
export function showIdentity(identity: Identity, ...more: Child[]): HTMLElement {
  const { id, epoch, after, until, once, $generation } = identity;
  const free = freeAttributesOf(identity).map(([name, value]) => `${name}: ${inWords(value)}`);
  const show = (text: string) => tag(make("code", {}, foreign(text)));
  const short = free.slice(0, MAX_ATTRIBUTES).map((it) => clipped(it, MAX_ATTRIBUTE_LENGTH));
  const rest = free.some((it, place) => it !== short[place]);
  return make(
    "span",
    { className: "identity" },
    make("strong", {}, foreign(id)),
    !!epoch && tag("period ", foreign(epoch)),
    !!$generation && tag(`generation ${String($generation)}`),
    !!after && tag(isPast(after) ? "unlocked " : "unlocks ", showTime(after)),
    !!until && tag(isPast(until) ? "expired " : "expires ", showTime(until)),
    !!once && tag("one time only"),
    ...short.map(show),
    rest && make("details", {}, make("summary", {}, "All attributes"), ...free.map(show)),
    ...more,
  );
}

export function showStatusTime(time: string | undefined): HTMLElement | false {
  const start = "The key server could not be reached. The list of revoked keys is from ";
  return !!time && hint(start, showTime(time), ".");
}
