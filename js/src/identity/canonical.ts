// From JSON to canonical bytes: RFC 8785, over normalised text.
//
// This repeats crates/byname/src/identity, so that `canonicalIdentity` works before any module is
// loaded. The tests compare the two.

import { BynameError } from "../error.js";
import { encodeText } from "../text.js";
import { checkSurrogates, type Json, type Member, parseObject } from "./json.js";
import { canonicalId, codePointName, invalidIdentity, trim } from "./name.js";
import { isAssigned } from "./repertoire.js";
import { canonicalTime, epochStart } from "./time.js";

const MAX_LENGTH = 4096;

/** Spacing and escapes make the typed form longer than the canonical one, but not without end. */
export const MAX_TYPED_LENGTH = 65536;

export const EXAMPLE = '{"id":"kim@example.org"}';

/** The last of 22 characters holds two bits, and four that must be zero. */
const ONCE = /^[\w-]{21}[AQgw]$/;

export function checkLength(length: number, limit: number): void {
  if (length > limit) throw new BynameError("too-large", "the identity is over the limit of 4 KiB");
}

export function checkTyped(typed: string): string {
  checkLength(encodeText(typed.slice(0, MAX_TYPED_LENGTH + 1)).length, MAX_TYPED_LENGTH);
  return checkSurrogates(typed);
}

/** The canonical text of a JSON object. */
export function canonicalize(typed: string): string {
  const members = sorted(parseObject(trim(checkTyped(typed))));
  if (!members.some(([name]) => name === "id")) {
    throw invalidIdentity(`the identity has no "id"; write it as ${EXAMPLE}`);
  }
  const canonical = encodeObject(members, encodeAttribute);
  checkLength(encodeText(canonical).length, MAX_LENGTH);
  const attributes = JSON.parse(canonical) as Partial<Record<string, string>>;
  if ("$generation" in attributes && !isGeneration(attributes.$generation)) {
    throw invalidIdentity('"$generation" must be a whole number from 1 to 65535, without quotes');
  }
  checkValidity(attributes);
  return canonical;
}

export function isGeneration(value: unknown): value is number {
  return typeof value === "number" && Number.isInteger(value) && value >= 1 && value <= 65535;
}

/** NFC, which no later Unicode changes for the characters that 15.0 assigns. */
export function normalize(text: string): string {
  for (const character of text) {
    if (!isAssigned(character.codePointAt(0) ?? 0)) {
      throw invalidIdentity(`${codePointName(character)} is not a character of Unicode 15.0`);
    }
  }
  return text.normalize("NFC");
}

function checkValidity({ epoch, once, after, until }: Partial<Record<string, string>>): void {
  if (epoch !== undefined) epochStart(epoch);
  if (once !== undefined && !ONCE.test(once)) {
    throw invalidIdentity('"once" must be 128 random bits in base64url');
  }
  if (after !== undefined && until !== undefined && until < after) {
    throw new BynameError("invalid-time", `until (${until}) comes before after (${after})`);
  }
}

/** RFC 8785 orders names by their UTF-16 code units, as `<` does. */
function sorted(members: Member[]): Member[] {
  const normal = members.map(([name, value]): Member => [normalize(name), value]);
  normal.sort(([left], [right]) => Number(left > right) - Number(left < right));
  const repeat = normal.find(([name], index) => name === normal[index + 1]?.[0]);
  if (repeat) throw invalidIdentity(`the identity has "${repeat[0]}" twice`);
  return normal;
}

function encodeObject(members: Member[], encode: (value: Json, name: string) => string): string {
  const encoded = members.map(([name, value]) => `${JSON.stringify(name)}:${encode(value, name)}`);
  return `{${encoded.join(",")}}`;
}

/** A top-level member, where some names have a meaning. */
function encodeAttribute(value: Json, name: string): string {
  if (name.startsWith("$") && name !== "$generation") {
    throw invalidIdentity(`attribute names that start with $ are reserved: "${name}"`);
  }
  if (!["id", "epoch", "after", "until", "once"].includes(name)) return encodeValue(value);
  if (value.kind !== "string") throw invalidIdentity(`"${name}" must be a string, in quotes`);
  const text = normalize(value.value);
  if (name === "id") return JSON.stringify(canonicalId(text));
  return JSON.stringify(name === "after" || name === "until" ? canonicalTime(text) : text);
}

function encodeValue(value: Json): string {
  switch (value.kind) {
    case "object":
      return encodeObject(sorted(value.members), encodeValue);
    case "array":
      return `[${value.items.map(encodeValue).join(",")}]`;
    case "string":
      return JSON.stringify(normalize(value.value));
    case "literal":
      return /^[a-z]/.test(value.text) ? value.text : encodeNumber(value.text);
  }
}

function encodeNumber(literal: string): string {
  const magnitude = Math.abs(Number(literal));
  // Numbers just above 2^53 round down to it, so there only its own digits pass.
  const digits = trim(literal.replace(/[eE].*|[-.]/g, ""), /0/);
  if (magnitude < 2 ** 53 || (magnitude === 2 ** 53 && digits === String(2 ** 53))) {
    return String(Number(literal));
  }
  throw invalidIdentity(`the number ${literal} is beyond 2^53; make it a string`);
}
