// Signed packets, which need no connection and cannot be replayed.

import { anyOf, type Bytes, bytesOf, optionsOf, wrongType } from "./arguments.js";
import { type Allowed, isAllowedBy, linesOf } from "./channel/allowed.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import {
  canonicalIdentity,
  type Identity,
  identityFrom,
  type IdentityInput,
} from "./identity/index.js";
import { type IdentityKey, KEYS, type Keys, keySetOf } from "./key.js";
import { largestOf, POST_QUANTUM } from "./modules.js";
import { chosenParams, inUse, PARAMS, type PublicParams, resolve } from "./params.js";

export interface SendPacketOptions {
  /** Encrypts the payload to this receiver. No other then accepts the packet. */
  to?: IdentityInput | undefined;
  /** The parameters of the key's authority, with a status, which gives `to` its generation. */
  params?: PublicParams | undefined;
}

export interface ReceivePacketOptions {
  /** The keys that open sealed packets. */
  keys?: Keys | undefined;
  /** For how many seconds an epoch is accepted after its end. The default is 3,600. */
  graceSeconds?: number | undefined;
}

/**
 * Which counters of each sender were accepted. A `Map` serves until the program ends. To refuse replays after a
 * restart too, `set` must store its text before it returns or fulfils. Only one program may use a store.
 *
 * @example
 * const [packet, table] = [await sendPacket(key, 7, "21.5"), new Map()];
 * const windows = {
 *   get: async (sender) => table.get(sender),
 *   set: async (sender, text) => table.set(sender, text),
 * };
 * await receivePacket(params, null, packet, windows);
 * await receivePacket(params, null, packet, windows).catch((error) => error.code); // => "replayed"
 */
export interface Windows {
  get(sender: string): string | null | undefined | PromiseLike<string | null | undefined>;
  set(sender: string, window: string): unknown;
}

export interface ReceivedPacket {
  /** The sender's whole identity. */
  from: Identity;
  counter: bigint;
  payload: Uint8Array<ArrayBuffer>;
  /** Whether the payload was encrypted. */
  sealed: boolean;
}

/** More than any packet, so that the module refuses a longer one without receiving all of it. */
const MAX_LENGTH = 64 * 1024;

/**
 * Makes a packet with up to 48 KiB of payload. Never use a counter twice with one key.
 *
 * @example
 * (await sendPacket(await authority.extract("sensor-17"), 1, "21.5")).length; // => 3 + 9 + 4 + 96
 */
export async function sendPacket(
  key: IdentityKey,
  counter: number | bigint,
  payload: Bytes,
  options?: SendPacketOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  const { params: own, secret } = KEYS.of(key, "the key");
  const isWhole = typeof counter === "bigint" || Number.isSafeInteger(counter);
  if (!isWhole || counter < 0 || counter >= 2 ** 64)
    throw new BynameError(
      "invalid-argument",
      "the counter must be a whole number from 0 to 2^64 - 1",
    );
  const bytes = new Uint8Array(8);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(counter));
  const { to, params: given } = optionsOf(options, { to: anyOf, params: anyOf });
  const params = chosenParams(own, given);
  const values = {
    key: secret,
    counter: bytes,
    payload: bytesOf(payload, "the payload").subarray(0, MAX_LENGTH),
    to: to === undefined ? undefined : resolve(params, canonicalIdentity(to as IdentityInput)),
  };
  const module = largestOf([POST_QUANTUM, params.module]);
  return module.call(operations.sendPacket, (instance) => ({
    ...values,
    params: inUse(params, instance),
  }));
}

/**
 * Checks a packet, records its counter in `windows`, and only then returns it. A packet that fails changes nothing.
 * If `params` has a status, a revoked sender fails.
 *
 * @example
 * const [packet, windows] = [await sendPacket(key, 7, "21.5"), new Map()];
 * const { from, counter } = await receivePacket(params, "kim@example.org", packet, windows);
 * [from.id, counter]; // => ["kim@example.org", 7n]
 * await receivePacket(params, null, packet, windows).catch((error) => error.code); // => "replayed"
 */
export async function receivePacket(
  params: PublicParams,
  from: Allowed,
  packet: Uint8Array | ArrayBuffer,
  windows: Windows,
  options?: ReceivePacketOptions,
): Promise<ReceivedPacket> {
  const record = PARAMS.of(params, "params");
  if (typeof packet === "string")
    throw wrongType("the packet", "bytes, decoded from any base64", packet);
  const bytes = bytesOf(packet, "the packet").slice(0, MAX_LENGTH);
  const store = Object(windows) as Partial<Windows>;
  if (typeof store.get !== "function" || typeof store.set !== "function")
    throw wrongType("windows", "a Map, or an object with get and set", windows);
  const { keys = keySetOf([]), graceSeconds } = optionsOf(options, {
    keys: keySetOf,
    graceSeconds: secondsOf,
  });
  const module = largestOf([POST_QUANTUM, record.module, keys.module]);

  const allowed = await linesOf(from, module);
  const { sender, isListed } = await module.call(operations.claimedSender, (instance) => ({
    params: inUse(record, instance),
    allowed,
    packet: bytes,
  }));
  const isAllowed =
    typeof from === "function"
      ? await isAllowedBy(from, identityFrom(sender))
      : from === null || isListed;
  if (!isAllowed)
    throw new BynameError(
      "wrong-signer",
      `the packet claims to be from ${sender}, who is not allowed`,
    );

  const name = `${record.fingerprint} ${sender}`;
  return inTurn(name, async () => {
    const seen = windowFrom((await windows.get(name)) ?? "0".repeat(32));
    const { counter, window, ...rest } = await module.call(
      operations.receivePacket,
      (instance) => ({
        params: inUse(record, instance),
        keys: keys.secrets,
        packet: bytes,
        grace: graceSeconds,
        window: seen,
      }),
    );
    await windows.set(name, hexOf(window));
    return { from: identityFrom(sender), counter: BigInt(`0x${hexOf(counter)}`), ...rest };
  });
}

function secondsOf(value: unknown, name: string): number {
  if (Number.isInteger(value) && (value as number) >= 0 && (value as number) < 2 ** 32)
    return value as number;
  throw new BynameError("invalid-argument", `${name} must be a whole number from 0 to 2^32 - 1`);
}

function hexOf(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function windowFrom(stored: unknown): Uint8Array {
  if (typeof stored !== "string" || !/^[\da-f]{32}$/.test(stored))
    throw new BynameError(
      "storage-failed",
      "windows.get did not return the text that windows.set was given",
    );
  return Uint8Array.from({ length: 16 }, (_, place) =>
    parseInt(stored.slice(2 * place, 2 * place + 2), 16),
  );
}

const turns = new Map<string, Promise<unknown>>();

/** Two copies of a packet must not both read the window before either has written it. */
async function inTurn<T>(name: string, work: () => Promise<T>): Promise<T> {
  const turn = (turns.get(name) ?? Promise.resolve()).then(work, work);
  turns.set(name, turn);
  try {
    return await turn;
  } finally {
    if (turns.get(name) === turn) turns.delete(name);
  }
}
