import { type Bytes, listOf, wrongType } from "./arguments.js";
import { BynameError } from "./error.js";
import { type Identity, identityFrom } from "./identity/index.js";
import { Internals } from "./internals.js";
import { type ParamsRecord, paramsFrom, type PublicParams, readParams } from "./params.js";
import { newSecretNumber, type ParseOptions, Secret, withSecretFile } from "./secret.js";
import { SecretHolder } from "./secret-holder.js";
import { printable } from "./text.js";
import { call } from "./wasm/engine.js";
import type { Field, Fields } from "./wasm/message.js";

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
  /** The whole file, kept for the X25519 keys in it. */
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
  /** The authority that issued it. */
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
   * Reads and verifies a key file that holds one key. For several, use a {@link Keyring}.
   *
   * @example
   * const restored = await IdentityKey.parse(key.serialize());
   * restored.identity; // => { id: "kim@example.org" }
   */
  static async parse(file: Bytes, options?: ParseOptions): Promise<IdentityKey> {
    const keyring = await Keyring.parse(file, options);
    KEYRINGS.of(keyring).file?.dispose();
    const [key, ...others] = keyring.identityKeys;
    if (key && others.length === 0) return key;
    keyring.dispose();
    const count = String(keyring.identityKeys.length);
    throw new BynameError(
      "wrong-object",
      `the file holds ${count} identity keys; use Keyring.parse`,
    );
  }

  /**
   * The text of a key file. A string cannot be wiped.
   *
   * @example
   * key.serialize().includes("AGE-PLUGIN-BYNAME-1"); // => true
   */
  serialize(): string {
    return KEYS.of(this).secret.serialize();
  }

  /**
   * The same under a passphrase. It takes about a second, and 256 MiB.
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
   * Shows no secret.
   *
   * @example
   * key.toString(); // => 'IdentityKey({"id":"kim@example.org"})'
   */
  override toString(): string {
    return `IdentityKey(${printable(KEYS.of(this).identity)})`;
  }
}

/**
 * All the keys of a key file: those of identities, and age's X25519 keys.
 *
 * @example
 * using keyring = await Keyring.parse(key.serialize());
 * [keyring.identityKeys.length, keyring.x25519KeyCount]; // => [1, 0]
 */
export class Keyring extends SecretHolder {
  readonly identityKeys: readonly IdentityKey[];
  readonly x25519KeyCount: number;

  private constructor(record: KeyringRecord) {
    super();
    KEYRINGS.attach(this, record);
    this.identityKeys = Object.freeze(record.keys.map(keyFrom));
    this.x25519KeyCount = record.x25519KeyCount;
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
    return withSecretFile(file, options, async (bytes) => {
      const read = (reply: Fields): KeyringRecord => {
        const x25519KeyCount = reply.number();
        const kept = x25519KeyCount > 0 ? new Secret(newSecretNumber(), bytes.slice()) : undefined;
        return { x25519KeyCount, file: kept, keys: reply.each(readKey) };
      };
      return KEYRINGS.construct(Keyring, await call(() => ["read-keys", bytes], read));
    });
  }

  /**
   * Also disposes of its {@link identityKeys}.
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
   * Shows no secret.
   *
   * @example
   * const keyring = await Keyring.parse(key.serialize() + (await authority.extract("lee")).serialize());
   * keyring.toString(); // => "Keyring(2 keys)"
   */
  override toString(): string {
    return `Keyring(${String(this.identityKeys.length + this.x25519KeyCount)} keys)`;
  }
}

/** What to decrypt with. */
export type Keys = IdentityKey | Keyring | readonly (IdentityKey | Keyring)[];

export function keyFrom(record: KeyRecord): IdentityKey {
  return KEYS.construct(IdentityKey, record);
}

export function readKey(reply: Fields): KeyRecord {
  const [params, identity, use] = [readParams(reply), reply.text(), reply.text() as KeyUse];
  return {
    params,
    identity,
    use,
    secret: new Secret(newSecretNumber(), reply.bytes(), reply.bytes()),
  };
}

/** Checks the keys now, and gives the end of a request when it is made. */
export function keysOf(keys: unknown): () => Field[] {
  const secrets = listOf(keys).flatMap((value): [isIdentityKey: boolean, secret: Secret][] => {
    const [key, keyring] = [KEYS.find(value), KEYRINGS.find(value)];
    if (key) return [[true, key.secret]];
    if (!keyring)
      throw wrongType("a key", "an IdentityKey or a Keyring, such as parse gives", value);
    const listed = keyring.keys.map(({ secret }): [boolean, Secret] => [true, secret]);
    return keyring.file ? [...listed, [false, keyring.file]] : listed;
  });
  return () => secrets.flatMap(([isIdentityKey, secret]) => [isIdentityKey, ...secret.fields]);
}

/** The fingerprints of those who issued the decryption keys among `keys`. */
export function authoritiesOf(keys: unknown): Set<string> {
  const records = listOf(keys).flatMap((it) => KEYS.find(it) ?? KEYRINGS.find(it)?.keys ?? []);
  return new Set(
    records.filter(({ use }) => use !== "sign").map(({ params }) => params.fingerprint),
  );
}
