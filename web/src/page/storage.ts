// What the browser stores for this page. Several pages may share an origin, so each name starts with the path.

const PREFIX = `byname ${new URL(".", location.href).pathname} `;

class Shelf {
  constructor(private readonly storage: () => Storage) {}

  /** The values whose names start so. A browser that forbids storage has none. */
  all(start: string): string[] {
    return this.#entries(start).map(([, value]) => value);
  }

  /** Gives whether it worked. */
  set(name: string, value: string): boolean {
    try {
      this.storage().setItem(PREFIX + name, value);
      return true;
    } catch {
      return false;
    }
  }

  clear(start = ""): void {
    for (const [name] of this.#entries(start)) this.storage().removeItem(name);
  }

  #entries(start: string): [string, string][] {
    try {
      return Object.entries<string>(this.storage()).filter(([name]) =>
        name.startsWith(PREFIX + start),
      );
    } catch {
      return [];
    }
  }
}

/** Requests that a reload must not lose. They end with the tab. */
export const unfinished = new Shelf(() => sessionStorage);

/** Only what the user has asked this device to remember. */
export const remembered = new Shelf(() => localStorage);
