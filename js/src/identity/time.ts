// Times and epochs, as crates/byname/src/timestamp.rs and epoch.rs read them.

import { tagOf, wrongType } from "../arguments.js";
import { BynameError } from "../error.js";

/** The length of an epoch: `2027`, `2027-01` or `2027-01-31`. */
export type Period = "year" | "month" | "day";

const DATE = /^(\d{4})-(\d\d)-(\d\d)(.*)$/s;
const CLOCK = /^[Tt ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?(.*)$/s;
const ZONE = /^(?:[Zz]|([+-])([01]\d|2[0-3]):([0-5]\d))$/;
const EPOCH = /^(\d{4})(?:-(\d\d)(?:-(\d\d))?)?$/;
const DURATION = /^(?=.)(?:(\d+)y)?(?:(\d+)w)?(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?$/;
const UNIT_SECONDS = [365 * 86400, 7 * 86400, 86400, 3600, 60, 1];
const END_OF_9999 = Date.UTC(10000, 0);

function invalid(message: string): BynameError {
  return new BynameError("invalid-time", message);
}

function checkRange(isInRange: boolean): void {
  if (!isInRange) throw invalid("a time must lie in the years 1970 to 9999");
}

function midnight(year = "", month = "01", day = "01"): number {
  checkRange(Number(year) >= 1970);
  const time = Date.UTC(Number(year), Number(month) - 1, Number(day));
  const date = `${year}-${month}-${day}`;
  if (!new Date(time).toISOString().startsWith(date))
    throw invalid(`the date ${date} does not exist`);
  return time;
}

/** Milliseconds since 1970 as canonical text, which sorts as the times do. */
export function formatTime(time: number): string {
  checkRange(time >= 0 && time < END_OF_9999);
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}

/** The present, as the modules take it. */
export function unixNow(): number {
  return Math.floor(Date.now() / 1000);
}

/** `Date.parse` would guess a missing zone, and the order of day and month. */
export function canonicalTime(text: string): string {
  const malformed = (): BynameError =>
    invalid("write a time as 2027-03-01 or 2027-03-01T09:00+01:00");
  const [, year, month, day, afterDate] = DATE.exec(text) ?? [];
  if (afterDate === undefined) throw malformed();
  const start = midnight(year, month, day);
  if (afterDate === "") return formatTime(start);

  const [, hour, minute, second = 0, afterClock] = CLOCK.exec(afterDate) ?? [];
  if (afterClock === "") {
    throw invalid("the time has no zone: add Z for UTC, or an offset such as +01:00");
  }
  const zone = ZONE.exec(afterClock ?? "");
  if (!zone) throw malformed();
  const [, sign, zoneHours = 0, zoneMinutes = 0] = zone;
  const ahead = (sign === "-" ? -1 : 1) * (60 * Number(zoneHours) + Number(zoneMinutes));
  const minutes = 60 * Number(hour) + Number(minute) - ahead;
  return formatTime(start + 1000 * (60 * minutes + Number(second)));
}

/** When an epoch begins. */
export function epochStart(epoch: string): string {
  const [, year, month, day] = EPOCH.exec(epoch) ?? [];
  if (year === undefined) throw invalid("write an epoch as 2027, 2027-01 or 2027-01-31");
  return formatTime(midnight(year, month, day));
}

export function currentEpoch(period: Period): string {
  return formatTime(Date.now()).slice(0, { year: 4, month: 7, day: 10 }[period]);
}

/** A Date, or text. */
export function timeOf(value: unknown, name: string): string {
  if (typeof value === "string") return canonicalTime(value.trim());
  if (tagOf(value) !== "Date") throw wrongType(name, "a Date or a string", value);
  const time = (value as Date).getTime();
  if (Number.isNaN(time)) throw invalid(`${name} is an invalid Date`);
  return formatTime(time);
}

/** Like {@link timeOf}, but also reads a time from now such as `1d12h`. */
export function limitOf(value: unknown, name: string): { time: string; isRelative: boolean } {
  const counts = typeof value === "string" ? DURATION.exec(value.trim()) : null;
  if (!counts) return { time: timeOf(value, name), isRelative: false };
  const seconds = UNIT_SECONDS.reduce(
    (sum, unit, at) => sum + unit * Number(counts[at + 1] ?? 0),
    0,
  );
  return { time: formatTime(Date.now() + 1000 * seconds), isRelative: true };
}
