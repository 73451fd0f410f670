// Data of any kind, as pieces of bounded length.

import { bytesOf, functionOf, isBytes, isUint8Array, tagOf, wrongType } from "../arguments.js";
import { shareThread } from "../turns.js";
import { onAbort } from "./abort.js";
import { isBlob, type Source, sourceOf } from "./source.js";

export interface Progress {
  /** How many bytes of the input have been read. */
  bytes: number;
  /** The input's length. It is unknown for a stream. */
  total: number | undefined;
}

export interface StreamOptions {
  /** Ends the work with the signal's reason, and cancels the input. */
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
}

export const STREAM_OPTIONS = {
  signal: (value: unknown, name: string): AbortSignal => {
    if (tagOf(value) !== "AbortSignal") throw wrongType(name, "an AbortSignal", value);
    return value as AbortSignal;
  },
  onProgress: functionOf,
};

/** Small enough to stay in a core's cache on its way through the module. */
const PIECE_LENGTH = 128 * 1024;

/** Lends `work` the data. If that fails, for whatever reason, a stream is cancelled. */
export async function withInput<T>(
  data: unknown,
  name: string,
  work: (input: Input) => Promise<T>,
): Promise<T> {
  const input = new Input(data, name);
  try {
    return await work(input);
  } catch (error) {
    input.cancel(error);
    throw error;
  }
}

export class Input {
  readonly total: number | undefined;
  signal: AbortSignal | undefined;
  #onProgress: StreamOptions["onProgress"];
  readonly #source: Source | undefined;
  #chunk: Uint8Array = new Uint8Array();
  #unread: Uint8Array | undefined;
  #taken = 0;

  constructor(data: unknown, name: string) {
    if (isBytes(data)) {
      this.#chunk = bytesOf(data, name);
      this.total = this.#chunk.length;
    } else {
      this.#source = sourceOf(data, name);
      this.total = isBlob(data) ? data.size : undefined;
    }
  }

  get isInMemory(): boolean {
    return !this.#source;
  }

  /** Starts to use `signal` and `onProgress`, and returns the options unchanged. */
  watch<Options extends StreamOptions>(options: Options): Options {
    this.signal = options.signal;
    this.#onProgress = options.onProgress;
    this.signal?.throwIfAborted();
    return options;
  }

  /** The length of what is still to come, if that is known. */
  get remaining(): number | undefined {
    return this.total === undefined ? undefined : this.total - this.#taken;
  }

  /** The next piece, which is not empty, or `undefined` at the end. */
  async next(): Promise<Uint8Array | undefined> {
    const unread = this.#unread;
    this.#unread = undefined;
    if (unread) return unread;

    await shareThread();
    while (this.#rest().length === 0 && this.#source) {
      const { done, value } = await this.abortable(this.#source.read());
      if (done) break;
      if (!isUint8Array(value)) throw wrongType("each chunk of a stream", "a Uint8Array", value);
      this.#chunk = bytesOf(value, "a chunk");
      if (value.length === 0) await shareThread();
    }
    const rest = this.#rest();
    const piece = rest.length > 0 ? rest.subarray(0, PIECE_LENGTH) : undefined;
    if (piece) {
      // A source may take back the buffer of a chunk that is used up.
      this.#chunk = rest.length > piece.length ? rest.subarray(piece.length) : new Uint8Array();
      this.#taken += piece.length;
      this.#onProgress?.({ bytes: this.#taken, total: this.total });
    }
    this.signal?.throwIfAborted();
    return piece;
  }

  /** A buffer that is transferred meanwhile looks empty, which must not pass for its end. */
  #rest(): Uint8Array {
    return bytesOf(this.#chunk, "the data");
  }

  /** Makes `piece` the next one. */
  unread(piece: Uint8Array): void {
    this.#unread = piece;
  }

  /** Settles as `promise` does, unless the signal comes first. */
  async abortable<T>(promise: T | Promise<T>): Promise<T> {
    const { signal } = this;
    if (!signal) return promise;
    let stopListening: (() => void) | undefined;
    const aborted = new Promise<void>((resolve) => (stopListening = onAbort(signal, resolve)));
    await Promise.race([promise, aborted]).finally(stopListening);
    signal.throwIfAborted();
    return promise;
  }

  /** Tells the source that no more data is wanted, and ignores any error from it. */
  cancel(reason?: unknown): void {
    this.#source?.cancel(reason).catch(() => undefined);
  }
}
