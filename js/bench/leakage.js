// @ts-check
// For bench/benches/leakage. Each line of input has ciphertexts in hex, each with what the planted leak
// compares it with after a colon. Each line of output has the seconds that each took.

import { createInterface } from "node:readline";

import { loadScheme } from "./family.js";

/** @type {(text: string) => Buffer} */
const fromHex = (text) => Buffer.from(text, "hex");

const [family, scheme, ...values] = process.argv.slice(2);
const [publicKey, secretKey, trial, secret] = values.map(fromHex);
const { call, use, attempt } = await loadScheme(family, scheme);
const [key] = call("decapsulator", publicKey, secretKey);
if (!secret.equals(use("decapsulate", key, "kim", trial)[0])) throw new Error("the key is wrong");

for await (const line of createInterface(process.stdin)) {
  const batch = line.split(" ").map((sample) => sample.split(":").map(fromHex));
  const times = batch.map(([ciphertext, original]) => {
    const start = performance.now();
    attempt("decapsulate", key, "kim", ciphertext);
    original.every((byte, index) => byte === ciphertext[index]);
    return (performance.now() - start) / 1000;
  });
  console.log(times.join(" "));
}
