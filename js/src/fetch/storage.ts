// What outlives a call: a transport key until its result is safe, and each authority's newest status. A
// server repeats an invitation's key or a one-time key only for the same transport key.

import { type Check, wrongType } from "../arguments.js";
import { IN_BROWSER } from "./storage-browser.js";
import { inFiles, type Process } from "./storage-node.js";

/**
 * A place for small secrets, which should outlive the process or the page.
 *
 * @example
 * const saved = new Map();
 * const storage = {};
 * storage.loadOrSave = (name, secret) => saved.set(name, saved.get(name) ?? secret).get(name);
 * storage.keep = (name, until) => {};
 * storage.remove = (name) => saved.delete(name);
 * await fetchKey({ servers: "https://keys.example.org", params, credential: invitation, storage });
 * saved.size; // => 1
 */
export interface TransportKeyStorage {
  /**
   * Saves `secret` unless `name` already has one, and gives whichever is then saved. A secret may be
   * deleted two days after its last use, unless it is kept.
   */
  loadOrSave(name: string, secret: Uint8Array): Uint8Array | Promise<Uint8Array>;
  /** This secret is an enrolment's, and must last until then. Leave this out if nothing is ever deleted. */
  keep?(name: string, until: Date): unknown;
  remove(name: string): unknown;
}

/**
 * A place for the newest status of each authority. It holds no secret, but whoever can empty it can
 * bring back an older status.
 *
 * @example
 * const saved = new Map();
 * const storage = {};
 * storage.load = (name) => saved.get(name);
 * storage.save = (name, status) => saved.set(name, status);
 * await fetchStatus(params, { server: "https://keys.example.org", storage });
 * saved.size; // => 1
 */
export interface StatusStorage {
  load(name: string): Loaded | Promise<Loaded>;
  save(name: string, status: Uint8Array): unknown;
}

type Loaded = Uint8Array | null | undefined;

export function storageWith<Storage>(...methods: (keyof Storage & string)[]): Check<Storage> {
  return (value, name) => {
    const storage = Object(value) as Storage;
    if (methods.every((method) => typeof storage[method] === "function")) return storage;
    throw wrongType(name, `an object with ${methods.join(" and ")}`, value);
  };
}

function lasting(): TransportKeyStorage & StatusStorage {
  const { process } = globalThis as { process?: Process };
  return process && !("indexedDB" in globalThis) ? inFiles(process) : IN_BROWSER;
}

/** Where neither IndexedDB nor files can be written, memory is the best that there is. */
const inMemory = new Map<string, Uint8Array>();

/**
 * The default storage of `fetchKey`, for an application that wants to change only a part of it.
 *
 * @example
 * const storage = { ...transportKeyStorage, keep() {} }; // no enrolment outlasts two days
 * await fetchKey({ servers: "https://keys.example.org", params, credential: invitation, storage });
 * const secret = await transportKeyStorage.loadOrSave("example", Uint8Array.of(1));
 * await transportKeyStorage.keep("example", new Date());
 * await transportKeyStorage.remove("example");
 * secret.length; // => 1
 */
export const transportKeyStorage: TransportKeyStorage = {
  async loadOrSave(name, secret) {
    try {
      return inMemory.get(name) ?? (await lasting().loadOrSave(name, secret));
    } catch (cause) {
      console.warn("byname: a lost reply can be fetched again only while this program runs", cause);
      if (!inMemory.has(name)) inMemory.set(name, secret.slice());
      return transportKeyStorage.loadOrSave(name, secret);
    }
  },
  keep: (name, until) => inMemory.has(name) || lasting().keep?.(name, until),
  remove: (name) => inMemory.delete(name) || lasting().remove(name),
};

export const NEWEST_STATUSES: StatusStorage = {
  async load(name) {
    try {
      return inMemory.get(name) ?? (await lasting().load(name));
    } catch {
      // `save` warns of a storage that does not work.
      return undefined;
    }
  },
  async save(name, status) {
    try {
      await lasting().save(name, status);
      inMemory.delete(name);
    } catch (cause) {
      if (!inMemory.has(name))
        console.warn("byname: a status is remembered only while this program runs", cause);
      inMemory.set(name, status);
    }
  },
};
