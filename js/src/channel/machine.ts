// A channel without I/O: bytes go in, and bytes come out.

import { anyOf, type Bytes, bytesOf, optionsOf } from "../arguments.js";
import { BynameError } from "../error.js";
import * as operations from "../generated/operations/main.js";
import {
  canonicalIdentity,
  type Identity,
  identityFrom,
  type IdentityInput,
} from "../identity/index.js";
import { type IdentityKey, KEYS, type Keys, type KeySet, keySetOf } from "../key.js";
import { largestOf, POST_QUANTUM } from "../modules.js";
import { chosenParams, inUse, type ParamsRecord, type PublicParams, resolve } from "../params.js";
import { type Cipher, cipherOf } from "../sealed.js";
import { SecretHolder } from "../secret-holder.js";
import type { Handle } from "../wasm/handle.js";
import type { Module } from "../wasm/module.js";
import { type Allowed, isAllowedBy, linesOf, type Predicate } from "./allowed.js";
import { ByteQueue } from "./byte-queue.js";

export type { Allowed };

export interface PeerOptions {
  /** The parameters of the key's authority, with a status. A revoked or replaced peer is refused. */
  params?: PublicParams | undefined;
}

export interface ChannelOptions extends PeerOptions {
  /** The cipher to use. The other side detects it. The default is ChaCha20-Poly1305. */
  cipher?: Cipher | undefined;
}

/** `ended` means that both sides have closed, and that each has received all the data. */
export type ChannelState = "handshake" | "open" | "ended" | "failed";

const [PREFIX_LENGTH, MAX_DATA_LENGTH] = [4, 64 * 1024];
/** A list of allowed names that is not empty, and has none. */
const NOBODY = "\n";

