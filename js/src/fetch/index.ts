import {
  type Bytes,
  bytesOf,
  isBytes,
  listOf,
  oneOf,
  optionsOf,
  textOf,
  wrongType,
} from "../arguments.js";
import { BynameError } from "../error.js";
import * as operations from "../generated/operations/main.js";
import { peekHeader } from "../header.js";
import { canonicalIdentity, type IdentityInput } from "../identity/index.js";
import { type IdentityKey, keyFrom, keyRecord, KEYS, type KeyUse } from "../key.js";
import { EVERYTHING, largestOf, MAIN } from "../modules.js";
import { PARAMS, type PublicParams } from "../params.js";
import { STREAM_OPTIONS, withInput } from "../stream/input.js";
import { isBlob } from "../stream/source.js";
import type { Argument } from "../wasm/codec.js";
import { Module } from "../wasm/module.js";
import { drive, type OnServerError } from "./driver.js";
import { DEFAULT_STORAGE, type TransportKeyStorage } from "./storage.js";

/** An ID token, an invitation code, or a key to renew. */
export type Credential = string | IdentityKey;

export interface FetchKeyOptions {
  /** The key server, or one for each share of a split authority. Never take it from a file's sender. */
  servers: string | URL | readonly (string | URL)[];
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
  /** Where transport keys wait for `finishFetch`. The default is IndexedDB, or files in Node. */
  storage?: TransportKeyStorage | undefined;
  signal?: AbortSignal | undefined;
}

type KeyServer = Argument<typeof operations.KeyServer>;

/** It has the schemes of the main module. */
const CLIENT = new Module(() => import("../generated/client.js"));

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
  const given = optionsOf(options, {
    servers: (value) => listOf(value).map(normalizedUrl),
    params: (value) => listOf(value).map((each) => PARAMS.of(each, "params")),
    file: (value, name) => {
      if (isBytes(value) || isBlob(value)) return value;
      throw wrongType(name, "a string, a Uint8Array or a Blob", value);
    },
    identity: (value) => canonicalIdentity(value as IdentityInput),
    use: oneOf("decrypt", "sign", "both"),
    credential: (value) => value,
    onServerError: (value, name) => {
      if (typeof value !== "function") throw wrongType(name, "a function", value);
      return value as OnServerError;
    },
    storage: (value, name) => {
      const { loadOrSave, remove } = Object(value) as Record<string, unknown>;
      if ([loadOrSave, remove].every((it) => typeof it === "function"))
        return value as TransportKeyStorage;
      throw wrongType(name, "an object with loadOrSave and remove", value);
    },
    signal: STREAM_OPTIONS.signal,
  });
  const { servers: urls = [], params = [], file, identity, credential, signal } = given;
  if (params.length === 0) throw wrongType("params", "a PublicParams", options.params);
  const fileStart = file === undefined ? undefined : await startOf(file);

  const [{ storage = DEFAULT_STORAGE }, names] = [given, new Set<string>()];
  const loadOrSave = async (name: string, secret: Uint8Array): Promise<Uint8Array> => {
    names.add(name);
    const saved: unknown = await storage.loadOrSave(name, secret);
    if (ArrayBuffer.isView(saved) || saved instanceof ArrayBuffer)
      return bytesOf(saved, "a secret");
    throw wrongType("the result of storage.loadOrSave", "a Uint8Array", saved);
  };

  const keyModule = largestOf(params.map((each) => each.module));
  const module = keyModule === MAIN ? CLIENT : EVERYTHING;
  const binary = await module.withOwnInstance(async (instance) => {
    const servers: KeyServer[] = [];
    for (const url of urls.map((url) => instance.call(operations.checkServerUrl, { url }))) {
      signal?.throwIfAborted();
      const get = credential as (server: string) => unknown;
      servers.push(keyServer(url, typeof get === "function" ? await get(url) : credential));
    }
    const authorities = params.map((each) => each.binary);
    const request = { servers, authorities, identity, keyUse: given.use, fileStart };
    return drive(
      instance.call(operations.startFetch, request),
      given.onServerError ?? warn,
      loadOrSave,
      signal,
    );
  });
  try {
    const key = keyFrom(keyRecord(await keyModule.call(operations.readKey, { binary })));
    finishers.set(key, () => Promise.all([...names].map((name) => storage.remove(name))));
    return key;
  } finally {
    binary.fill(0);
  }
}

/**
 * Says that a key from `fetchKey`, or the file that it opened, is safely stored. From then on, nobody can
 * repeat the call that spent an invitation or a one-time key on it.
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

/** No message shows the URL, since a wrong one may hold a secret. */
function normalizedUrl(value: unknown): string {
  const text = value instanceof URL ? value.href : textOf(value, "a server");
  try {
    return new URL(text).href;
  } catch {
    throw new BynameError(
      "invalid-argument",
      "a server's URL must start with https://, or http:// on loopback",
    );
  }
}

function keyServer(url: string, credential: unknown): KeyServer {
  if (typeof credential === "string") return { url, credential, keyToRenew: undefined };
  const key = KEYS.find(credential);
  if (!key) throw wrongType("a credential", "a token, an invitation or an IdentityKey", credential);
  return { url, credential: "", keyToRenew: key.secret.bytes };
}

/** Enough of a file to hold its header. */
function startOf(file: Bytes | Blob): Promise<Uint8Array | undefined> {
  return withInput(file, "file", async (input) => {
    await peekHeader(input);
    input.cancel();
    return input.next();
  });
}

function warn(_server: string, error: BynameError): void {
  console.warn(`byname: ${error.message}`);
}
