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
  key: Uint8Array;
  generation: number;
  hasNewOwner: boolean;
  time: number;
}

function entriesOf(entries: Uint8Array): Entry[] {
  return Array.from({ length: entries.length / ENTRY_BYTES }, (_, index) => {
    const entry = entries.subarray(index * ENTRY_BYTES);
    return {
      key: entry.subarray(0, KEY_BYTES),
      generation: Number(bytesToNumberBE(entry.subarray(16, 18))),
      hasNewOwner: entry[18] === 1,
      time: Number(bytesToNumberBE(entry.subarray(19, 24))),
    };
  });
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
  const kept = entriesOf(entries);
  for (const { key, generation } of newest ? entriesOf(newest.entries) : []) {
    const isKept = kept.some((it) => equalBytes(it.key, key) && it.generation >= generation);
    if (generation > 0 && !isKept) throw new Error("a generation has fallen");
  }
  return { fingerprint, issued, serial, isRetired: retired === 1, entries };
}

/** The entries for the id of a canonical identity. */
export function standingOf({ fingerprint, entries }: Status, identity: Uint8Array): Entry[] {
  const key = H("status/id", fingerprint, nameOf(identity).id).subarray(0, KEY_BYTES);
  return entriesOf(entries).filter((entry) => equalBytes(entry.key, key));
}

export function checkCounts(status: Status, identity: Uint8Array, stampedAt = Infinity): void {
  for (const { generation, time } of standingOf(status, identity)) {
    if (time > stampedAt) continue;
    if (generation === 0) throw new Error("the id is revoked");
    if (generation > nameOf(identity).generation) throw new Error("the generation has ended");
  }
}
