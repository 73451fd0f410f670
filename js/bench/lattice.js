// @ts-check
// For bench/benches/lattice.rs. Each line of input is a count and some work for the package's lattice
// module; each line of output is the mean seconds of one call, with its copying and wiping.

import { createInterface } from "node:readline";

import { loadScheme } from "./family.js";

const { call, use } = await loadScheme("lattice", process.argv[2]);

const [secret, publicKey] = call("setup");
const [[issuer], [encapsulator]] = [
  call("issuer", secret, publicKey),
  call("encapsulator", publicKey),
];
const [decapsulator] = call("decapsulator", publicKey, use("extract", issuer, "kim")[0]);
const [, ciphertext] = use("encapsulate", encapsulator, "kim");

const counter = new Uint32Array(1);
const name = new Uint8Array(counter.buffer);
const newName = () => (counter[0]++, name);

/** @type {Record<string, () => unknown>} */
const WORKS = {
  "encapsulate, prepared": () => use("encapsulate", encapsulator, "kim"),
  "encapsulate, new identity": () => use("encapsulate", encapsulator, newName()),
  decapsulate: () => use("decapsulate", decapsulator, "kim", ciphertext),
  extract: () => use("extract", issuer, newName()),
  setup: () => call("setup"),
};

for await (const line of createInterface(process.stdin)) {
  const [calls, work] = [parseInt(line), WORKS[line.slice(line.indexOf(" ") + 1)]];
  const start = performance.now();
  for (let count = 0; count < calls; count++) work();
  console.log(((performance.now() - start) / 1000 / calls).toFixed(9));
}
