// @ts-check
// Prints the speed of byname/primitives in each engine that is named (by default, in all).

import { ENGINES, measureIn, verdict } from "../engines.js";

/** @type {Record<string, [work: string, ...peers: [name: string, least?: number, most?: number][]]>} */
const ROWS = {
  cham64: [
    "CHAM-64/128, 1 MiB",
    ["JavaScript", 4],
    ["wasm without SIMD"],
    ["the same with tables"],
  ],
  cham128: ["CHAM-128/128, 1 MiB", ["JavaScript", 4]],
  cham256: ["CHAM-128/256, 1 MiB", ["JavaScript", 4]],
  hmacLong: ["HMAC, 1 MiB", ["hash-wasm", 1], ["WebCrypto"]],
  hmacShort: ["HMAC, 64 bytes", ["hash-wasm", 1], ["WebCrypto"]],
  ecdh: ["ECDH", ["@noble/curves", 4], ["WebCrypto"]],
  atomic: [
    "Plain wNAF",
    ["Byname's atomic blocks", 0, 1.11],
    ["the paper's, which negate"],
    ["the older, of four operations"],
  ],
};

for (const engine of ENGINES) {
  const times = await measureIn(engine, "./primitives/workloads.js");
  console.log(`\nMicroseconds in ${engine}, and each peer's time over that`);
  for (const [name, [work, ...peers]] of Object.entries(ROWS)) {
    const [ours = NaN, ...theirs] = times[name] ?? [];
    console.log(`  ${work.padEnd(36)}${(1000 * ours).toFixed(1).padStart(9)}`);
    peers.forEach(([peer, least, most = Infinity], index) => {
      const ratio = (theirs[index] ?? NaN) / ours;
      const target = least ? `at least ${least}` : `at most ${most}`;
      const judged =
        least === undefined
          ? ""
          : ` (target: ${target}, ${verdict(least <= ratio && ratio <= most)})`;
      console.log(`    ${peer.padEnd(34)}${ratio.toFixed(2).padStart(9)}${judged}`);
    });
  }
}
