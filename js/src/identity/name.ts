// The canonical form of an `id`, as in crates/byname/src/identity/name.rs.

import { BynameError } from "../error.js";
import { encodeText, INVISIBLE } from "../text.js";
import { canonicalIpv6 } from "./ipv6.js";

const WHITE_SPACE = /\p{White_Space}/u;
export const ADDRESS = /^[^\p{White_Space}@<>()[\],;:\\"]+@[^\p{White_Space}@<>()[\],;:\\"]+$/u;
const BETWEEN_WORDS = /[\p{White_Space}<>()[\],;:\\"?&]/u;
const HARDWARE_ADDRESS =
  /^[0-9a-f]{2}([:-])(?:[0-9a-f]{2}\1){4}(?:(?:[0-9a-f]{2}\1){2})?[0-9a-f]{2}$/i;

/** `String.prototype.trim` has another idea of white space than Unicode has. */
export function trim(text: string, unwanted = WHITE_SPACE): string {
  let [start, end] = [0, text.length];
  while (start < end && unwanted.test(text.charAt(start))) start++;
  while (start < end && unwanted.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

export function codePointName(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

export function invalidIdentity(message: string): BynameError {
  return new BynameError("invalid-identity", message);
}

/** `typed` must be in NFC. */
export function canonicalId(typed: string): string {
  const id = trim(typed);
  if (id === "") throw invalidIdentity("the identity's id is empty");
  // An identity is written into files for all to read.
  if (/^AGE-(?:SECRET-KEY|PLUGIN)-[^@]*$/i.test(id) && encodeText(id).length >= 64) {
    throw invalidIdentity("this is a secret key, not an identity");
  }
  if (isList(id)) {
    const message =
      "this identity holds several addresses; pass an array with one address in each item";
    throw new BynameError("several-addresses", message);
  }
  const [invisible] = id.match(INVISIBLE) ?? [];
  if (invisible !== undefined) {
    throw invalidIdentity(
      `the id has a control or invisible character, ${codePointName(invisible)}`,
    );
  }

  const address = emailAddress(id);
  // A small letter can compose where its capital does not, as in ǰ.
  if (address !== undefined) return lowerAscii(address).normalize("NFC");
  // Tried first, since an EUI-64 with colons also reads as IPv6.
  if (HARDWARE_ADDRESS.test(id)) return lowerAscii(id).replaceAll("-", ":");
  return canonicalIpv6(id) ?? id;
}

function lowerAscii(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** The address in `a@b`, `mailto:a@b` or `Name <a@b>`. */
function emailAddress(id: string): string | undefined {
  const bracket = id.endsWith(">") ? id.lastIndexOf("<") : -1;
  let text = bracket < 0 ? id : trim(id.slice(bracket + 1, -1));
  const target = /^mailto:([^?]*)/i.exec(text)?.[1];
  if (target !== undefined) {
    if (target.includes("%")) {
      throw invalidIdentity("the mailto: link is percent-encoded; write the address itself");
    }
    text = trim(target);
  }
  return ADDRESS.test(text) ? text : undefined;
}

/** Mail programs repeat the address as the name before it, which is no list. */
function isList(id: string): boolean {
  const words = id.split(BETWEEN_WORDS).map((word) => trim(word, /'/));
  // Whatever else joins two addresses leaves one word with an @ inside each.
  if (words.some((word) => word.split("@").filter(Boolean).length > 2)) return true;
  const [first, second, third] = words.filter((word) => ADDRESS.test(word)).map(lowerAscii);
  if (first === undefined) return false;
  if (second === undefined) return /^[,;]|[,;]$/.test(id);
  return first !== second || third !== undefined || !id.endsWith(">");
}
