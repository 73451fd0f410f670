// One instance of a module. The other side is crates/wasm/src/abi.rs.

import { BynameError } from "../error.js";
import { fillRandom } from "../random.js";
import { type Memory, type Operation, Reply, Request } from "./codec.js";

interface Exports {
  memory: WebAssembly.Memory;
  /** The stack lies below this address. */
  __stack_high: WebAssembly.Global;
  prepare(length: number): number;
  release(): void;
  closeHandle(number: number): void;
  [operation: string]: unknown;
}

/** A module has 4 GiB at most, and holds a few copies of its input. */
const MAX_REQUEST_LENGTH = 2 ** 29;

const CROWD = 100;

export class Instance {
  /** A discarded instance has none, so that its memory goes even while something names it. */
  #exports: Exports | undefined;
  readonly #stackLength: number;
  #views: Memory | undefined;
  /** The handles that only this instance can serve: how many there are, and the most that there were. */
  readonly #streams = { open: 0, peak: 0 };
  /** Why the random source failed. Throwing through the module would skip its cleanup. */
  #randomError: unknown;

  constructor(module: WebAssembly.Module) {
    const random = (address: number, length: number): number => {
      try {
        fillRandom(this.#memory.bytes.subarray(address >>> 0, (address >>> 0) + length));
        return 1;
      } catch (error) {
        this.#randomError = error;
        return 0;
      }
    };
    this.#exports = new WebAssembly.Instance(module, { host: { random } }).exports as Exports;
    this.#stackLength = this.#exports.__stack_high.value as number;
  }

  get isDiscarded(): boolean {
    return !this.#exports;
  }

  get memorySize(): number {
    return this.#memory.bytes.length;
  }

  /**
   * Runs an operation, and gives its result.
   *
   * @param borrow Gets the result with its bytes still in the module, which saves a copy. Those bytes
   *   are wiped when it returns. It must not call this instance or a user's code.
   */
  call<Arguments, Value>(operation: Operation<Arguments, Value>, values: NoInfer<Arguments>): Value;
  call<Arguments, Value>(
    operation: Operation<Arguments, Value>,
    values: NoInfer<Arguments>,
    borrow: (result: Value) => void,
  ): void;
  call<Arguments, Value>(
    operation: Operation<Arguments, Value>,
    values: Arguments,
    borrow?: (result: Value) => void,
  ): Value {
    const address = this.#run(operation, values);
    try {
      if (this.#randomError) throw this.#randomError as Error;
      const result = operation.result.read(new Reply(this, this.#memory, address, !!borrow));
      borrow?.(result);
      return result;
    } finally {
      this.#randomError = undefined;
      this.#enter((exports) => {
        exports.release();
      });
      this.#wipeStack();
    }
  }

  /** A memory never shrinks, so an instance that a crowd of streams has grown ends with the last of them. */
  countStreams(change: 1 | -1): void {
    const streams = this.#streams;
    streams.open += change;
    streams.peak = Math.max(streams.peak, streams.open);
    if (streams.open > 0 || streams.peak < CROWD) return;
    queueMicrotask(() => {
      if (streams.open === 0) this.discard();
    });
  }

  closeHandle(number: number): void {
    if (!this.#exports) return;
    this.#enter((exports) => {
      exports.closeHandle(number);
    });
    this.#wipeStack();
  }

  /** Wipes all of the memory. The instance cannot run afterwards. */
  discard(): void {
    this.#memory.bytes.fill(0);
    this.#exports = this.#views = undefined;
  }

  /** Gives the address of the reply. */
  #run<Arguments>(operation: Operation<Arguments, unknown>, values: Arguments): number {
    const request = new Request();
    try {
      operation.parameters.write(values, request);
      if (request.length > MAX_REQUEST_LENGTH)
        throw new BynameError("too-large", "the input is over 512 MiB");
      return this.#enter((exports) => {
        const address = exports.prepare(request.length) >>> 0;
        request.writeTo(this.#memory, address);
        return (exports[operation.exportName] as () => number)() >>> 0;
      });
    } finally {
      request.wipe();
    }
  }

  /** A trap leaves the module's state unknown, so it ends this instance. */
  #enter<T>(action: (exports: Exports) => T): T {
    try {
      if (!this.#exports) throw new Error("an earlier call failed");
      return action(this.#exports);
    } catch (cause) {
      this.discard();
      const message = "the WebAssembly module ran out of memory or has a bug; try again";
      throw new BynameError("internal", message, { cause });
    }
  }

  /** The allocator wipes the heap, but a module cannot wipe the stack that it runs on. */
  #wipeStack(): void {
    this.#memory.bytes.fill(0, 0, this.#stackLength);
  }

  /** When the memory grows, its old views become empty. */
  get #memory(): Memory {
    if (this.#views?.bytes.length) return this.#views;
    const buffer = this.#exports?.memory.buffer ?? new ArrayBuffer(0);
    return (this.#views = { bytes: new Uint8Array(buffer), numbers: new DataView(buffer) });
  }
}
