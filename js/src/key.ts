import { type Bytes, listOf, wrongType } from "./arguments.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import { type Identity, identityFrom } from "./identity/index.js";
import { Internals } from "./internals.js";
import { largestOf, moduleForFile, POST_QUANTUM } from "./modules.js";
import { type ParamsRecord, paramsFrom, paramsRecord, type PublicParams } from "./params.js";
import { newSecretNumber, type ParseOptions, Secret, withSecretFile } from "./secret.js";
import { SecretHolder } from "./secret-holder.js";
import { printable } from "./text.js";
import type { Module } from "./wasm/module.js";

/** What a key can do. */
export type KeyUse = "decrypt" | "sign" | "both";

interface KeyRecord {
  params: ParamsRecord;
  identity: string;
  use: KeyUse;
  secret: Secret;
}

interface KeyringRecord {
  keys: KeyRecord[];
  x25519KeyCount: number;
  postQuantumKeyCount: number;
  /** The whole file, kept for age's own keys in it. */
  file: Secret | undefined;
}

export const KEYS = new Internals<KeyRecord>("IdentityKey", "authority.extract");
const KEYRINGS = new Internals<KeyringRecord>("Keyring");

/**
 * The key of one identity under one authority: it decrypts, signs, or does both.
 *
 * @example
 * key.identity; // => { id: "kim@example.org" }
 * key.use; // => "both"
 * key.publicParams.fingerprint; // => params.fingerprint
 */
export class IdentityKey extends SecretHolder {
  readonly identity: Identity;
  readonly use: KeyUse;
  /** The authority that issued the key. */
  readonly publicParams: PublicParams;

  private constructor(record: KeyRecord) {
    super();
    KEYS.attach(this, record);
    this.identity = identityFrom(record.identity);
    this.use = record.use;
    this.publicParams = paramsFrom(record.params);
    Object.freeze(this);
  }

  /**
   * Reads and verifies a key file that holds one key, and passes over its earlier generations. For several
   * keys, or to open the files from before a reissue, use a {@link Keyring}.
   *
   * @example
   * const restored = await IdentityKey.parse(key.serialize());
   * restored.identity; // => { id: "kim@example.org" }
   */
  static async parse(file: Bytes, options?: ParseOptions): Promise<IdentityKey> {
    const keyring = await Keyring.parse(file, options);
    const { file: whole } = KEYRINGS.of(keyring);
    const newest = keyring.identityKeys.filter(
      (it, _, all) => !all.some((by) => supersedes(by, it)),
    );
    const key = newest.length === 1 ? newest[0] : undefined;
    whole?.dispose();
    for (const other of keyring.identityKeys) if (other !== key) other.dispose();
    if (key) return key;
    const count = String(keyring.identityKeys.length);
    throw new BynameError(
      "wrong-object",
      `the file holds ${count} identity keys; use Keyring.parse`,
    );
  }

  /**
   * The text of a key file. The text is secret, and JavaScript cannot wipe a string.
   *
   * @example
   * key.serialize().includes("AGE-PLUGIN-BYNAME-1"); // => true
   */
  serialize(): string {
    return KEYS.of(this).secret.serialize();
  }

  /**
   * The text of a key file, encrypted with a passphrase. This takes about a second and 256 MiB.
   *
   * @example
   * const text = await key.protect("a long passphrase");
   * await IdentityKey.parse(text).catch((error) => error.code); // => "passphrase-required"
   */
  async protect(passphrase: string): Promise<string> {
    return KEYS.of(this).secret.protect(passphrase);
  }

  /**
   * Wipes the key.
   *
   * @example
   * key.dispose();
   * await sign(key, "report").catch((error) => error.code); // => "disposed"
   */
  dispose(): void {
    KEYS.of(this).secret.dispose();
  }

  /**
   * A short description, which holds no secret.
   *
   * @example
   * key.toString(); // => 'IdentityKey({"id":"kim@example.org"})'
   */
  override toString(): string {
    return `IdentityKey(${printable(KEYS.of(this).identity)})`;
  }
}

/**
 * All the keys of a key file: those of identities, and age's own, classical or post-quantum.
 *
 * @example
 * using keyring = await Keyring.parse(key.serialize());
 * [keyring.identityKeys.length, keyring.x25519KeyCount, keyring.mlkem768x25519KeyCount]; // => [1, 0, 0]
 */
