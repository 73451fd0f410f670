// The default storage in a browser: IndexedDB.

import { LIFETIME } from "./lifetime.js";
import type { StatusStorage, TransportKeyStorage } from "./storage.js";

interface Saved {
  secret: Uint8Array;
  /** For an enrolment, this lies in the future. */
  usedAt: number;
}

/** A database for each store, so that no open tab can block an upgrade. */
const TRANSPORT_KEYS = { database: "byname", store: "transport-keys" };
const STATUSES = { database: "byname-statuses", store: "statuses" };

/** One transaction, so that two tabs agree. It settles when the change is on the disk. */
async function inDatabase<T>(
  names: typeof STATUSES,
  work: (store: IDBObjectStore) => T,
): Promise<T> {
  const database = await new Promise<IDBDatabase>((resolve, reject) => {
    const opening = indexedDB.open(names.database);
    opening.onupgradeneeded = () => opening.result.createObjectStore(names.store);
    opening.onsuccess = () => {
      resolve(opening.result);
    };
    opening.onerror = () => {
      reject(new Error("IndexedDB cannot be opened", { cause: opening.error }));
    };
  });
  return new Promise<T>((resolve, reject) => {
    const transaction = database.transaction(names.store, "readwrite", { durability: "strict" });
    const result = work(transaction.objectStore(names.store));
    transaction.oncomplete = () => {
      resolve(result);
    };
    transaction.onabort = () => {
      reject(new Error("IndexedDB cannot be written", { cause: transaction.error }));
    };
  }).finally(() => {
    database.close();
  });
}

export const IN_BROWSER: TransportKeyStorage & StatusStorage = {
  async loadOrSave(name, fresh) {
    const now = Date.now();
    let saved: Saved = { secret: fresh.slice(), usedAt: now };
    await inDatabase(TRANSPORT_KEYS, (store) => {
      const walking = store.openCursor();
      walking.onsuccess = () => {
        const cursor = walking.result;
        if (!cursor) return store.put(saved, name);
        const { secret, usedAt } = cursor.value as Saved;
        if (now - usedAt > LIFETIME) cursor.delete();
        else if (cursor.key === name) saved = { secret, usedAt: Math.max(now, usedAt) };
        cursor.continue();
      };
    });
    return saved.secret;
  },
  keep: (name, until) =>
    inDatabase(TRANSPORT_KEYS, (store) => {
      const reading = store.get(name);
      reading.onsuccess = () => {
        if (reading.result) store.put({ ...reading.result, usedAt: until.getTime() }, name);
      };
    }),
  remove: (name) => inDatabase(TRANSPORT_KEYS, (store) => store.delete(name)),
  load: async (name) =>
    (await inDatabase(STATUSES, (store) => store.get(name))).result as Uint8Array | undefined,
  save: (name, status) => inDatabase(STATUSES, (store) => store.put(status, name)),
};
