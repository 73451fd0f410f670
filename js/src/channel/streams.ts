// A channel on a pair of streams.

import { anyOf, type Bytes, optionsOf, tagOf, wrongType } from "../arguments.js";
import { BynameError } from "../error.js";
import type { Identity, IdentityInput } from "../identity/index.js";
import type { IdentityKey, Keys } from "../key.js";
import { platform } from "../platform.js";
import { cipherOf } from "../sealed.js";
import { STREAM_OPTIONS } from "../stream/input.js";
import { type Allowed, Channel, type ChannelOptions, type PeerOptions } from "./machine.js";

/** For example, `Duplex.toWeb(socket)` in Node. The transport is closed when the channel ends or fails. */
type Transport = ReadableWritablePair<Uint8Array, Uint8Array>;

export interface AcceptOptions extends PeerOptions {
  /** Aborts the handshake. Without a signal, the handshake waits for ever for a silent peer. */
  signal?: AbortSignal | undefined;
}

export interface ConnectOptions extends AcceptOptions, ChannelOptions {}

export interface Connection {
  /** The identity that the peer has proved. */
  peer: Identity;
  /** The peer's data. The stream ends only when the peer closes. Cancelling it cuts the connection. */
  readable: ReadableStream<Uint8Array<ArrayBuffer>>;
  /** Data for the peer. The peer gets its receipt only after you close this stream, and can still send. */
  writable: WritableStream<Bytes>;
  /** Fulfilled once both sides have closed and have received all the data. Read `readable` to its end first. */
  closed: Promise<void>;
}

/**
 * Opens a channel to `to`. That name gets the current epoch and generation, if it needs them.
 *
 * @example
 * const [up, down] = [new TransformStream(), new TransformStream()];
 * const [kim, lee] = await Promise.all([
 *   connect(key, "lee", { readable: down.readable, writable: up.writable }),
 *   accept(await authority.extract("lee"), null, { readable: up.readable, writable: down.writable }),
 * ]);
 * void new Blob(["hello"]).stream().pipeTo(kim.writable);
 * await new Response(lee.readable).text(); // => "hello"
 */
export function connect(
  key: IdentityKey,
  to: IdentityInput,
  transport: Transport,
  options?: ConnectOptions,
): Promise<Connection> {
  return establish(transport, async () => {
    const checks = { signal: STREAM_OPTIONS.signal, cipher: cipherOf, params: anyOf };
    const { signal, cipher } = optionsOf(options, checks);
    return [await Channel.connect(key, to, { cipher, params: options?.params }), signal];
  });
}

/**
 * Accepts a channel addressed to any of `keys`. The keys must all come from one authority.
 *
 * @example
 * const [up, down] = [new TransformStream(), new TransformStream()];
 * const [{ peer }] = await Promise.all([
 *   accept(key, ["lee", "max"], { readable: up.readable, writable: down.writable }),
 *   connect(await authority.extract("lee"), key.identity, { readable: down.readable, writable: up.writable }),
 * ]);
 * peer; // => { id: "lee" }
 */
export function accept(
  keys: Keys,
  allowed: Allowed,
  transport: Transport,
  options?: AcceptOptions,
): Promise<Connection> {
  return establish(transport, async () => {
    const { signal } = optionsOf(options, { signal: STREAM_OPTIONS.signal, params: anyOf });
    return [await Channel.accept(keys, allowed, { params: options?.params }), signal];
  });
}

async function establish(
  transport: unknown,
  begin: () => Promise<[Channel, AbortSignal | undefined]>,
): Promise<Connection> {
  const { readable, writable } = Object(transport) as Transport;
  if (tagOf(readable) !== "ReadableStream" || tagOf(writable) !== "WritableStream") {
    throw wrongType("the transport", "a { readable, writable } of web streams", transport);
  }
  if (readable.locked || writable.locked) {
    throw new BynameError(
      "invalid-argument",
      "the transport is locked by another reader or writer",
    );
  }
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  const [channel, signal] = await begin().catch((error: unknown) => {
    void hangUp(reader, writer, error);
    throw error;
  });
  return new Link(channel, reader, writer).establish(signal);
}

type Reader = ReadableStreamDefaultReader<Uint8Array>;
type Writer = WritableStreamDefaultWriter<Uint8Array>;

async function hangUp(reader: Reader, writer: Writer, reason?: unknown): Promise<void> {
  // Cancelled in the same turn as a read, Node 20's `Duplex.toWeb` throws where nobody can catch it.
  await new Promise((resolve) => setTimeout(resolve));
  await Promise.allSettled([writer.abort(reason), reader.cancel(reason)]);
}

const ignore = (): void => undefined;

function cut(cause: unknown): never {
  throw new BynameError("cut", `the connection was cut: ${String(cause)}`, { cause });
}

