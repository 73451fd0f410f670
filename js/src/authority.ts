import { anyOf, type Bytes, flagOf, nameOf, oneOf, optionsOf } from "./arguments.js";
import { BynameError } from "./error.js";
import { checkedUrl, urlOf } from "./fetch/server.js";
import * as operations from "./generated/operations/main.js";
import { canonicalIdentity, type IdentityInput } from "./identity/index.js";
import { type Period, unixNow } from "./identity/time.js";
import { Internals } from "./internals.js";
import { type IdentityKey, keyFrom, keyRecord, type KeyUse } from "./key.js";
import { largestOf, moduleForFile, moduleForName, POST_QUANTUM } from "./modules.js";
import {
  chosenParams,
  inUse,
  paramsFrom,
  type ParamsRecord,
  paramsRecord,
  type PublicParams,
  resolve,
} from "./params.js";
import { newSecretNumber, type ParseOptions, Secret, withSecretFile } from "./secret.js";
import { SecretHolder } from "./secret-holder.js";
import { Status } from "./status.js";
import { type StatusContents, statusContentsOf } from "./status-contents.js";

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
  /** The key server to name in the public parameters and in each key, for statuses and stamps. */
  server?: string | URL | undefined;
}

export interface ExtractOptions {
  use?: KeyUse | undefined;
  ignoreTimeLock?: boolean | undefined;
  /** This authority's parameters with a status. The generation is added, and a revoked key is refused. */
  params?: PublicParams | undefined;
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
      server: url,
    } = optionsOf(options, {
      encryption: nameOf,
      signature: nameOf,
      period: oneOf("year", "month", "day"),
      allowWeak: flagOf,
      server: urlOf,
    });
    const server = url && (await checkedUrl(url));
    const module = largestOf([
      moduleForName("encryption", encryption),
      moduleForName("signature", signature),
    ]);
    const values = { number: newSecretNumber(), encryption, signature, period, allowWeak, server };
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
  async extract(identity: IdentityInput, options?: ExtractOptions): Promise<IdentityKey> {
    const { params: own, secret } = AUTHORITIES.of(this);
    const {
      use,
      ignoreTimeLock,
      params: given,
    } = optionsOf(options, {
      use: oneOf("decrypt", "sign", "both"),
      ignoreTimeLock: flagOf,
      params: anyOf,
    });
    const params = chosenParams(own, given);
    const canonical = resolve(params, canonicalIdentity(identity));
    const now = ignoreTimeLock ? undefined : unixNow();
    const values = { authority: secret, identity: canonical, keyUse: use, now };
    const extracting = params.module.call(operations.extract, (instance) => ({
      ...values,
      params: inUse(params, instance),
    }));
    return keyFrom(keyRecord(await extracting.catch(explainTimeLock)));
  }

  /**
   * Signs a status, for an authority that has no key server. An authority remembers nothing, so you must
   * keep the lists.
   *
   * @example
   * const reissued = [{ id: "kim@example.org", generation: 1, since: new Date() }];
   * const current = await params.withStatus(await authority.signStatus({ reissued, expires: "30d" }));
   * (await authority.extract("kim@example.org", { params: current })).identity.generation; // => 1
   */
  async signStatus(contents?: StatusContents): Promise<Status> {
    const { params, secret } = AUTHORITIES.of(this);
    const values = { authority: secret, ...statusContentsOf(contents) };
    const module = largestOf([POST_QUANTUM, params.module]);
    return Status.parse(await module.call(operations.signStatus, values));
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
