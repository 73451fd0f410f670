// "Statuses". Times are in Unix seconds.

import { bytesToNumberBE, equalBytes } from "@noble/curves/utils.js";

import { H } from "./hashes.js";
import { nameOf } from "./identity.js";
import { ObjectReader } from "./objects.js";
import type { Params } from "./params.js";
import { verifyRole } from "./roles.js";

const ENTRY_BYTES = 24;
const KEY_BYTES = 16;
const LEEWAY = 300;

export interface Status {
  fingerprint: Uint8Array;
  issued: number;
  serial: bigint;
  isRetired: boolean;
  entries: Uint8Array;
}

interface Entry {
  generation: number;
  hasNewOwner: boolean;
  time: number;
}

/** Throws unless the status may be used at `now`, by a reader that has accepted `newest`. */
export function readStatus(
  params: Params,
  object: Uint8Array,
  now: number,
  newest?: Status,
): Status {
  const reader = new ObjectReader(object, 0xba);
  const [fingerprint, head] = [reader.take(32), object.subarray(34, 59)];
  const [issued, serial] = [reader.time(), bytesToNumberBE(reader.take(8))];
  const [expires, retired] = [reader.time(), reader.number(1)];
  const [entries, output, extensions] = [reader.field(), reader.field(), reader.finish()];
  if (retired > 1) throw new Error("an unknown flag");
  if (entries.length % ENTRY_BYTES !== 0) throw new Error("an entry is cut short");

  if (!equalBytes(fingerprint, params.fingerprint)) throw new Error("another authority");
  verifyRole(params, "status", H("status", head, entries, extensions.encoded), output);
  if (now > expires) throw new Error("the status has expired");
  if (now < issued - LEEWAY) throw new Error("the status is from the future");
  if (newest && (issued === newest.issued ? serial < newest.serial : issued < newest.issued)) {
    throw new Error("an older status");
  }
  return { fingerprint, issued, serial, isRetired: retired === 1, entries };
}

/** The entries for the id of a canonical identity. */
export function standingOf({ fingerprint, entries }: Status, identity: Uint8Array): Entry[] {
  const key = H("status/id", fingerprint, nameOf(identity).id).subarray(0, KEY_BYTES);
  const found = [];
  for (let start = 0; start < entries.length; start += ENTRY_BYTES) {
    const part = (from: number, to: number) => entries.subarray(start + from, start + to);
    if (!equalBytes(part(0, KEY_BYTES), key)) continue;
    found.push({
      generation: Number(bytesToNumberBE(part(16, 18))),
      hasNewOwner: entries[start + 18] === 1,
      time: Number(bytesToNumberBE(part(19, 24))),
    });
  }
  return found;
}

export function checkCounts(status: Status, identity: Uint8Array, stampedAt = Infinity): void {
  for (const { generation, time } of standingOf(status, identity)) {
    if (time > stampedAt) continue;
    if (generation === 0) throw new Error("the id is revoked");
    if (generation > nameOf(identity).generation) throw new Error("the generation has ended");
  }
}
