// A value that stays in a module between calls. The other side is crates/wasm/src/handle.rs.

import type { Operation } from "./codec.js";
import type { Instance } from "./instance.js";

/** A caller may abandon a stream without reading it to its end or cancelling it. */
const abandoned = new FinalizationRegistry(([instance, number]: [Instance, number]) => {
  instance.closeHandle(number);
});

export class Handle<Type extends string> {
  /** Only the compiler sees this. */
  declare readonly type: Type;
  #number: number | undefined;

  constructor(
    readonly instance: Instance,
    number: number,
  ) {
    this.#number = number;
    abandoned.register(this, [instance, number], this);
  }

  get number(): number {
    // After closing, the module may give the number to another value.
    if (this.#number === undefined) throw new Error("the stream has ended");
    return this.#number;
  }

  /** Calls an operation that takes this as its argument `handle`. */
  call<Arguments extends { handle: Handle<Type> }, Value>(
    operation: Operation<Arguments, Value>,
    others: Omit<NoInfer<Arguments>, "handle">,
  ): Value {
    return this.instance.call(operation, { ...others, handle: this } as unknown as Arguments);
  }

  /** Frees the value, and so wipes its keys and its buffered data. */
  close(): void {
    abandoned.unregister(this);
    const number = this.#number;
    this.#number = undefined;
    if (number !== undefined) this.instance.closeHandle(number);
  }
}
