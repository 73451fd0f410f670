import { type Bytes, flagOf, nameOf, oneOf, optionsOf } from "./arguments.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import { canonicalIdentity, type IdentityInput } from "./identity/index.js";
import { type Period, unixNow } from "./identity/time.js";
import { Internals } from "./internals.js";
import { type IdentityKey, keyFrom, keyRecord, type KeyUse } from "./key.js";
import { largestOf, moduleForFile, moduleForName } from "./modules.js";
import {
  paramsFrom,
  type ParamsRecord,
  paramsRecord,
  type PublicParams,
  resolve,
} from "./params.js";
import { newSecretNumber, type ParseOptions, Secret, withSecretFile } from "./secret.js";
import { SecretHolder } from "./secret-holder.js";

/** Choices for a new authority. They cannot be changed later. */
export interface SetupOptions {
  /** The name of one of the `schemes()`. The default is `bf-bls12381`. */
  encryption?: string | undefined;
  /** The name of one of the `schemes()`. The default is `vbnn-ristretto255`. */
  signature?: string | undefined;
  /** Gives every identity an epoch of this length, so that keys expire. */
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
 * Issues the keys of identities. An authority can therefore read all their files and forge their signatures.
 *
 * @example
 * using acme = await Authority.generate();
 * const key = await acme.extract("kim@example.org");
 * key.publicParams.fingerprint === acme.publicParams.fingerprint; // => true
 */
export class Authority extends SecretHolder {
  /** What the authority publishes. These parameters still work after {@link dispose}. */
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
    const {
      allowWeak = false,
      encryption,
      signature,
      period,
    } = optionsOf(options, {
      encryption: nameOf,
      signature: nameOf,
      period: oneOf("year", "month", "day"),
      allowWeak: flagOf,
    });
    const module = largestOf([
      moduleForName("encryption", encryption),
      moduleForName("signature", signature),
    ]);
    const values = { number: newSecretNumber(), encryption, signature, period, allowWeak };
    return authorityFrom(values.number, await module.call(operations.generateAuthority, values));
  }

  /**
   * Reads `authority.key`, in whatever text encoding it was saved.
   *
   * @example
   * const restored = await Authority.parse(authority.serialize());
   * restored.publicParams.fingerprint; // => params.fingerprint
   */
  static async parse(file: Bytes, options?: ParseOptions): Promise<Authority> {
    return withSecretFile(file, options, async (bytes) => {
      const [number, module] = [newSecretNumber(), await moduleForFile(bytes)];
      const loaded = await module.call(operations.readAuthority, { number, file: bytes });
      return authorityFrom(number, loaded);
    });
  }

  /**
   * Issues an identity's key, which is the same each time. Under an authority with a period, an
   * identity without an epoch gains the current one.
   *
   * It fails before the identity's `after` and past its `until`, unless `ignoreTimeLock` is set. You
   * must decide who gets the key, and you must enforce `once`.
   *
   * The default `use` is "both". For an identity that has `after` or `once`, and no `until`, it is "decrypt".
   *
   * @example
   * const key = await authority.extract("Lee <Lee@Example.org>", { use: "sign" });
   * key.identity; // => { id: "lee@example.org" }
   */
  async extract(
    identity: IdentityInput,
    options?: { use?: KeyUse | undefined; ignoreTimeLock?: boolean | undefined },
  ): Promise<IdentityKey> {
    const { params, secret } = AUTHORITIES.of(this);
    const { use, ignoreTimeLock } = optionsOf(options, {
      use: oneOf("decrypt", "sign", "both"),
      ignoreTimeLock: flagOf,
    });
    const canonical = resolve(params, canonicalIdentity(identity));
    const now = ignoreTimeLock ? undefined : unixNow();
    const values = { authority: secret, identity: canonical, keyUse: use, now };
    return keyFrom(
      keyRecord(await params.module.call(operations.extract, values).catch(explainTimeLock)),
    );
  }

  /**
   * The text of `authority.key`. The text is secret, and JavaScript cannot wipe a string.
   *
   * @example
   * authority.serialize().includes("BYNAME AUTHORITY SECRET KEY"); // => true
   */
  serialize(): string {
    return AUTHORITIES.of(this).secret.serialize();
  }

  /**
   * The text of `authority.key`, encrypted with a passphrase. This takes about a second and 256 MiB.
   *
   * @example
   * const text = await authority.protect("a long passphrase");
   * await Authority.parse(text).catch((error) => error.code); // => "passphrase-required"
   */
  async protect(passphrase: string): Promise<string> {
    return AUTHORITIES.of(this).secret.protect(passphrase);
  }

  /**
   * Wipes the master secret. Keys that the authority has issued still work.
   *
   * @example
   * authority.dispose();
   * await authority.extract("lee").catch((error) => error.code); // => "disposed"
   */
  dispose(): void {
    AUTHORITIES.of(this).secret.dispose();
  }

  /**
   * A short description, which holds no secret.
   *
   * @example
   * authority.toString(); // => `Authority(${params.fingerprint})`
   */
  override toString(): string {
    return `Authority(${this.publicParams.fingerprint})`;
  }
}

function explainTimeLock(error: unknown): never {
  if (!(error instanceof BynameError && /^(expired|not-yet-valid)$/.test(error.code))) throw error;
  const hint = "to issue the key anyway, pass { ignoreTimeLock: true }";
  throw new BynameError(error.code, `${error.message}; ${hint}`);
}

function authorityFrom(number: number, { params, file }: operations.LoadedAuthority): Authority {
  const record = { params: paramsRecord(params), secret: new Secret(number, file) };
  return AUTHORITIES.construct(Authority, record);
}