/**
 * One end of a connection between two names. Pass all incoming bytes to `receive`. After each method
 * call, send the bytes from `takeOutput`. For web streams, `connect` and `accept` do this for you.
 *
 * The examples of the methods continue this example.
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
  readonly #module: Module;
  /** A responder has no handle until the caller's hello comes. */
  #handle: Handle<"Channel"> | undefined;
  /** What a responder needs to answer that hello. */
  #responder: { keys: KeySet["secrets"]; params: ParamsRecord; allowed: string } | undefined;
  #predicate: Predicate | undefined;
  /** Set while the predicate decides. */
  #asking: Promise<void> | undefined;
  #claimed = "";
  #isProved = false;
  #hasClosed = false;
  #peerHasClosed = false;
  #failure: unknown;

  private constructor(moduleOfKeys: Module) {
    super();
    this.#module = largestOf([POST_QUANTUM, moduleOfKeys]);
  }

  /**
   * Starts a handshake with `to`. That name gets the current epoch and generation, if it needs them.
   *
   * @example
   * (await Channel.connect(key, "gateway")).state; // => "handshake"
   */
  static async connect(
    key: IdentityKey,
    to: IdentityInput,
    options?: ChannelOptions,
  ): Promise<Channel> {
    const { params: own, secret } = KEYS.of(key, "the key");
    const { cipher = "chacha20-poly1305", params: given } = optionsOf(options, {
      cipher: cipherOf,
      params: anyOf,
    });
    const params = chosenParams(own, given);
    const channel = new Channel(params.module);
    channel.#claimed = resolve(params, canonicalIdentity(to));
    const { handle, output } = await channel.#module.call(operations.callPeer, (instance) => ({
      key: secret,
      params: inUse(params, instance),
      to: channel.#claimed,
      cipher,
    }));
    channel.#handle = handle;
    channel.#output.push(output);
    return channel;
  }

  /**
   * Waits for a handshake addressed to any of `keys`. The keys must all come from one authority.
   *
   * @example
   * (await Channel.accept(key, ["sensor-17", "sensor-18"])).peer; // => undefined
   */
  static async accept(keys: Keys, allowed: Allowed, options?: PeerOptions): Promise<Channel> {
    const { keys: records, module, secrets } = keySetOf(keys);
    const [first, ...others] = records.filter(({ use }) => use !== "sign");
    if (!first)
      throw new BynameError(
        "no-matching-key",
        "a channel needs a decryption key, but none was given",
      );
    if (others.some(({ params }) => params.fingerprint !== first.params.fingerprint))
      throw new BynameError(
        "wrong-authority",
        "the keys of a channel must all come from one authority",
      );
    const params = chosenParams(first.params, optionsOf(options, { params: anyOf }).params);
    const channel = new Channel(module);
    const lines = await linesOf(allowed, channel.#module);
    if (typeof allowed === "function") channel.#predicate = allowed;
    await channel.#module.load();
    channel.#responder = { keys: secrets, params, allowed: lines };
    return channel;
  }

  get state(): ChannelState {
    return this.#state;
  }

  /** The peer's identity, once the peer has proved it. */
  get peer(): Identity | undefined {
    return this.#isProved ? identityFrom(this.#claimed) : undefined;
  }

  /** Whether the peer has closed its side, so that no more data will arrive. */
  get peerHasClosed(): boolean {
    return this.#peerHasClosed;
  }

  /**
   * The bytes to send to the peer now, which may be none. After a failure, they may tell the peer why.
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
   * Takes bytes from the peer, in pieces of any length, and returns the data that is complete and authentic.
   * If bad bytes follow good data, the data is returned, the state becomes `failed`, and the next call throws.
   *
   * @example
   * kim.send("hi");
   * const bytes = kim.takeOutput();
   * (await lee.receive(bytes.subarray(0, 10))).length; // => 0
   * new TextDecoder().decode(await lee.receive(bytes.subarray(10))); // => "hi"
   */
  receive(bytes: Bytes): Promise<Uint8Array<ArrayBuffer>> {
    return new Promise((fulfil) => {
      fulfil(this.#absorb(bytesOf(bytes, "the bytes").slice()));
    });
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
      const piece = bytes.subarray(start, start + MAX_DATA_LENGTH);
      this.#output.push(this.#live.call(operations.sendData, { data: piece }));
    }
  }

  /**
   * Tells the peer that this side will send no more data. The peer can still send. The peer gets its
   * receipt only after this call.
   *
   * @example
   * kim.close();
   * await lee.receive(kim.takeOutput());
   * lee.peerHasClosed; // => true
   */
  close(): void {
    this.#checkSending();
    this.#output.push(this.#live.call(operations.sendClose, {}));
    this.#hasClosed = true;
    if (this.#peerHasClosed) this.#sendReceipt();
  }

  /**
   * Call this when the connection has ended. It throws unless the channel's state is `ended`.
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
      if (this.#state === "open") this.#live.call(operations.checkChannelEnded, {});
      throw new BynameError(
        "cut",
        "the peer disconnected during the handshake; the peer may lack the key",
      );
    } catch (error) {
      throw this.#fail(error);
    }
  }

  /**
   * Wipes the channel's keys. If the channel has not ended, its state becomes `failed`.
   *
   * @example
   * kim.dispose();
   * kim.state; // => "failed"
   */
  dispose(): void {
    if (this.#state !== "ended")
      this.#fail(new BynameError("disposed", "this channel cannot be used after dispose()"));
    this.#handle?.close();
  }

  #absorb(bytes: Uint8Array): Uint8Array<ArrayBuffer> | Promise<Uint8Array<ArrayBuffer>> {
    const data = new ByteQueue();
    this.#checkSound();
    this.#input.push(bytes);
    try {
      while (!this.#asking && this.#input.length >= PREFIX_LENGTH) {
        const prefix = this.#input.peek(PREFIX_LENGTH);
        const length = this.#module.instance.call(operations.frameLength, { prefix });
        if (this.#input.length < length) break;
        const frame = this.#input.take(length);
        if (this.#state === "handshake") this.#shakeHands(frame);
        else data.push(this.#open(frame));
      }
    } catch (error) {
      const failure = this.#fail(error);
      if (data.length === 0) throw failure;
    }
    return this.#asking?.then(() => this.#absorb(new Uint8Array())) ?? data.take();
  }

  #shakeHands(frame: Uint8Array): void {
    const responder = this.#responder;
    this.#responder = undefined;
    if (!responder) {
      this.#output.push(this.#live.call(operations.finishHandshake, { frame }));
      [this.#state, this.#isProved] = ["open", true];
      return;
    }
    const answer = (allowed: string): Uint8Array => {
      const { instance } = this.#module;
      const values = {
        ...responder,
        allowed,
        params: inUse(responder.params, instance),
        hello: frame,
      };
      const { handle, output } = instance.call(operations.answerPeer, values);
      this.#handle?.close();
      this.#handle = handle;
      try {
        this.#claimed = handle.call(operations.claimedCaller, {});
      } catch (refusal) {
        this.#output.push(output);
        throw refusal;
      }
      return output;
    };
    const output = answer(responder.allowed);
    if (!this.#predicate) {
      this.#output.push(output);
      return;
    }
    this.#asking = isAllowedBy(this.#predicate, identityFrom(this.#claimed))
      .then((isAllowed) => {
        this.#checkSound();
        this.#output.push(isAllowed ? output : answer(NOBODY));
        this.#asking = undefined;
      })
      .catch((error: unknown) => {
        throw this.#fail(error);
      });
  }

  #open(frame: Uint8Array): Uint8Array {
    if (this.#state === "ended")
      throw new BynameError("malformed", "the peer sent more after the channel's end");
    const { data, isClose, isReceipt } = this.#live.call(operations.receiveRecord, { frame });
    if (isClose) {
      this.#peerHasClosed = true;
      if (this.#hasClosed) this.#sendReceipt();
    } else if (isReceipt) {
      if (!this.#hasClosed)
        throw new BynameError("malformed", "the peer sent a receipt before this side closed");
      this.#state = "ended";
    }
    return data;
  }

  #sendReceipt(): void {
    this.#output.push(this.#live.call(operations.sendReceipt, {}));
  }

  get #live(): Handle<"Channel"> {
    if (!this.#handle) throw new Error("the handshake has not begun");
    return this.#handle;
  }

  #checkSending(): void {
    this.#checkSound();
    if (this.#state === "handshake")
      throw new BynameError("out-of-turn", "cannot send or close before the handshake is complete");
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