export class Keyring extends SecretHolder {
  readonly identityKeys: readonly IdentityKey[];
  readonly x25519KeyCount: number;
  readonly mlkem768x25519KeyCount: number;

  private constructor(record: KeyringRecord) {
    super();
    KEYRINGS.attach(this, record);
    this.identityKeys = Object.freeze(record.keys.map(keyFrom));
    this.x25519KeyCount = record.x25519KeyCount;
    this.mlkem768x25519KeyCount = record.postQuantumKeyCount;
    Object.freeze(this);
  }

  /**
   * Reads and verifies a key file, in whatever text encoding it was saved.
   *
   * @example
   * const lee = await authority.extract("lee");
   * const keyring = await Keyring.parse(key.serialize() + lee.serialize());
   * new TextDecoder().decode(await decrypt(keyring, await encrypt(params, "lee", "hi"))); // => "hi"
   */
  static async parse(file: Bytes, options?: ParseOptions): Promise<Keyring> {
    return withSecretFile(file, options, async (bytes, signal) => {
      const module = await moduleForFile(bytes);
      const { keys, ...rest } = await module.call(operations.readKeyFile, {
        file: bytes,
      });
      const records = keys.map(keyRecord);
      try {
        for (const { secret } of records) {
          signal?.throwIfAborted();
          await module.call(operations.verifyKey, { binary: secret.bytes });
        }
      } catch (error) {
        for (const { secret } of records) secret.dispose();
        throw error;
      }
      const hasAgeKeys = rest.x25519KeyCount + rest.postQuantumKeyCount > 0;
      const kept = hasAgeKeys ? new Secret(newSecretNumber(), bytes.slice()) : undefined;
      return KEYRINGS.construct(Keyring, {
        keys: records,
        ...rest,
        file: kept,
      });
    });
  }

  /**
   * Wipes all the keys, including those in {@link identityKeys}.
   *
   * @example
   * const keyring = await Keyring.parse(key.serialize());
   * keyring.dispose();
   * await sign(keyring.identityKeys[0], "report").catch((error) => error.code); // => "disposed"
   */
  dispose(): void {
    KEYRINGS.of(this).file?.dispose();
    for (const key of this.identityKeys) key.dispose();
  }

  /**
   * A short description, which holds no secret.
   *
   * @example
   * const keyring = await Keyring.parse(key.serialize() + (await authority.extract("lee")).serialize());
   * keyring.toString(); // => "Keyring(2 keys)"
   */
  override toString(): string {
    return `Keyring(${String(this.identityKeys.length + this.x25519KeyCount + this.mlkem768x25519KeyCount)} keys)`;
  }
}

/** What to decrypt with. */
export type Keys = IdentityKey | Keyring | readonly (IdentityKey | Keyring)[];

function supersedes(later: IdentityKey, key: IdentityKey): boolean {
  return (
    (later.identity.$generation ?? 0) > (key.identity.$generation ?? 0) &&
    later.identity.id === key.identity.id &&
    later.publicParams.fingerprint === key.publicParams.fingerprint
  );
}

export function keyFrom(record: KeyRecord): IdentityKey {
  return KEYS.construct(IdentityKey, record);
}

export function keyRecord({ params, identity, keyUse, file, binary }: operations.Key): KeyRecord {
  const secret = new Secret(newSecretNumber(), file, binary);
  return { params: paramsRecord(params), identity, use: keyUse as KeyUse, secret };
}

/** The {@link Keys} of a call, checked. */
export interface KeySet {
  keys: KeyRecord[];
  /** The smallest module that can use all of them. */
  module: Module;
  secrets: { identityKeys: Secret[]; ageKeyFiles: Secret[] };
}

export function keySetOf(given: unknown): KeySet {
  const keyrings = listOf(given).map((value) => {
    const key = KEYS.find(value);
    const keyring = key
      ? { keys: [key], file: undefined, postQuantumKeyCount: 0 }
      : KEYRINGS.find(value);
    if (keyring) return keyring;
    throw wrongType("a key", "the result of IdentityKey.parse or Keyring.parse", value);
  });
  const keys = keyrings.flatMap((keyring) => keyring.keys);
  return {
    keys,
    module: largestOf([
      ...keys.map(({ params }) => params.module),
      keyrings.some((it) => it.postQuantumKeyCount > 0) ? POST_QUANTUM : undefined,
    ]),
    secrets: {
      identityKeys: keys.map(({ secret }) => secret),
      ageKeyFiles: keyrings.flatMap(({ file }) => file ?? []),
    },
  };
}
