// @ts-check
// For bench/benches/leakage. Each line of input has ciphertexts in hex, each with what the planted leak
// compares it with after a colon. Each line of output has the seconds that each took.

import { createInterface } from "node:readline";

import { loadScheme } from "./family.js";

/** @type {(text: string) => Buffer} */
const fromHex = (text) => Buffer.from(text, "hex");

const [family, scheme, ...keys] = process.argv.slice(2);
const { call, attempt } = await loadScheme(family, scheme);
const [key] = call("decapsulator", ...keys.map(fromHex));

for await (const line of createInterface(process.stdin)) {
  const batch = line.split(" ").map((sample) => sample.split(":").map(fromHex));
  const calls = batch.map(([ciphertext, original]) => {
    const start = performance.now();
    const works = attempt("decapsulate", key, "kim", ciphertext);
    original.every((byte, index) => byte === ciphertext[index]);
    return { works, seconds: (performance.now() - start) / 1000 };
  });
  if (!calls.some(({ works }) => works)) throw new Error("the key opens nothing");
  console.log(calls.map(({ seconds }) => seconds).join(" "));
}
