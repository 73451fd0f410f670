import { type Bytes, flagOf, isBytes, optionsOf } from "./arguments.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import {
  canonicalIdentity,
  type Identity,
  identityFrom,
  type IdentityInput,
  withAttributes,
} from "./identity/index.js";
import { currentEpoch, type Period, unixNow } from "./identity/time.js";
import { Internals } from "./internals.js";
import { moduleForFile, moduleForSchemes, schemeWithCode } from "./modules.js";
import type { SchemeInfo } from "./schemes.js";
import { fileOf } from "./secret.js";
import { type Followed, type Standing, Status, STATUSES, statusIn } from "./status.js";
import type { Argument } from "./wasm/codec.js";
import type { Instance } from "./wasm/instance.js";
import type { Module } from "./wasm/module.js";

export interface ParamsRecord {
  binary: Uint8Array;
  text: string;
  fingerprint: string;
  encryption: SchemeInfo;
  signature: SchemeInfo;
  period: Period | undefined;
  server: string | undefined;
  followed?: Followed;
  /** The smallest module that has both schemes. */
  module: Module;
}

export const PARAMS = new Internals<ParamsRecord>("PublicParams", "authority.publicParams");

/**
 * All that anyone needs to encrypt to an authority's identities and to verify their signatures.
 *
 * @example
 * params.fingerprint.length; // => 64
 * [params.encryption, params.signature]; // => ["bf-bls12381", "vbnn-ristretto255"]
 * [params.period, params.server, params.status]; // => [undefined, undefined, undefined]
 */
export class PublicParams {
  /** Identifies the authority, in 64 hexadecimal digits. Compare it with a fingerprint that you trust. */
  readonly fingerprint: string;
  /** The name of the authority's encryption scheme. */
  readonly encryption: string;
  /** The name of the authority's signature scheme. */
  readonly signature: string;
  /** If the authority has a period, each identity must have an epoch of this length. */
  readonly period: Period | undefined;
  /** The URL of the authority's key server, if the authority or a trust list names one. */
  readonly server: string | undefined;
  /** The status that these parameters follow. */
  readonly status: Status | undefined;

  private constructor(record: ParamsRecord) {
    PARAMS.attach(this, record);
    this.fingerprint = record.fingerprint;
    this.encryption = record.encryption.name;
    this.signature = record.signature.name;
    this.period = record.period;
    this.server = record.server;
    this.status = record.followed?.status;
    Object.freeze(this);
  }

  /**
   * Reads `authority.pub`, in whatever text encoding it was saved.
   *
   * @example
   * const published = await PublicParams.parse(params.serialize());
   * published.fingerprint; // => params.fingerprint
   */
  static async parse(file: Bytes): Promise<PublicParams> {
    const bytes = fileOf(file);
    const module = await moduleForFile(bytes);
    return paramsFrom(paramsRecord(await module.call(operations.readParams, { file: bytes })));
  }

  /**
   * The text of `authority.pub`.
   *
   * @example
   * params.serialize().includes("BYNAME AUTHORITY PUBLIC KEY"); // => true
   */
  serialize(): string {
    return PARAMS.of(this).text;
  }

  /**
   * These parameters, following a status. They add each id's generation, and refuse a revoked id, a
   * replaced key, and encrypting to a retired authority.
   *
   * The status must be signed by this authority, and not be older than one that is already attached. Once
   * it has expired, this call and each use fail, unless `ignoreExpiry` is set.
   *
   * @example
   * const status = await authority.signStatus({ revoked: [{ id: "lee", since: "2026-03-01" }] });
   * const current = await params.withStatus(status);
   * await encrypt(current, "lee", "hello").catch((error) => error.code); // => "revoked"
   */
  async withStatus(
    status: Status | Uint8Array | ArrayBuffer,
    options?: { ignoreExpiry?: boolean | undefined },
  ): Promise<PublicParams> {
    const own = PARAMS.of(this);
    const { ignoreExpiry = false } = optionsOf(options, { ignoreExpiry: flagOf });
    const parsed = isBytes(status) ? await Status.parse(status) : status;
    STATUSES.of(parsed, "the status");
    const record = { ...own, followed: { status: parsed, ignoreExpiry } };
    await own.module.call(operations.checkStatus, (instance) => ({
      params: inUse(record, instance),
      earlier: inUse(own, instance).status,
    }));
    return paramsFrom(record);
  }

  /**
   * What the status says of an identity's `id`. Without a status, no id is listed.
   *
   * @example
   * const reissued = [{ id: "lee", generation: 1, since: "2026-03-01" }];
   * const current = await params.withStatus(await authority.signStatus({ reissued }));
   * current.standing("lee"); // => { generation: 1, ownedSince: 0, reissuedAt: "2026-03-01T00:00:00Z" }
   */
  standing(identity: IdentityInput): Standing {
    return standingOf(PARAMS.of(this), canonicalIdentity(identity));
  }

