// @ts-check
// Byname beside its peers, in any engine. Every result is a median of milliseconds.

import PeerCryptID from "@cryptid/cryptid-js";
import * as age from "age-encryption";
import mcl from "mcl-wasm";
import { encryptOnG2RFC9380 } from "tlock-js/crypto/ibe.js";

import { getInstance } from "../dist/esm/cryptid/index.js";
import {
  Authority,
  Channel,
  decrypt,
  encrypt,
  open,
  seal,
  sign,
  verify,
} from "../dist/esm/index.js";
import { sideBySide, time } from "./timing.js";

/** The public key of drand's quicknet, for which tlock-js encrypts. */
const QUICKNET =
  "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c8c4b450b6a0a6c3ac6a5776a2d106451" +
  "0d1fec758c921cc22b0e17e63aaf4bcb5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a";

/**
 * @typedef {import("./comparisons.js").Comparisons} Comparisons
 * @typedef {import("../dist/esm/cryptid/index.js").CryptID} CryptID
 * @typedef {object} Vector CryptID's own, at MEDIUM.
 * @property {import("../dist/esm/cryptid/index.js").PublicParameters} publicParameters
 * @property {import("../dist/esm/cryptid/index.js").Point} privateKey
 * @property {unknown} identity
 * @property {string} message
 */

let identities = 0;
const newIdentity = () => `user${String(identities++)}@example.org`;

/**
 * @param {Vector} vector
 * @returns {Promise<Record<string, number[]>>}
 */
async function cryptId({ publicParameters, privateKey, identity, message }) {
  const ours = await getInstance();
  // Its build for browsers has its exports one level down.
  const peer = await (PeerCryptID.default ?? PeerCryptID).getInstance();
  /** @type {(work: (instance: CryptID) => unknown, rounds: number) => Promise<number[]>} */
  const both = (work, rounds) => sideBySide(rounds, [() => work(ours), 20], [() => work(peer), 1]);
  /** @type {(instance: CryptID) => unknown} */
  const encrypting = (instance) => instance.encrypt(publicParameters, newIdentity(), message);

  const first = [await time(() => encrypting(ours)), await time(() => encrypting(peer))];
  const { ciphertext } = peer.encrypt(publicParameters, identity, message);
  if (!ciphertext) throw new Error("CryptID failed to encrypt");
  /** @type {(instance: CryptID) => unknown} */
  const decrypting = (instance) => instance.decrypt(publicParameters, privateKey, ciphertext);
  return {
    cryptIdFirstEncrypt: first,
    cryptIdFirstDecrypt: [await time(() => decrypting(ours)), await time(() => decrypting(peer))],
    cryptIdEncrypt: await both(encrypting, 5),
    cryptIdDecrypt: await both(decrypting, 5),
  };
}

/**
 * @param {Comparisons} comparisons
 * @returns {Promise<number[]>}
 */
async function pairings({ load }) {
  const call = await load();
  await mcl.init(mcl.BLS12_381);
  const [p, q] = [mcl.hashAndMapToG1("p"), mcl.hashAndMapToG2("q")];
  const count = 20;
  const [batch = NaN, peer = NaN] = await sideBySide(
    11,
    [() => call("pairings", { count }), 1],
    [() => mcl.pairing(p, q), count],
  );
  return [batch / count, peer];
}

/** @returns {Promise<Record<string, number[]>>} */
async function sealedMessages() {
  const authority = await Authority.generate();
  const [params, key] = [authority.publicParams, await authority.extract("kim")];
  const sealed = await seal(params, "kim", "");
  await mcl.init(mcl.BLS12_381);
  const [p, q] = [mcl.hashAndMapToG1("p"), mcl.hashAndMapToG2("q")];
  /** @type {(work: () => unknown) => Promise<number[]>} */
  const besidePairing = (work) => sideBySide(21, [work, 20], [() => mcl.pairing(p, q), 20]);
  return {
    seal: await besidePairing(() => seal(params, newIdentity(), "")),
    sealAgain: await besidePairing(() => seal(params, "kim", "")),
    open: await besidePairing(() => open(key, sealed)),
  };
}

