// A channel without I/O: bytes go in, and bytes come out.

import { type Bytes, bytesOf, listOf, optionsOf } from "../arguments.js";
import { BynameError, type ErrorCode } from "../error.js";
import {
  canonicalIdentity,
  type Identity,
  identityFrom,
  type IdentityInput,
} from "../identity/index.js";
import { authoritiesOf, type IdentityKey, KEYS, type Keys, keysOf } from "../key.js";
import { resolve } from "../params.js";
import { type Cipher, cipherOf } from "../sealed.js";
import { SecretHolder } from "../secret-holder.js";
import { withEngine } from "../wasm/engine.js";
import { EXTENDED } from "../wasm/extended.js";
import { Handle } from "../wasm/handle.js";
import { ignore } from "../wasm/instance.js";
import type { Field } from "../wasm/message.js";
import { ByteQueue } from "./byte-queue.js";

export interface ChannelOptions {
  /** The caller chooses, and the other side follows. The default is ChaCha20-Poly1305. */
  cipher?: Cipher | undefined;
}

/** Anyone who has every attribute of one of these. `null` is anyone of the authority. */
export type Allowed = IdentityInput | readonly IdentityInput[] | null;

/** `ended` means that both sides have closed, and that each has all that the other sent. */
export type ChannelState = "handshake" | "open" | "ended" | "failed";

const [PREFIX_LENGTH, MAX_DATA_LENGTH] = [4, 64 * 1024];
const now = (): number => Math.floor(Date.now() / 1000);

/**
 * One end of a connection between two names. Give `receive` all that arrives, and after each call send
 * what `takeOutput` gives. For streams, `connect` and `accept` do that.
 *
 * The methods' examples go on from this one.
 *
 * @example
 * const kim = await Channel.connect(key, "lee");
 * const lee = await Channel.accept(await authority.extract("lee"), "kim@example.org");
 * await lee.receive(kim.takeOutput());
 * await kim.receive(lee.takeOutput());
 * await lee.receive(kim.takeOutput());
 * [lee.state, lee.peer, lee.peerHasClosed]; // => ["open", { id: "kim@example.org" }, false]
 */
export class Channel extends SecretHolder {
  readonly #input = new ByteQueue();
  readonly #output = new ByteQueue();
  #state: ChannelState = "handshake";
  #handle: Handle | undefined;
  /** For a responder that has had no hello yet. */
  #admission: (() => Field[]) | undefined;
  #claimed = "";
  #isProved = false;
  #hasClosed = false;
  #peerHasClosed = false;
  #failure: unknown;
  #turn: Promise<unknown> = Promise.resolve();

  private constructor() {
    super();
  }

