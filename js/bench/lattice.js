// @ts-check
// For bench/benches/lattice.rs. Each line of input is a count and some work for a lattice scheme in
// WebAssembly; each line of output is the mean seconds of one call, with its copying and wiping.

import { createInterface } from "node:readline";

import { buildComparisons } from "./comparisons.js";

const scheme = process.argv[2];
/** @type {import("./comparisons.js").Call} */
const call = await (await import(await buildComparisons("wasm-fast"))).load();

const { secret, publicKey } = call("setup", { scheme });
const authority = call("loadAuthority", { scheme, secret, publicKey });
const kim = { handle: authority, identity: new TextEncoder().encode("kim") };
const key = call("loadKey", { scheme, publicKey, key: call("extract", kim) });
const ciphertext = call("encapsulate", kim);

const counter = new Uint32Array(1);
const other = { handle: authority, identity: new Uint8Array(counter.buffer) };
const newName = () => (counter[0]++, other);

/** @type {Record<string, () => unknown>} */
const WORKS = {
  "encapsulate, prepared": () => call("encapsulate", kim),
  "encapsulate, new identity": () => call("encapsulate", newName()),
  decapsulate: () => call("decapsulate", { handle: key, ciphertext }),
  extract: () => call("extract", newName()),
  setup: () => call("setup", { scheme }),
};

for await (const line of createInterface(process.stdin)) {
  const [calls, work] = [parseInt(line), WORKS[line.slice(line.indexOf(" ") + 1)]];
  const start = performance.now();
  for (let count = 0; count < calls; count++) work();
  console.log(((performance.now() - start) / 1000 / calls).toFixed(9));
}
