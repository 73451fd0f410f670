import { wrongType } from "./arguments.js";
import { BynameError } from "./error.js";

/**
 * The private data of a public class's instances. The data is kept outside the instances, so that other
 * files here can read it, but `console.log`, JSON and callers cannot.
 */
export class Internals<T extends object> {
  readonly #className: string;
  readonly #needed: string;
  readonly #records = new WeakMap<object, T>();
  readonly #offered = new WeakSet<T>();

  /** @param source Another way, besides `parse`, for a caller to get an instance. */
  constructor(className: string, source?: string) {
    this.#needed = `the result of ${className}.parse${source ? ` or ${source}` : ""}`;
    this.#className = className;
  }

  /** Calls a private constructor, which must pass its argument to {@link attach}. */
  construct<Owner>(ownerClass: { prototype: Owner }, record: T): Owner {
    this.#offered.add(record);
    return new (ownerClass as unknown as new (record: T) => Owner)(record);
  }

  attach(owner: object, record: T): void {
    if (!this.#offered.delete(record)) {
      const name = this.#className;
      throw new BynameError("invalid-argument", `use await ${name}.parse(text), not new ${name}`);
    }
    this.#records.set(owner, record);
  }

  find(value: unknown): T | undefined {
    return this.#records.get(value as object);
  }

  of(value: unknown, name = "this"): T {
    const record = this.find(value);
    if (record) return record;
    throw wrongType(name, this.#needed, value);
  }
}
