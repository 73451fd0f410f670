import {
  anyOf,
  type Bytes,
  functionOf,
  isBytes,
  listOf,
  oneOf,
  optionsOf,
  wrongType,
} from "../arguments.js";
import { BynameError } from "../error.js";
import * as operations from "../generated/operations/main.js";
import { peekHeader } from "../header.js";
import { canonicalIdentity, type IdentityInput } from "../identity/index.js";
import { type IdentityKey, keyFrom, keyRecord, KEYS, type KeyUse } from "../key.js";
import { largestOf } from "../modules.js";
import { PARAMS, type PublicParams } from "../params.js";
import { STREAM_OPTIONS, withInput } from "../stream/input.js";
import { isBlob } from "../stream/source.js";
import type { Argument } from "../wasm/codec.js";
import { drive, type OnServerError, warn } from "./driver.js";
import { clientFor, urlOf } from "./server.js";
import { storageWith, transportKeyStorage, type TransportKeyStorage } from "./storage.js";

/**
 * An ID token, an invitation, a session from `requestMailCode`, or a key to renew. Give both of a login's
 * tokens if you have them: some providers tell the address only to whoever shows the access token.
 */
export type Credential = string | { idToken: string; accessToken: string } | IdentityKey;

export interface FetchKeyOptions {
  /**
   * The key server, or one for each share of a split authority. Never take it from a file's sender. The
   * default is the server that `params` names.
   */
  servers?: string | URL | readonly (string | URL)[] | undefined;
  /**
   * The authority that you trust. The key is checked against it. With `file`, give the current authority
   * and then earlier ones, and the file chooses.
   */
  params: PublicParams | readonly PublicParams[];
  /** An encrypted file. The key that it needs is fetched. */
  file?: Bytes | Blob | undefined;
  /**
   * Whose key to fetch. By default the credential decides. With `file`, this chooses among several
   * recipients, names a hidden one, or says whose key to recover.
   */
  identity?: IdentityInput | undefined;
  /** The default is "decrypt" for a token, and otherwise all that the credential grants. */
  use?: KeyUse | undefined;
  /**
   * What to show a server. A function is called for each server in turn, before anything is sent. Each
   * server needs a token with its own audience. Do not learn the audience from that server.
   */
  credential: Credential | ((server: string) => Credential | Promise<Credential>);
  /** Called for each server of a split authority that fails or lies. The default is `console.warn`. */
  onServerError?: OnServerError | undefined;
  /** Called if the invitation gets this device further keys, until this time. */
  onEnrolled?: ((until: Date) => void) | undefined;
  /** Where transport keys wait for `finishFetch`. The default is IndexedDB, or files in Node. */
  storage?: TransportKeyStorage | undefined;
  signal?: AbortSignal | undefined;
}

type KeyServer = Argument<typeof operations.KeyServer>;

/** What removes the transport keys that each key was fetched with. */
const finishers = new WeakMap<IdentityKey, () => Promise<unknown>>();

/**
 * Gets a key from a key server, or combines it from the servers of a split authority.
 *
 * A call that spends an invitation or a one-time key can be repeated on this device for 24 hours, until
 * you call `finishFetch`.
 *
 * @example
 * const key = await fetchKey({ servers: "https://keys.example.org", params, credential: invitation });
 * key.identity; // => { id: "kim@example.org" }
 */
export async function fetchKey(options: FetchKeyOptions): Promise<IdentityKey> {
  const [key] = await fetchFrom(options, false);
  return key;
}

/**
 * Like `fetchKey`, but also gets the decryption keys from before the id was reissued. The newest key comes
 * first. It is one request, so one invitation is enough.
 *
 * @example
 * const keys = await fetchKeys({ servers: "https://keys.example.org", params, credential: invitation });
 * keys.map(({ identity }) => identity.generation); // => [0]
 */
export function fetchKeys(options: FetchKeyOptions): Promise<[IdentityKey, ...IdentityKey[]]> {
  return fetchFrom(options, true);
}

