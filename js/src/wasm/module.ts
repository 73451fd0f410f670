// A module travels as gzip in base64, in a script of its own. Every bundler and runtime can load
// that with no configuration, which is true of no .wasm file, and it is hardly larger on the wire.
// Only workerd compiles nothing at run time, so its build imports .wasm files.

import { decodeBase64 } from "../base64.js";
import { BynameError } from "../error.js";
import { platform } from "../platform.js";
import { shareThread } from "../turns.js";
import type { Operation } from "./codec.js";
import { Instance } from "./instance.js";

type Importer = () => Promise<{ gzipped: string } | { compiled: WebAssembly.Module }>;

/** A module that is loaded on first use, and the one instance that its callers share. */
export class Module {
  readonly #importer: Importer;
  #loading: Promise<WebAssembly.Module> | undefined;
  #compiled: WebAssembly.Module | undefined;
  #shared: Instance | undefined;

  constructor(importer: Importer) {
    this.#importer = importer;
  }

  get isLoaded(): boolean {
    return this.#compiled !== undefined;
  }

  /** The shared instance, if there is one. */
  get running(): Instance | undefined {
    return this.#shared?.isDiscarded ? undefined : this.#shared;
  }

  /** The shared instance, which is a new one after a trap or a crowd of streams. The module must be loaded. */
  get instance(): Instance {
    if (!this.#compiled) throw new Error("the module is not loaded");
    return (this.#shared = this.running ?? new Instance(this.#compiled));
  }

  /** A failure is not remembered, because the network may come back. */
  load(): Promise<WebAssembly.Module> {
    return (this.#loading ??= this.#compile().catch((cause: unknown) => {
      this.#loading = undefined;
      const message = `cannot load a WebAssembly module: ${String(cause)}`;
      throw new BynameError("load-failed", message, { cause });
    }));
  }

  /**
   * Loads the module if that is needed, and runs an operation in the shared instance.
   *
   * @param values A function, if they hold a handle of that instance.
   */
  async call<Arguments, Value>(
    operation: Operation<Arguments, Value>,
    values: NoInfer<Arguments | ((instance: Instance) => Arguments)>,
  ): Promise<Value> {
    if (!this.isLoaded) await this.load();
    const { instance } = this;
    const result = instance.call(operation, values instanceof Function ? values(instance) : values);
    // Only now, so that the arguments are read before the caller can change them.
    await shareThread();
    return result;
  }

  /** Lends `work` an instance of its own, whose memory is wiped and given back afterwards. */
  async withOwnInstance<T>(work: (instance: Instance) => T | Promise<T>): Promise<T> {
    const instance = new Instance(await this.load());
    try {
      return await work(instance);
    } finally {
      instance.discard();
    }
  }

  async #compile(): Promise<WebAssembly.Module> {
    const source = await this.#importer();
    if ("compiled" in source) return (this.#compiled = source.compiled);
    return (this.#compiled = await WebAssembly.compile(await gunzip(decodeBase64(source.gzipped))));
  }
}

async function gunzip(gzipped: Uint8Array<ArrayBuffer>): Promise<Uint8Array<ArrayBuffer>> {
  const { readable, writable } = new (platform("DecompressionStream"))("gzip");
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  // The last four bytes give the length.
  const bytes = new Uint8Array(new DataView(gzipped.buffer).getUint32(gzipped.length - 4, true));
  async function read(): Promise<void> {
    for (let at = 0, piece; (piece = (await reader.read()).value); at += piece.length)
      bytes.set(piece, at);
  }
  await Promise.all([writer.write(gzipped), writer.close(), read()]);
  return bytes;
}
