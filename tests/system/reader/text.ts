// "Text forms": character encodings, comments and armor.

import { equalBytes } from "@noble/curves/utils.js";
import { base64 } from "@scure/base";

import { H } from "./hashes.js";

const CHECKSUM_BYTES = 4;

function encodingOf([first, second]: Uint8Array): string {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  if (first === 0xfe && second === 0xff) return "utf-16be";
  return "utf-8";
}

/** The text without its byte order mark. */
export function decodeText(file: Uint8Array): string {
  return new TextDecoder(encodingOf(file)).decode(file);
}

export function linesOf(file: Uint8Array): string[] {
  const lines = decodeText(file).split(/[\r\n]/);
  return lines.map((line) => line.trim()).filter((line) => line !== "");
}

export function unarmor(file: Uint8Array, label: string): Uint8Array {
  const lines = linesOf(file);
  while (lines[0]?.startsWith("#")) lines.shift();
  if (lines.shift() !== `-----BEGIN ${label}-----` || lines.pop() !== `-----END ${label}-----`) {
    throw new Error(`no armor with the label ${label}`);
  }
  const bytes = base64.decode(lines.join("").replace(/\s/g, ""));
  const object = bytes.subarray(0, -CHECKSUM_BYTES);
  const checksum = H("checksum", object).subarray(0, CHECKSUM_BYTES);
  if (!equalBytes(checksum, bytes.subarray(object.length))) throw new Error("a wrong checksum");
  return object;
}
