import * as operations from "./generated/operations/main.js";
import { Internals } from "./internals.js";
import { MAIN } from "./modules.js";
import { fileOf } from "./secret.js";
import type { Handle } from "./wasm/handle.js";
import type { Instance } from "./wasm/instance.js";

/** What a status says of itself. The times are in RFC 3339. */
export interface StatusHead {
  /** The fingerprint of the authority. */
  authority: string;
  issuedAt: string;
  expiresAt: string;
  /** Orders the statuses that were signed within one second. */
  serial: number;
  /** Whether another authority has replaced this one. */
  retired: boolean;
  /** How many revocations and reissues are listed. */
  entryCount: number;
}

/** What a status says of one id. The times are in RFC 3339. */
export interface Standing {
  /** The generation to encrypt to. It is 0 for an id that was never reissued. */
  generation: number;
  /** The first generation of the id's present owner. Earlier ones belonged to someone else. */
  ownedSince: number;
  /** The time as of which the generation before the current one has ended. */
  reissuedAt?: string;
  /** The time as of which the id is revoked. */
  revokedAt?: string;
}

type Verified = WeakMap<Instance, Handle<"PublicParams">>;

interface StatusRecord {
  head: StatusHead;
  bytes: Uint8Array;
  /** Where the status is already verified: for use until its expiry, and for use past it. */
  verified: { strict: Verified; lenient: Verified };
}

export const STATUSES = new Internals<StatusRecord>("Status", "authority.signStatus");

/**
 * An authority's signed list of the ids that it has revoked or reissued. Nothing in it is verified until
 * it is given to `params.withStatus`.
 *
 * @example
 * const status = await authority.signStatus({ revoked: [{ id: "lee", since: "2026-03-01" }] });
 * [status.authority, status.entryCount]; // => [params.fingerprint, 1]
 * [status.serial, status.retired]; // => [0, false]
 * Date.parse(status.expiresAt) > Date.parse(status.issuedAt); // => true
 */
export class Status implements StatusHead {
  declare readonly authority: string;
  declare readonly issuedAt: string;
  declare readonly expiresAt: string;
  declare readonly serial: number;
  declare readonly retired: boolean;
  declare readonly entryCount: number;

  private constructor(record: StatusRecord) {
    STATUSES.attach(this, record);
    Object.freeze(Object.assign(this, record.head));
  }

  /**
   * Reads `authority.status`, which is always binary.
   *
   * @example
   * const signed = await authority.signStatus({ retired: true });
   * (await Status.parse(signed.serialize())).retired; // => true
   */
  static async parse(file: Uint8Array | ArrayBuffer): Promise<Status> {
    const bytes = fileOf(file, "the status").slice();
    const head = await MAIN.call(operations.readStatus, { file: bytes });
    const verified = { strict: new WeakMap(), lenient: new WeakMap() };
    return STATUSES.construct(Status, { head, bytes, verified });
  }

  /**
   * The bytes of `authority.status`.
   *
   * @example
   * (await inspect((await authority.signStatus()).serialize())).type; // => "status"
   */
  serialize(): Uint8Array<ArrayBuffer> {
    return STATUSES.of(this).bytes.slice();
  }
}

/** A status that parameters follow. */
export interface Followed {
  status: Status;
  ignoreExpiry: boolean;
}

/** The status inside `instance`. Only its first use there copies and verifies it. */
export function statusIn(
  instance: Instance,
  params: Uint8Array,
  { status, ignoreExpiry }: Followed,
): Handle<"PublicParams"> {
  const { bytes, verified } = STATUSES.of(status);
  const handles = ignoreExpiry ? verified.lenient : verified.strict;
  const handle =
    handles.get(instance) ??
    instance.call(operations.verifyStatus, { params, status: bytes, ignoreExpiry }).asCache();
  handles.set(instance, handle);
  return handle;
}