/** @returns {Promise<Record<string, number[]>>} */
async function crowds() {
  const authority = await Authority.generate();
  const [params, key] = [authority.publicParams, await authority.extract("kim")];
  const hello = (await Channel.connect(key, "kim")).takeOutput();
  /** @type {(allowed: string[]) => () => Promise<void>} */
  const accepting = (allowed) => async () => {
    const channel = await Channel.accept(key, allowed);
    await channel.receive(hello);
    channel.dispose();
  };
  const names = [...Array.from({ length: 999 }, newIdentity), "kim"];

  const data = new Blob([new Uint8Array(256 * 1024)]);
  const stream = async () => (await encrypt(params, "kim", data)).pipeTo(new WritableStream());
  /** @type {(count: number) => () => Promise<unknown>} */
  const atOnce = (count) => () => Promise.all(Array.from({ length: count }, stream));
  const [many = NaN, few = NaN] = await sideBySide(3, [atOnce(1000), 1], [atOnce(10), 20]);
  return {
    accept: await sideBySide(11, [accepting(names), 40], [accepting(["kim"]), 40]),
    streams: [many / 1000, few / 10],
  };
}

/** @returns {Promise<Record<string, number[]>>} */
async function defaultSchemes() {
  const start = performance.now();
  const authority = await Authority.generate();
  const loaded = performance.now() - start;
  const [params, key] = [authority.publicParams, await authority.extract("kim")];
  const short = crypto.getRandomValues(new Uint8Array(16));
  const master = Uint8Array.from(QUICKNET.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  const tlock = () => encryptOnG2RFC9380(master, new TextEncoder().encode(newIdentity()), short);
  const [file, signature] = [await encrypt(params, "kim", short), await sign(key, short)];

  const large = new Uint8Array(64 * 2 ** 20).fill(1);
  const [encrypter, decrypter] = [new age.Encrypter(), new age.Decrypter()];
  const ageKey = await age.generateX25519Identity();
  encrypter.addRecipient(await age.identityToRecipient(ageKey));
  decrypter.addIdentity(ageKey);
  const [ourFile, ageFile] = [await encrypt(params, "kim", large), await encrypter.encrypt(large)];
  const signedFile = await encrypt(params, "kim", large, { sign: key });
  return {
    load: [loaded],
    shortEncrypt: await sideBySide(
      11,
      [() => encrypt(params, newIdentity(), short), 20],
      [tlock, 4],
    ),
    shortDecrypt: await sideBySide(5, [() => decrypt(key, file), 20]),
    sign: await sideBySide(5, [() => sign(key, short), 100]),
    verify: await sideBySide(5, [() => verify(params, "kim", short, signature), 100]),
    largeEncrypt: await sideBySide(
      15,
      [() => encrypt(params, "kim", large), 1],
      [() => encrypter.encrypt(large), 1],
    ),
    largeDecrypt: await sideBySide(
      15,
      [() => decrypt(key, ourFile), 1],
      [() => decrypter.decrypt(ageFile), 1],
    ),
    signedEncrypt: await sideBySide(
      15,
      [() => encrypt(params, "kim", large, { sign: key }), 1],
      [() => encrypter.encrypt(large), 1],
    ),
    signedDecrypt: await sideBySide(
      15,
      [() => decrypt(key, signedFile, { authorities: params, from: "kim" }), 1],
      [() => decrypter.decrypt(ageFile), 1],
    ),
  };
}

/**
 * @param {Comparisons} comparisons
 * @param {Vector} vector
 * @returns {Promise<Record<string, number[]>>} For each work, Byname's time and then its peer's.
 */
export async function measure(comparisons, vector) {
  return {
    ...(await defaultSchemes()),
    ...(await sealedMessages()),
    ...(await crowds()),
    pairing: await pairings(comparisons),
    ...(await cryptId(vector)),
  };
}
