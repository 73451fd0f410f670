// @ts-check
// The primitives beside their peers, in any engine. Every result is a median of milliseconds.

import { p256 } from "@noble/curves/nist.js";
import { createHMAC, createSHA256 } from "hash-wasm";

import { cham, ecdhP256, hmacSha256 } from "../../dist/esm/primitives/index.js";
import { sideBySide } from "../timing.js";
import { cham64, cham128 } from "./plain-cham.js";

/** @typedef {() => Uint8Array | ArrayBuffer | Promise<Uint8Array | ArrayBuffer>} Work */

/** @type {(length: number) => Uint8Array<ArrayBuffer>} */
const random = (length) => Uint8Array.from({ length }, () => 256 * Math.random());

/**
 * They must all give the same bytes. A turn makes several calls, as one may be too short for the clock.
 * @type {(calls: number, ...works: Work[]) => Promise<number[]>}
 */
async function compare(calls, ...works) {
  const results = new Set();
  for (const work of works) results.add(new Uint8Array(await work()).join());
  if (results.size > 1) throw new Error("the contenders disagree");
  /** @type {(work: Work) => [() => Promise<void>, number]} */
  const turn = (work) => [
    async () => {
      for (let count = 0; count < calls; count++) await work();
    },
    1,
  ];
  return (await sideBySide(21, ...works.map(turn))).map((time) => time / calls);
}

/**
 * @param {import("../comparisons.js").Comparisons} comparisons
 * @returns {Promise<Record<string, number[]>>} For each work, Byname's time and then its peers'.
 */
export async function measure({ load }) {
  const call = await load();
  const [data, short, key, half] = [random(2 ** 20), random(64), random(32), random(16)];
  const [iv, iv64] = [random(16).fill(0, 12), random(8).fill(0, 4)];

  const { subtle } = crypto;
  const hmac = await createHMAC(createSHA256(), key);
  const hmacKey = await subtle.importKey("raw", key, { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  /** @type {(message: Uint8Array<ArrayBuffer>) => Work[]} */
  const tags = (message) => [
    () => hmacSha256(key, message),
    () => hmac.init().update(message).digest("binary"),
    () => subtle.sign("HMAC", hmacKey, message),
  ];

  const curve = { name: "ECDH", namedCurve: "P-256" };
  const { privateKey } = await subtle.generateKey(curve, true, ["deriveBits"]);
  const { d = "" } = await subtle.exportKey("jwk", privateKey);
  const secret = Uint8Array.from(atob(d.replaceAll("-", "+").replaceAll("_", "/")), (c) =>
    c.charCodeAt(0),
  );
  const { publicKey } = await ecdhP256.generateKeyPair();
  const inWebCrypto = async () => {
    const peer = await subtle.importKey("raw", publicKey, curve, false, []);
    return subtle.deriveBits({ name: "ECDH", public: peer }, privateKey, 256);
  };
  const methods = ["plain", "whole", "negating", "older"];

  return {
    cham64: await compare(
      2,
      () => cham.ctr("cham-64/128", half, iv64, data),
      () => cham64(half, iv64, data),
      () => call("plainCham", { withTables: false, key: half, nonce: iv64, data }),
      () => call("plainCham", { withTables: true, key: half, nonce: iv64, data }),
    ),
    cham128: await compare(
      4,
      () => cham.ctr("cham-128/128", half, iv, data),
      () => cham128(half, iv, data),
    ),
    cham256: await compare(
      4,
      () => cham.ctr("cham-128/256", key, iv, data),
      () => cham128(key, iv, data),
    ),
    hmacLong: await compare(4, ...tags(data)),
    hmacShort: await compare(1000, ...tags(short)),
    ecdh: await compare(
      10,
      () => ecdhP256.sharedSecret(secret, publicKey),
      () => p256.getSharedSecret(secret, publicKey).subarray(1),
      inWebCrypto,
    ),
    atomic: await compare(
      10,
      ...methods.map((method) => () => call("multiply", { method, secret, publicKey })),
    ),
  };
}
