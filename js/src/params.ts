import { type Bytes, flagOf, optionsOf } from "./arguments.js";
import { BynameError } from "./error.js";
import {
  canonicalIdentity,
  type Identity,
  identityFrom,
  type IdentityInput,
  withAttributes,
} from "./identity/index.js";
import { currentEpoch, type Period } from "./identity/time.js";
import { Internals } from "./internals.js";
import { readScheme, type SchemeInfo } from "./schemes.js";
import { fileOf } from "./secret.js";
import { call } from "./wasm/engine.js";
import type { Fields } from "./wasm/message.js";

export interface ParamsRecord {
  binary: Uint8Array;
  text: string;
  fingerprint: string;
  encryption: SchemeInfo;
  signature: SchemeInfo;
  period: Period | undefined;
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
  /** The authority's name, in 64 hexadecimal digits. Compare it with one that you trust. */
  readonly fingerprint: string;
  /** The name of its encryption scheme. */
  readonly encryption: string;
  /** The name of its signature scheme. */
  readonly signature: string;
  /** The length of the epoch that each of its identities must have. */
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
    return paramsFrom(await call(() => ["read-params", bytes], readParams));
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
   * The identity that encrypting or extracting would use now: with the epoch, if it needs one.
   *
   * @example
   * const { publicParams } = await Authority.generate({ period: "year" });
   * publicParams.resolve("lee").epoch; // => String(new Date().getUTCFullYear())
   */
  resolve(identity: IdentityInput): Identity {
    return identityFrom(resolve(PARAMS.of(this), canonicalIdentity(identity)));
  }

  /**
   * An `age1byname1…` string for age, rage and sops. It gains its epoch at each use.
   *
   * @example
   * const recipient = await params.recipient("kim@example.org");
   * const file = await encrypt(null, recipient, "hello");
   * new TextDecoder().decode(await decrypt(key, file)); // => "hello"
   */
  async recipient(
    identity: IdentityInput,
    options?: { hidden?: boolean | undefined },
  ): Promise<string> {
    const { hidden = false } = optionsOf(options, { hidden: flagOf });
    const request = [
      "write-recipient",
      PARAMS.of(this).binary,
      canonicalIdentity(identity),
      hidden,
    ];
    return call(
      () => request,
      (reply) => reply.text(),
    );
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

export function readParams(reply: Fields): ParamsRecord {
  return {
    binary: reply.bytes(),
    text: reply.text(),
    fingerprint: reply.text(),
    encryption: readScheme(reply),
    signature: readScheme(reply),
    period: (reply.text() || undefined) as Period | undefined,
  };
}

export function resolve({ period }: ParamsRecord, canonical: string): string {
  if (period === undefined) return canonical;
  const [{ epoch }, current] = [identityFrom(canonical), currentEpoch(period)];
  if (epoch === undefined) return withAttributes(canonical, { epoch: current });
  if (epoch.length === current.length) return canonical;
  const message = `this authority's epochs are each a ${period}, such as ${current}, but ${epoch} is not`;
  throw new BynameError("wrong-period", message);
}