  /**
   * The identity that encrypting or extracting would use now. The current epoch and generation are added
   * if they are needed.
   *
   * @example
   * const { publicParams } = await Authority.generate({ period: "year" });
   * publicParams.resolve("lee").epoch; // => String(new Date().getUTCFullYear())
   */
  resolve(identity: IdentityInput): Identity {
    return identityFrom(resolve(PARAMS.of(this), canonicalIdentity(identity)));
  }

  /**
   * An `age1byname1…` string for age, rage and sops. The current epoch is added each time it is used. With
   * a status, the string holds the current generation.
   * age 1.1 takes a post-quantum string only if it was made with `allowMixing`, because it would
   * accept a classical recipient beside it.
   *
   * @example
   * const recipient = await params.recipient("kim@example.org");
   * const file = await encrypt(null, recipient, "hello");
   * new TextDecoder().decode(await decrypt(key, file)); // => "hello"
   */
  async recipient(
    identity: IdentityInput,
    options?: { hidden?: boolean | undefined; allowMixing?: boolean | undefined },
  ): Promise<string> {
    const { hidden = false, allowMixing = false } = optionsOf(options, {
      hidden: flagOf,
      allowMixing: flagOf,
    });
    const record = PARAMS.of(this);
    const canonical = withGeneration(record, canonicalIdentity(identity));
    return record.module.call(operations.writeRecipient, (instance) => ({
      params: inUse(record, instance),
      identity: canonical,
      hidden,
      allowMixing,
    }));
  }

  /**
   * @example
   * params.toString(); // => `PublicParams(${params.fingerprint})`
   */
  toString(): string {
    return `PublicParams(${this.fingerprint})`;
  }
}

const warned = new Set<string>();

export function warnOfWeakSchemes({ encryption, signature }: ParamsRecord): void {
  for (const { name, weak } of [encryption, signature]) {
    if (!weak || warned.has(name)) continue;
    warned.add(name);
    console.warn(`byname: ${name} is too weak to protect real data`);
  }
}

export function paramsFrom(record: ParamsRecord): PublicParams {
  warnOfWeakSchemes(record);
  return PARAMS.construct(PublicParams, record);
}

export function paramsRecord(loaded: operations.Params): ParamsRecord {
  const encryption = schemeWithCode("encryption", loaded.encryptionCode);
  const signature = schemeWithCode("signature", loaded.signatureCode);
  if (!encryption || !signature) throw new Error("the build lists every scheme of every module");
  return {
    binary: loaded.binary,
    text: loaded.text,
    fingerprint: loaded.fingerprint,
    encryption: encryption.info,
    signature: signature.info,
    period: loaded.period as Period | undefined,
    server: loaded.server,
    module: moduleForSchemes([encryption, signature]),
  };
}

/** What an operation of `instance` takes. Make it anew for each call, since it holds the time. */
export function inUse(
  { binary, followed }: ParamsRecord,
  instance: Instance,
): Argument<typeof operations.ParamsInUse> {
  return { binary, status: followed && statusIn(instance, binary, followed), now: unixNow() };
}

/** The option `params` of a call that already has an authority: its `own`, or those with a status. */
export function chosenParams(own: ParamsRecord, given: unknown): ParamsRecord {
  const chosen = given === undefined ? own : PARAMS.of(given, "params");
  if (chosen.fingerprint === own.fingerprint) return chosen;
  const message = `the authority ${own.fingerprint} is needed, but params is of ${chosen.fingerprint}`;
  throw new BynameError("wrong-authority", message);
}

/** `withStatus` has loaded the module, so this need not wait. */
function standingOf(record: ParamsRecord, canonical: string): Standing {
  if (!record.followed) return { generation: 0, ownedSince: 0 };
  const { instance } = record.module;
  const values = { params: inUse(record, instance), name: canonical };
  const { reissuedAt, revokedAt, ...generations } = instance.call(operations.lookUp, values);
  return { ...generations, ...(reissuedAt && { reissuedAt }), ...(revokedAt && { revokedAt }) };
}

/** Adds the id's current generation, unless the identity names one. */
export function withGeneration(record: ParamsRecord, canonical: string): string {
  const { generation } = standingOf(record, canonical);
  if (generation === 0 || identityFrom(canonical).$generation) return canonical;
  return withAttributes(canonical, { $generation: generation });
}

export function resolve(record: ParamsRecord, canonical: string): string {
  return withGeneration(record, withEpoch(record, canonical));
}

function withEpoch({ period }: ParamsRecord, canonical: string): string {
  if (period === undefined) return canonical;
  const [{ epoch }, current] = [identityFrom(canonical), currentEpoch(period)];
  if (epoch === undefined) return withAttributes(canonical, { epoch: current });
  if (epoch.length === current.length) return canonical;
  const message = `the epoch ${epoch} is not a ${period}; this authority needs an epoch such as ${current}`;
  throw new BynameError("wrong-period", message);
}