async function fetchFrom(options: FetchKeyOptions, allGenerations: boolean) {
  const given = optionsOf(options, {
    servers: (value) => listOf(value).map(urlOf),
    params: (value) => listOf(value).map((each) => PARAMS.of(each, "params")),
    file: (value, name) => {
      if (isBytes(value) || isBlob(value)) return value;
      throw wrongType(name, "a string, a Uint8Array or a Blob", value);
    },
    identity: (value) => canonicalIdentity(value as IdentityInput),
    use: oneOf("decrypt", "sign", "both"),
    credential: anyOf,
    onServerError: functionOf,
    onEnrolled: functionOf,
    storage: storageWith<TransportKeyStorage>("loadOrSave", "remove"),
    signal: STREAM_OPTIONS.signal,
  });
  const { params = [], file, identity, credential, signal } = given;
  const urls = given.servers ?? listOf(params[0]?.server ?? []).map(urlOf);
  if (params.length === 0) throw wrongType("params", "a PublicParams", options.params);
  const fileStart = file === undefined ? undefined : await startOf(file);

  const [{ storage = transportKeyStorage }, names] = [given, new Set<string>()];
  const loadOrSave = (name: string, secret: Uint8Array) => {
    names.add(name);
    return storage.loadOrSave(name, secret);
  };
  let enrolledUntil: Date | undefined;
  const keep = (name: string, until: Date) => {
    enrolledUntil = until;
    return storage.keep?.(name, until);
  };
  const onServerError: OnServerError =
    given.onServerError ??
    ((_, error) => {
      warn(error);
    });

  const keyModule = largestOf(params.map((each) => each.module));
  const binaries = await clientFor(keyModule).withOwnInstance(async (instance) => {
    const servers: KeyServer[] = [];
    for (const url of urls.map((url) => instance.call(operations.checkServerUrl, { url }))) {
      signal?.throwIfAborted();
      const get = credential as (server: string) => unknown;
      servers.push(keyServer(url, typeof get === "function" ? await get(url) : credential));
    }
    const authorities = params.map((each) => each.binary);
    const request = {
      servers,
      authorities,
      identity,
      keyUse: given.use,
      fileStart,
      allGenerations,
    };
    const handle = instance.call(operations.startFetchingKeys, request);
    return drive(handle, { storage: { loadOrSave, keep }, onServerError, onWarning: warn, signal });
  });
  try {
    const keys: IdentityKey[] = [];
    for (const binary of binaries)
      keys.push(keyFrom(keyRecord(await keyModule.call(operations.readKey, { binary }))));
    if (enrolledUntil) names.clear();
    const finish = () => Promise.all([...names].map((name) => storage.remove(name)));
    for (const key of keys) finishers.set(key, finish);
    if (enrolledUntil) (given.onEnrolled as FetchKeyOptions["onEnrolled"])?.(enrolledUntil);
    return keys as [IdentityKey, ...IdentityKey[]];
  } finally {
    for (const binary of binaries) binary.fill(0);
  }
}

/**
 * Says that a key from `fetchKey` or `fetchKeys`, or the file that it opened, is safely stored. From then on, nobody can
 * repeat the call that spent an invitation or a one-time key on it. An enrolment goes on.
 *
 * @example
 * const request = { servers: "https://keys.example.org", params, credential: invitation };
 * await finishFetch(await fetchKey(request));
 * await fetchKey(request).catch((error) => error.code); // => "spent"
 */
export async function finishFetch(key: IdentityKey): Promise<void> {
  const finish = finishers.get(key);
  if (!finish)
    throw new BynameError("invalid-argument", "finishFetch takes a key that fetchKey gave");
  await finish();
}

export function keyServer(url: string, credential: unknown): KeyServer {
  const server = { url, credential: "", accessToken: undefined, keyToRenew: undefined };
  if (typeof credential === "string") return { ...server, credential };
  const { idToken, accessToken } = Object(credential) as Record<string, unknown>;
  if (typeof idToken === "string" && typeof accessToken === "string")
    return { ...server, credential: idToken, accessToken };
  const key = KEYS.find(credential);
  const expected = "a token, { idToken, accessToken }, an invitation or an IdentityKey";
  if (!key) throw wrongType("a credential", expected, credential);
  return { ...server, keyToRenew: key.secret.bytes };
}

/** Enough of a file to hold its header. */
function startOf(file: Bytes | Blob): Promise<Uint8Array | undefined> {
  return withInput(file, "file", async (input) => {
    await peekHeader(input);
    input.cancel();
    return input.next();
  });
}