class Link {
  readonly #channel: Channel;
  readonly #reader: Reader;
  readonly #writer: Writer;
  /** Rejected by the first failure, and never fulfilled. */
  readonly #failed: Promise<never>;
  readonly #stop = new AbortController();

  constructor(channel: Channel, reader: Reader, writer: Writer) {
    [this.#channel, this.#reader, this.#writer] = [channel, reader, writer];
    this.#failed = new Promise((_, reject) => {
      this.#stop.signal.onabort = () => {
        reject(this.#stop.signal.reason as Error);
      };
    });
    this.#failed.catch(ignore);
  }

  async establish(signal: AbortSignal | undefined): Promise<Connection> {
    const giveUp = (): void => void this.#fail(signal?.reason);
    signal?.addEventListener("abort", giveUp);
    try {
      signal?.throwIfAborted();
      await this.#guarded(() => this.#flush());
      for (;;) {
        const early = await this.#guarded(() => this.#receive());
        const { peer } = this.#channel;
        if (peer) return this.#connection(peer, early);
      }
    } catch (error) {
      throw this.#fail(error);
    } finally {
      signal?.removeEventListener("abort", giveUp);
    }
  }

  #connection(peer: Identity, early: Uint8Array<ArrayBuffer>): Connection {
    let onEnd: (ending: Promise<void>) => void;
    const closed = Promise.race([new Promise<void>((end) => (onEnd = end)), this.#failed]);
    // A caller who only reads and writes hears of a failure there.
    closed.catch(ignore);
    const start = (controller: { error(reason: unknown): void }): void => {
      this.#failed.catch(controller.error.bind(controller));
    };

    let data = early;
    const readable = new (platform("ReadableStream"))<Uint8Array<ArrayBuffer>>(
      {
        start,
        pull: (controller) =>
          this.#guarded(async () => {
            while (data.length === 0 && !this.#channel.peerHasClosed) data = await this.#receive();
            if (data.length > 0) {
              controller.enqueue(data);
              data = new Uint8Array();
              return;
            }
            controller.close();
            onEnd(this.#guarded(() => this.#awaitReceipt()));
          }),
        cancel: (reason: unknown) => void this.#fail(reason),
      },
      { highWaterMark: 1 },
    );
    const flushed = (change: () => void): Promise<void> =>
      this.#guarded(async () => {
        change();
        await this.#flush();
      });
    const writable = new (platform("WritableStream"))<Bytes>({
      start: (controller) => {
        start(controller);
        // `abort` itself is called only once the write that is under way has ended.
        const { signal } = controller as Partial<typeof controller>;
        signal?.addEventListener("abort", () => void this.#fail(signal.reason));
      },
      write: (chunk) => flushed(this.#channel.send.bind(this.#channel, chunk)),
      close: () => flushed(this.#channel.close.bind(this.#channel)),
      abort: (reason: unknown) => void this.#fail(reason),
    });
    return { peer, readable, writable, closed };
  }

  /** If `work` fails, the link fails. If the link fails, the wait ends. Racing `#failed` would leak memory. */
  #guarded<T>(work: () => Promise<T>): Promise<T> {
    const { signal } = this.#stop;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = (): void => {
        reject(signal.reason as Error);
      };
      signal.addEventListener("abort", giveUp);
      void work()
        .then(resolve, (error: unknown) => this.#fail(error))
        .finally(() => {
          signal.removeEventListener("abort", giveUp);
        });
    });
  }

  async #awaitReceipt(): Promise<void> {
    while (this.#channel.state !== "ended") await this.#receive();
    this.#channel.dispose();
    // The peer may have gone already, as it too has all that it needs.
    await this.#writer.close().catch(ignore);
    await hangUp(this.#reader, this.#writer);
  }

  async #receive(): Promise<Uint8Array<ArrayBuffer>> {
    if (this.#channel.state === "failed") this.#channel.end();
    const { done, value } = await this.#reader.read().catch(cut);
    if (done) this.#channel.end();
    const data = await this.#channel.receive(value ?? "");
    // Not waited for: the peer may be writing too, and read only afterwards.
    this.#flush().catch((error: unknown) => this.#fail(error));
    return data;
  }

  async #flush(): Promise<void> {
    const output = this.#channel.takeOutput();
    if (output.length > 0) await this.#writer.write(output).catch(cut);
  }

  /** Gives the first failure. A refusal that waits is still sent. */
  #fail(error: unknown): unknown {
    if (!this.#stop.signal.aborted) {
      this.#stop.abort(error);
      void this.#flush()
        .catch(ignore)
        .then(() => hangUp(this.#reader, this.#writer, error));
      this.#channel.dispose();
    }
    return this.#stop.signal.reason;
  }
}
