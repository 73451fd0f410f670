// Text as UTF-8, and text that is safe to show.

import { platform } from "./platform.js";

/**
 * Unicode 15.0's categories Cc, Cf, Zl and Zp, and its default-ignorable code points. The set is part
 * of the identity format, so it must not follow the engine's version of Unicode.
 */
const INVISIBLE_RANGES = `
  0-1f 7f-9f ad 34f 600-605 61c 6dd 70f 890-891 8e2 115f-1160 17b4-17b5 180b-180f 200b-200f
  2028-202e 2060-206f 3164 fe00-fe0f feff ffa0 fff0-fffb 110bd 110cd 13430-1343f 1bca0-1bca3
  1d173-1d17a e0000-e0fff`;

export const INVISIBLE = new RegExp(`[${INVISIBLE_RANGES.replace(/\s*(\w+)/g, "\\u{$1}")}]`, "gu");

export const LONE_SURROGATE = /\p{Surrogate}/u;

/** With each invisible character as a JSON escape, so that it cannot steer a terminal. */
export function printable(text: string): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(INVISIBLE, (character) => character.split("").map(escape).join(""));
}

let encoder: TextEncoder | undefined;
let decoder: TextDecoder | undefined;

export function encodeText(text: string): Uint8Array<ArrayBuffer> {
  return (encoder ??= new (platform("TextEncoder"))()).encode(text);
}

/** A byte order mark is kept, as any other character is. */
export function decodeText(bytes: Uint8Array): string {
  return (decoder ??= new (platform("TextDecoder"))("utf-8", { ignoreBOM: true })).decode(bytes);
}
