// Where a transport key waits until its result is safe. A server repeats an invitation's key or a
// one-time key only for the same transport key.

/**
 * A place for small secrets, which should outlive the process or the page.
 *
 * @example
 * const saved = new Map();
 * const storage = {};
 * storage.loadOrSave = (name, secret) => saved.set(name, saved.get(name) ?? secret).get(name);
 * storage.remove = (name) => saved.delete(name);
 * await fetchKey({ servers: "https://keys.example.org", params, credential: invitation, storage });
 * saved.size; // => 1
 */
export interface TransportKeyStorage {
  /**
   * Saves `secret` unless `name` already has one, and gives whichever is then saved. A secret may be
   * deleted two days after its last use.
   */
  loadOrSave(name: string, secret: Uint8Array): Uint8Array | Promise<Uint8Array>;
  remove(name: string): unknown;
}

/** A server repeats a key for one day. */
const LIFETIME = 2 * 24 * 3600 * 1000;

interface Saved {
  secret: Uint8Array;
  usedAt: number;
}

const STORE = "transport-keys";

/** One transaction, so that two tabs agree. It settles when the change is on the disk. */
async function inDatabase(work: (store: IDBObjectStore) => void): Promise<void> {
  const database = await new Promise<IDBDatabase>((resolve, reject) => {
    const opening = indexedDB.open("byname");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onsuccess = () => {
      resolve(opening.result);
    };
    opening.onerror = () => {
      reject(new Error("IndexedDB cannot be opened", { cause: opening.error }));
    };
  });
  await new Promise((resolve, reject) => {
    const transaction = database.transaction(STORE, "readwrite", { durability: "strict" });
    transaction.oncomplete = resolve;
    transaction.onabort = () => {
      reject(new Error("IndexedDB cannot be written", { cause: transaction.error }));
    };
    work(transaction.objectStore(STORE));
  }).finally(() => {
    database.close();
  });
}

const IN_BROWSER: TransportKeyStorage = {
  async loadOrSave(name, fresh) {
    const saved: Saved = { secret: fresh.slice(), usedAt: Date.now() };
    await inDatabase((store) => {
      const walking = store.openCursor();
      walking.onsuccess = () => {
        const cursor = walking.result;
        if (!cursor) return store.put(saved, name);
        const { secret, usedAt } = cursor.value as Saved;
        if (saved.usedAt - usedAt > LIFETIME) cursor.delete();
        else if (cursor.key === name) saved.secret = secret;
        cursor.continue();
      };
    });
    return saved.secret;
  },
  remove: (name) => inDatabase((store) => store.delete(name)),
};

/** The little of Node that is used here. Asking for it at run time keeps it out of browsers' bundles. */
interface Process {
  platform: string;
  env: Record<string, string | undefined>;
  getBuiltinModule(name: "os"): { homedir(): string };
  getBuiltinModule(name: "fs"): {
    mkdirSync(path: string, options: object): unknown;
    readdirSync(path: string): string[];
    statSync(path: string, options: object): { mtimeMs: number } | undefined;
    writeFileSync(path: string, data: Uint8Array, options: object): void;
    readFileSync(path: string): Uint8Array;
    openSync(path: string, flags: string): number;
    fsyncSync(descriptor: number): void;
    closeSync(descriptor: number): void;
    linkSync(from: string, to: string): void;
    utimesSync(path: string, accessed: Date, modified: Date): void;
    rmSync(path: string, options: object): void;
  };
}

function inFiles(process: Process): TransportKeyStorage {
  const fs = process.getBuiltinModule("fs");
  const { XDG_STATE_HOME: chosen = "" } = process.env;
  const state = chosen || `${process.getBuiltinModule("os").homedir()}/.local/state`;
  const pathOf = (name: string): string => `${state}/byname/node-transport-keys/${name}`;
  const remove = (name: string): void => {
    fs.rmSync(pathOf(name), { force: true });
  };
  return {
    loadOrSave(name, secret) {
      const [now, draft] = [new Date(), `${name}.${crypto.randomUUID()}`];
      fs.mkdirSync(pathOf(""), { recursive: true, mode: 0o700 });
      for (const other of fs.readdirSync(pathOf(""))) {
        const usedAt = fs.statSync(pathOf(other), { throwIfNoEntry: false })?.mtimeMs ?? 0;
        if (now.getTime() - usedAt > LIFETIME) remove(other);
      }
      try {
        fs.writeFileSync(pathOf(draft), secret, { mode: 0o600, flush: true });
        // A link never replaces a file, so two processes agree.
        fs.linkSync(pathOf(draft), pathOf(name));
      } catch (error) {
        if ((error as { code?: string }).code !== "EEXIST") throw error;
      } finally {
        remove(draft);
      }
      fs.utimesSync(pathOf(name), now, now);
      if (process.platform !== "win32") {
        const folder = fs.openSync(pathOf(""), "r");
        fs.fsyncSync(folder);
        fs.closeSync(folder);
      }
      return fs.readFileSync(pathOf(name));
    },
    remove,
  };
}

function lasting(): TransportKeyStorage {
  const { process } = globalThis as { process?: Process };
  return process && !("indexedDB" in globalThis) ? inFiles(process) : IN_BROWSER;
}

const inMemory = new Map<string, Uint8Array>();

/** IndexedDB, or files in Node. Where neither can be written, memory is the best that there is. */
export const DEFAULT_STORAGE: TransportKeyStorage = {
  async loadOrSave(name, secret) {
    try {
      return inMemory.get(name) ?? (await lasting().loadOrSave(name, secret));
    } catch (cause) {
      console.warn("byname: a lost reply can be fetched again only while this program runs", cause);
      if (!inMemory.has(name)) inMemory.set(name, secret.slice());
      return this.loadOrSave(name, secret);
    }
  },
  remove: (name) => inMemory.delete(name) || lasting().remove(name),
};
