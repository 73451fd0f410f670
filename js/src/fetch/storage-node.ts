// The default storage in Node: files.

import { LIFETIME } from "./lifetime.js";
import type { StatusStorage, TransportKeyStorage } from "./storage.js";

/** The little of Node that is used here. Asking for it at run time keeps it out of browsers' bundles. */
export interface Process {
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
    renameSync(from: string, to: string): void;
    existsSync(path: string): boolean;
    utimesSync(path: string, accessed: Date, modified: Date): void;
    rmSync(path: string, options: object): void;
  };
}

export function inFiles(process: Process): TransportKeyStorage & StatusStorage {
  const fs = process.getBuiltinModule("fs");
  const { XDG_STATE_HOME: chosen = "" } = process.env;
  const state = chosen || `${process.getBuiltinModule("os").homedir()}/.local/state`;
  const pathOf = (name: string): string => `${state}/byname/node-transport-keys/${name}`;
  const statusPath = (name: string): string => `${state}/byname/node-statuses/${name}`;
  const remove = (name: string): void => {
    fs.rmSync(pathOf(name), { force: true });
  };
  // A file's time of modification stands for its last use, which may lie in the future.
  const usedAt = (name: string): number =>
    fs.statSync(pathOf(name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const keep = (name: string, until: Date): void => {
    fs.utimesSync(pathOf(name), until, until);
  };
  return {
    loadOrSave(name, secret) {
      const [now, draft] = [new Date(), `${name}.${crypto.randomUUID()}`];
      fs.mkdirSync(pathOf(""), { recursive: true, mode: 0o700 });
      for (const other of fs.readdirSync(pathOf("")))
        if (now.getTime() - usedAt(other) > LIFETIME) remove(other);
      try {
        fs.writeFileSync(pathOf(draft), secret, { mode: 0o600, flush: true });
        // A link never replaces a file, so two processes agree.
        fs.linkSync(pathOf(draft), pathOf(name));
      } catch (error) {
        if ((error as { code?: string }).code !== "EEXIST") throw error;
      } finally {
        remove(draft);
      }
      if (usedAt(name) < now.getTime()) keep(name, now);
      if (process.platform !== "win32") {
        const folder = fs.openSync(pathOf(""), "r");
        fs.fsyncSync(folder);
        fs.closeSync(folder);
      }
      return fs.readFileSync(pathOf(name));
    },
    keep,
    remove,
    load: (name) =>
      fs.existsSync(statusPath(name)) ? fs.readFileSync(statusPath(name)) : undefined,
    save(name, status) {
      const draft = statusPath(`${name}.${crypto.randomUUID()}`);
      fs.mkdirSync(statusPath(""), { recursive: true, mode: 0o700 });
      try {
        fs.writeFileSync(draft, status, { flush: true });
        fs.renameSync(draft, statusPath(name));
      } finally {
        fs.rmSync(draft, { force: true });
      }
    },
  };
}
