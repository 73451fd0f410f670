// @ts-check
// For bench/benches/leakage. Each line of input has ciphertexts in hex, each with what the planted leak
// compares it with after a colon. Each line of output has the seconds that each took.

import { createInterface } from "node:readline";

import { buildComparisons } from "./comparisons.js";

/** @type {(text: string) => Buffer} */
const fromHex = (text) => Buffer.from(text, "hex");

const [scheme, ...values] = process.argv.slice(2);
const [publicKey, key, trial, secret] = values.map(fromHex);
// The profile of the smallest module that has the scheme.
const profile = scheme === "bf-bls12381" ? "wasm" : "wasm-fast";
/** @type {import("./comparisons.js").Call} */
const call = await (await import(await buildComparisons(profile))).load();
const handle = call("loadKey", { scheme, publicKey, key });
if (!secret.equals(call("decapsulate", { handle, ciphertext: trial })))
  throw new Error("the key is wrong");

for await (const line of createInterface(process.stdin)) {
  const batch = line.split(" ").map((sample) => sample.split(":").map(fromHex));
  const times = batch.map(([ciphertext, original]) => {
    const start = performance.now();
    call("decapsulate", { handle, ciphertext });
    original.every((byte, index) => byte === ciphertext[index]);
    return (performance.now() - start) / 1000;
  });
  console.log(times.join(" "));
}
