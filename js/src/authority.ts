import { type Bytes, flagOf, nameOf, oneOf, optionsOf } from "./arguments.js";
import { canonicalIdentity, type IdentityInput } from "./identity/index.js";
import type { Period } from "./identity/time.js";
import { Internals } from "./internals.js";
import { type IdentityKey, keyFrom, type KeyUse, readKey } from "./key.js";
import { type ParamsRecord, paramsFrom, type PublicParams, readParams, resolve } from "./params.js";
import { newSecretNumber, type ParseOptions, Secret, withSecretFile } from "./secret.js";
import { SecretHolder } from "./secret-holder.js";
import { call } from "./wasm/engine.js";
import type { Field, Fields } from "./wasm/message.js";

/** The choices that are fixed for an authority's life. */
export interface SetupOptions {
  /** The name of one of the `schemes()`. The default is `bf-bls12381`. */
  encryption?: string | undefined;
  /** The name of one of the `schemes()`. The default is `vbnn-ristretto255`. */
  signature?: string | undefined;
  /** Gives every identity an epoch of this length, so that keys run out. */
  period?: Period | undefined;
  /** Whether a scheme that is marked as weak may be chosen. */
  allowWeak?: boolean | undefined;
}

interface AuthorityRecord {
  params: ParamsRecord;
  secret: Secret;
}

const AUTHORITIES = new Internals<AuthorityRecord>("Authority", "Authority.generate");

/**
 * Issues identities their keys, and so can read and forge everything of theirs.
 *
 * @example
 * using acme = await Authority.generate();
 * const key = await acme.extract("kim@example.org");
 * key.publicParams.fingerprint === acme.publicParams.fingerprint; // => true
 */
export class Authority extends SecretHolder {
  /** What the authority publishes. It outlives {@link dispose}. */
  readonly publicParams: PublicParams;

  private constructor(record: AuthorityRecord) {
    super();
    AUTHORITIES.attach(this, record);
    this.publicParams = paramsFrom(record.params);
    Object.freeze(this);
  }

  /**
   * Makes a new authority.
   *
   * @example
   * const monthly = await Authority.generate({ encryption: "hybrid", period: "month" });
   * monthly.publicParams.encryption; // => "hybrid"
   */
  static async generate(options?: SetupOptions): Promise<Authority> {
    const { allowWeak, encryption, signature, period } = optionsOf(options, {
      encryption: nameOf,
      signature: nameOf,
      period: oneOf("year", "month", "day"),
      allowWeak: flagOf,
    });
    return load("setup", [allowWeak, encryption, signature, period]);
  }

  /**
   * Reads `authority.key`, in whatever text encoding it was saved.
   *
   * @example
   * const restored = await Authority.parse(authority.serialize());
   * restored.publicParams.fingerprint; // => params.fingerprint
   */
  static async parse(file: Bytes, options?: ParseOptions): Promise<Authority> {
    return withSecretFile(file, options, (bytes) => load("read-authority", [bytes]));
  }

  /**
   * Issues an identity's key, which is the same each time. Under an authority with a period, an
   * identity without an epoch gains the current one.
   *
   * It is for the caller to decide who gets the key, and to honour `after`, `until` and `once`.
   *
   * @example
   * const key = await authority.extract("Lee <Lee@Example.org>", { use: "sign" });
   * key.identity; // => { id: "lee@example.org" }
   */
  async extract(
    identity: IdentityInput,
    options?: { use?: KeyUse | undefined },
  ): Promise<IdentityKey> {
    const { params, secret } = AUTHORITIES.of(this);
    const { use = "both" } = optionsOf(options, { use: oneOf("decrypt", "sign", "both") });
    const canonical = resolve(params, canonicalIdentity(identity));
    return keyFrom(await call(() => ["extract", ...secret.fields, canonical, use], readKey));
  }

  /**
   * The text of `authority.key`. A string cannot be wiped.
   *
   * @example
   * authority.serialize().includes("BYNAME AUTHORITY SECRET KEY"); // => true
   */
  serialize(): string {
    return AUTHORITIES.of(this).secret.serialize();
  }

  /**
   * The same under a passphrase. It takes about a second, and 256 MiB.
   *
   * @example
   * const text = await authority.protect("a long passphrase");
   * await Authority.parse(text).catch((error) => error.code); // => "passphrase-required"
   */
  async protect(passphrase: string): Promise<string> {
    return AUTHORITIES.of(this).secret.protect(passphrase);
  }

  /**
   * Wipes the master secret. Keys that it has issued still work.
   *
   * @example
   * authority.dispose();
   * await authority.extract("lee").catch((error) => error.code); // => "disposed"
   */
  dispose(): void {
    AUTHORITIES.of(this).secret.dispose();
  }

  /**
   * Shows no secret.
   *
   * @example
   * authority.toString(); // => `Authority(${params.fingerprint})`
   */
  override toString(): string {
    return `Authority(${this.publicParams.fingerprint})`;
  }
}

async function load(operation: string, fields: Field[]): Promise<Authority> {
  const number = newSecretNumber();
  const read = (reply: Fields): AuthorityRecord => ({
    params: readParams(reply),
    secret: new Secret(number, reply.bytes()),
  });
  return AUTHORITIES.construct(Authority, await call(() => [operation, number, ...fields], read));
}
