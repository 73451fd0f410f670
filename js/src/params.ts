import { type Bytes, flagOf, optionsOf } from "./arguments.js";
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
import type { Module } from "./wasm/module.js";

export interface ParamsRecord {
  binary: Uint8Array;
  text: string;
  fingerprint: string;
  encryption: SchemeInfo;
  signature: SchemeInfo;
  period: Period | undefined;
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
 * params.period; // => undefined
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

  private constructor(record: ParamsRecord) {
    PARAMS.attach(this, record);
    this.fingerprint = record.fingerprint;
    this.encryption = record.encryption.name;
    this.signature = record.signature.name;
    this.period = record.period;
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
   * The identity that encrypting or extracting would use now. The current epoch is added if one is needed.
   *
   * @example
   * const { publicParams } = await Authority.generate({ period: "year" });
   * publicParams.resolve("lee").epoch; // => String(new Date().getUTCFullYear())
   */
  resolve(identity: IdentityInput): Identity {
    return identityFrom(resolve(PARAMS.of(this), canonicalIdentity(identity)));
  }

  /**
   * An `age1byname1…` string for age, rage and sops. The current epoch is added each time it is used.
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
    const { module, binary } = PARAMS.of(this);
    const values = {
      params: binary,
      identity: canonicalIdentity(identity),
      hidden,
      allowMixing,
      now: unixNow(),
    };
    return module.call(operations.writeRecipient, values);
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
    module: moduleForSchemes([encryption, signature]),
  };
}

export function resolve({ period }: ParamsRecord, canonical: string): string {
  if (period === undefined) return canonical;
  const [{ epoch }, current] = [identityFrom(canonical), currentEpoch(period)];
  if (epoch === undefined) return withAttributes(canonical, { epoch: current });
  if (epoch.length === current.length) return canonical;
  const message = `the epoch ${epoch} is not a ${period}; this authority needs an epoch such as ${current}`;
  throw new BynameError("wrong-period", message);
}
