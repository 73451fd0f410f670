// From a name that was typed as plain text to the `id` that it means, as in
// crates/byname/src/identity/typed.rs.

import { checkTyped, EXAMPLE, MAX_TYPED_LENGTH, normalize } from "./canonical.js";
import { ADDRESS, canonicalId, invalidIdentity, trim } from "./name.js";

const QUOTE = /['"`‘’‚“”„«»「」]/;

/** What editors put in place of ASCII: curly quotes, dashes, bullets, ligatures and full-width forms. */
const TYPOGRAPHIC = /[«»\u2010-\u2027\u3001\u3003-\u301f\ufb00-\ufb06\uff01-\uff65]/;

export const isJson = (typed: string): boolean => /^\p{White_Space}*\{/u.test(typed);

export function typedId(typed: string): string {
  const text = unquoted(checkTyped(typed));
  checkIsAName(text);
  const id = canonicalId(normalize(text));
  const [local = "", typedDomain = ""] = id.split("@");
  if (ADDRESS.test(id)) {
    const domain = asciiDomain(typedDomain).replace(/\.$/, "");
    const isWhole =
      !domain.split(".").includes("") &&
      !/['`!*]|\/$/.test(domain) &&
      !QUOTE.test(local.charAt(0)) &&
      !local.includes("..") &&
      !TYPOGRAPHIC.test(id) &&
      !/[?|{]/.test(id);
    if (isWhole) return `${local}@${domain}`;
  } else if (!isBrokenAddress(id)) {
    return id;
  }
  throw invalidIdentity(
    `"${id}" is a mistyped email address, or has other text beside it; write the address alone or as Name <address>, or pass { id } for the exact text`,
  );
}

/** Whether text is meant as an `age1…` string rather than as a name. It may have comments or quotes. */
export function isRecipientString(text: string): boolean {
  const lines = text
    .slice(0, MAX_TYPED_LENGTH)
    .split(/[\r\n]/)
    .map((line) => trim(line).trim());
  const first = lines.find((line) => line !== "" && !line.startsWith("#")) ?? "";
  return /^age1(?:byname1|[a-z0-9]{28}|\S{1,31}1[a-z0-9]{32})[^@]*$/i.test(trim(first, QUOTE));
}

/** Names such as `@kim`, `sip:kim@example.org` and `Room 4 @ HQ` are not. */
function isBrokenAddress(id: string): boolean {
  const isProse = id.includes(" @ ") && !id.includes(".");
  const hasStrays = id.includes("@") && !isProse && /^\[|[\p{White_Space},;<>(){"]/u.test(id);
  const hasLabel = id.includes("@") && /^(?:to|b?cc|smtp):|:$/i.test(id);
  return hasStrays || hasLabel || /@@|＠|@$/.test(id);
}

/** A domain as DNS has it (UTS 46), or nothing if it has no such form. */
function asciiDomain(domain: string): string {
  if (!/\P{ASCII}/u.test(domain)) return domain;
  // In a URL these marks would end the host or be decoded, and a last label of digits would be IPv4.
  // Older engines map ẞ to ss, which is another domain.
  const url = `http://${domain.replaceAll("ẞ", "ß")}.x`;
  try {
    return /[/?#%]/.test(domain) ? "" : new URL(url).hostname.slice(0, -2);
  } catch {
    return "";
  }
}

function unquoted(typed: string): string {
  const text = typed.includes("@") ? trim(typed).replace(/(?<!\.)\.$/, "") : trim(typed);
  const isQuoted = text.length > 1 && QUOTE.test(text.charAt(0)) && QUOTE.test(text.slice(-1));
  return isQuoted ? trim(text.slice(1, -1)) : text;
}

function checkIsAName(text: string): void {
  if (trim(text, QUOTE).startsWith("{")) {
    throw invalidIdentity(
      `the identity is JSON inside quotes; remove the outer quotes, as in ${EXAMPLE}`,
    );
  }
  if (text.split(" ").some(isRecipientString)) {
    throw invalidIdentity("this is a recipient string, but an identity is needed");
  }
  if (/^(?:ssh|ecdsa|sk)-/.test(text) && text.includes(" AAAA")) {
    throw invalidIdentity("this is an SSH key, which is neither an identity nor a recipient");
  }
  if (text.includes("\ufffd")) {
    throw invalidIdentity("a letter of this name was lost in decoding; read the text as UTF-8");
  }
}
