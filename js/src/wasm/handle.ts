// A value that stays in a module between calls. The other side is crates/wasm/src/handle.rs.

import type { Operation } from "./codec.js";
import type { Instance } from "./instance.js";

/** A caller may abandon a stream without reading it to its end or cancelling it. */
const abandoned = new FinalizationRegistry(free);

interface Held {
  instance: Instance;
  number: number;
  isStream: boolean;
}

function free({ instance, number, isStream }: Held): void {
  instance.closeHandle(number);
  if (isStream) instance.countStreams(-1);
}

export class Handle<Type extends string> {
  /** Only the compiler sees this. */
  declare readonly type: Type;
  #held: Held | undefined;

  constructor(
    readonly instance: Instance,
    number: number,
  ) {
    this.#held = { instance, number, isStream: true };
    instance.countStreams(1);
    abandoned.register(this, this.#held, this);
  }

  /** Marks a value that a new instance can make again, so that it does not keep this one. */
  asCache(): this {
    if (this.#held?.isStream) {
      this.#held.isStream = false;
      this.instance.countStreams(-1);
    }
    return this;
  }

  get number(): number {
    // After closing, the module may give the number to another value.
    if (!this.#held) throw new Error("the stream has ended");
    return this.#held.number;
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
    const held = this.#held;
    this.#held = undefined;
    if (held) free(held);
  }
}
