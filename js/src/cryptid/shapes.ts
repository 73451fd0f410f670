// CryptID's objects, checked. Numbers are decimal strings.

import { textOf, wrongType } from "../arguments.js";
import { decodeBase64, encodeBase64 } from "../base64.js";
import { BynameError } from "../error.js";

/** From 512 bits of p, which is too weak for real data, through 1024, 1536 and 3840 to 7680. */
export const SecurityLevel = Object.freeze({ LOWEST: 0, LOW: 1, MEDIUM: 2, HIGH: 3, HIGHEST: 4 });
export type SecurityLevel = (typeof SecurityLevel)[keyof typeof SecurityLevel];

export interface Point {
  x: string;
  y: string;
}

export interface PublicParameters {
  fieldOrder: string;
  subgroupOrder: string;
  pointP: Point;
  pointPpublic: Point;
  securityLevel: number;
}

export interface Ciphertext {
  cipherU: Point;
  /** Base64. */
  cipherV: string;
  /** Base64. */
  cipherW: string;
}

export interface Signature {
  u: Point;
  v: string;
}

export function objectOf(value: unknown, name: string): Partial<Record<string, unknown>> {
  if (typeof value !== "object" || value === null) throw wrongType(name, "an object", value);
  return value;
}

/** CryptID skips white space in a number, such as the end of the line that it was read from. */
export function numberOf(value: unknown, name: string): string {
  return textOf(value, name).replace(/\s+/g, "");
}

export function pointOf(value: unknown, name: string): Point {
  const { x, y } = objectOf(value, name);
  return { x: numberOf(x, `${name}.x`), y: numberOf(y, `${name}.y`) };
}

export function parametersOf(value: unknown): PublicParameters {
  const given = objectOf(value, "publicParameters");
  return {
    securityLevel: storedLevel(given.securityLevel),
    fieldOrder: numberOf(given.fieldOrder, "publicParameters.fieldOrder"),
    subgroupOrder: numberOf(given.subgroupOrder, "publicParameters.subgroupOrder"),
    pointP: pointOf(given.pointP, "publicParameters.pointP"),
    pointPpublic: pointOf(given.pointPpublic, "publicParameters.pointPpublic"),
  };
}

/**
 * CryptID stored whatever `setup` was given, and read it as a 32-bit integer. So parameters whose
 * level is "HIGH", or is missing, exist, and are of the lowest level.
 */
function storedLevel(level: unknown): number {
  if (typeof level === "number" || typeof level === "string") return Number(level) >>> 0;
  if (level === undefined || level === null) return SecurityLevel.LOWEST;
  throw wrongType("publicParameters.securityLevel", "a number", level);
}

/** A level's number, also as the text that a form or a command line gives. */
export function newLevel(level: unknown): number {
  if ((typeof level === "number" || typeof level === "string") && /^[0-4]$/.test(String(level))) {
    return Number(level);
  }
  throw new BynameError(
    "invalid-argument",
    "securityLevel must be a value of SecurityLevel, from 0 to 4",
  );
}

/** CryptID's strings have C's final zero. */
export function encodePart(bytes: Uint8Array, isTerminated: boolean): string {
  const part = new Uint8Array(bytes.length + Number(isTerminated));
  part.set(bytes);
  return encodeBase64(part);
}

/** As CryptID does, this also reads the alphabet for URLs. */
export function decodePart(text: string, name: string, isTerminated: boolean): Uint8Array {
  const damaged = (fault: string): BynameError =>
    new BynameError("decryption-failed", `${name} ${fault}`);
  let bytes;
  try {
    bytes = decodeBase64(text.replaceAll("-", "+").replaceAll("_", "/"));
  } catch {
    throw damaged("is not base64");
  }
  if (!isTerminated) return bytes;
  if (bytes.at(-1) !== 0)
    throw damaged("lacks its final zero byte: it was cut, or is of the other dialect");
  return bytes.subarray(0, -1);
}