  /**
   * Calls `to`, which gains the current epoch if the authority has a period.
   *
   * @example
   * (await Channel.connect(key, "gateway")).state; // => "handshake"
   */
  static async connect(
    key: IdentityKey,
    to: IdentityInput,
    options?: ChannelOptions,
  ): Promise<Channel> {
    const { params, secret } = KEYS.of(key, "the key");
    const { cipher = "chacha20-poly1305" } = optionsOf(options, { cipher: cipherOf });
    const channel = new Channel();
    const peer = (channel.#claimed = resolve(params, canonicalIdentity(to)));
    await withEngine((engine) => {
      engine.call(["call", ...secret.fields, peer, now(), cipher], (reply) => {
        channel.#handle = new Handle(engine, reply.number());
        channel.#output.push(reply.bytes());
      });
    }, EXTENDED);
    return channel;
  }

  /**
   * Waits for a call for any of `keys`, which are of one authority.
   *
   * @example
   * (await Channel.accept(key, ["sensor-17", "sensor-18"])).peer; // => undefined
   */
  static async accept(keys: Keys, allowed: Allowed): Promise<Channel> {
    const [keyFields, { size }] = [keysOf(keys), authoritiesOf(keys)];
    if (size === 0) throw new BynameError("no-matching-key", "a channel takes a decryption key");
    if (size > 1)
      throw new BynameError("wrong-authority", "a channel takes the keys of only one authority");
    const patterns =
      allowed === null ? [] : listOf(allowed).map((it) => canonicalIdentity(it as IdentityInput));
    if (allowed !== null && patterns.length === 0) {
      throw new BynameError("invalid-argument", "nobody is allowed; for anyone, pass null");
    }
    await withEngine((engine) => {
      for (const pattern of patterns) engine.call(["check-identity", pattern], ignore);
    }, EXTENDED);
    const channel = new Channel();
    channel.#admission = () => [patterns.length, ...patterns, ...keyFields()];
    return channel;
  }

  get state(): ChannelState {
    return this.#state;
  }

  /** Who is at the other end, once they have proved it. */
  get peer(): Identity | undefined {
    return this.#isProved ? identityFrom(this.#claimed) : undefined;
  }

  /** Whether all of the peer's data has come. */
  get peerHasClosed(): boolean {
    return this.#peerHasClosed;
  }

  /**
   * What to send now, if anything. After a failure, it may tell the peer why.
   *
   * @example
   * kim.send("hello");
   * kim.takeOutput().length; // => 5 + 20
   * kim.takeOutput().length; // => 0
   */
  takeOutput(): Uint8Array<ArrayBuffer> {
    return this.#output.take();
  }

  /**
   * Takes any piece of what the peer sent, and gives the authentic data that it completes. If a fault follows
   * such data, the state is `failed` and the next call throws.
   *
   * @example
   * kim.send("hi");
   * const bytes = kim.takeOutput();
   * (await lee.receive(bytes.subarray(0, 10))).length; // => 0
   * new TextDecoder().decode(await lee.receive(bytes.subarray(10))); // => "hi"
   */
  async receive(bytes: Bytes): Promise<Uint8Array<ArrayBuffer>> {
    const copy = bytesOf(bytes, "the bytes").slice();
    const data = this.#turn.then(() => this.#absorb(copy));
    this.#turn = data.catch(ignore);
    return data;
  }

  /**
   * Adds `data` to the output. The channel must be open.
   *
   * @example
   * lee.send("hello");
   * new TextDecoder().decode(await kim.receive(lee.takeOutput())); // => "hello"
   */
  send(data: Bytes): void {
    const bytes = bytesOf(data, "the data");
    this.#checkSending();
    for (let start = 0; start < bytes.length; start += MAX_DATA_LENGTH) {
      this.#emit("send", bytes.subarray(start, start + MAX_DATA_LENGTH));
    }
  }

  /**
   * Says that no more data will come. The peer can still send, and gets no receipt before this.
   *
   * @example
   * kim.close();
   * await lee.receive(kim.takeOutput());
   * lee.peerHasClosed; // => true
   */
  close(): void {
    this.#checkSending();
    this.#emit("close");
    this.#hasClosed = true;
    if (this.#peerHasClosed) this.#emit("confirm");
  }

  /**
   * Call this when the connection ends, and `receive` has settled. It throws unless that end is clean.
   *
   * @example
   * kim.close();
   * await lee.receive(kim.takeOutput());
   * lee.close();
   * await kim.receive(lee.takeOutput());
   * kim.end();
   * kim.state; // => "ended"
   */
  end(): void {
    if (this.#state === "ended") return;
    this.#checkSound();
    try {
      if (this.#state === "open") this.#emit("check-ended");
      throw new BynameError("cut", "the peer hung up during the handshake: it may lack the key");
    } catch (error) {
      throw this.#fail(error);
    }
  }

  /**
   * Wipes its keys. A channel that has not ended fails.
   *
   * @example
   * kim.dispose();
   * kim.state; // => "failed"
   */
  dispose(): void {
    if (this.#state !== "ended")
      this.#fail(new BynameError("disposed", "this channel was disposed of"));
    this.#handle?.close();
  }

  async #absorb(bytes: Uint8Array): Promise<Uint8Array<ArrayBuffer>> {
    const data = new ByteQueue();
    this.#checkSound();
    this.#input.push(bytes);
    try {
      while (this.#input.length >= PREFIX_LENGTH) {
        const request = ["frame-length", this.#input.peek(PREFIX_LENGTH)];
        const length = await withEngine(
          (it) => it.call(request, (reply) => reply.number()),
          EXTENDED,
        );
        this.#checkSound();
        if (this.#input.length < length) break;
        const frame = this.#input.take(length);
        if (this.#state === "handshake") await this.#shakeHands(frame);
        else data.push(this.#open(frame));
      }
    } catch (error) {
      const failure = this.#fail(error);
      if (data.length === 0) throw failure;
    }
    return data.take();
  }

  async #shakeHands(frame: Uint8Array): Promise<void> {
    const admission = this.#admission;
    this.#admission = undefined;
    if (!admission) {
      this.#emit("finish", frame);
      [this.#state, this.#isProved] = ["open", true];
      return;
    }
    await withEngine((engine) => {
      this.#checkSound();
      engine.call(["answer", frame, now(), ...admission()], (reply) => {
        this.#output.push(reply.bytes());
        const code = reply.text();
        if (code) throw new BynameError(code as ErrorCode, reply.text());
        [this.#handle, this.#claimed] = [new Handle(engine, reply.number()), reply.text()];
      });
    }, EXTENDED);
  }

  #open(frame: Uint8Array): Uint8Array {
    if (this.#state === "ended")
      throw new BynameError("malformed", "the peer sent more after the channel's end");
    const opened = this.#handle?.call(
      "receive",
      [frame],
      (reply) => [reply.bytes(), reply.text()] as const,
    );
    const [data = new Uint8Array(), event] = opened ?? [];
    if (event === "close") {
      this.#peerHasClosed = true;
      if (this.#hasClosed) this.#emit("confirm");
    } else if (event === "receipt") {
      if (!this.#hasClosed) throw new BynameError("malformed", "the peer's receipt came too early");
      this.#state = "ended";
    }
    return data;
  }

  #emit(operation: string, input?: Uint8Array): void {
    this.#handle?.call(operation, [input], (reply) => {
      this.#output.push(reply.bytes());
    });
  }

  #checkSending(): void {
    this.#checkSound();
    if (this.#state === "handshake")
      throw new BynameError("out-of-turn", "the handshake is not done");
    if (this.#hasClosed) throw new BynameError("out-of-turn", "this side of the channel is closed");
  }

  #checkSound(): void {
    if (this.#state === "failed") throw this.#failure;
  }

  /** Gives the first failure, which every later call throws too. */
  #fail(error: unknown): unknown {
    this.#state = "failed";
    this.#handle?.close();
    return (this.#failure ??= error);
  }
}
