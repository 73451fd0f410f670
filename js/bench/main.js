// @ts-check
// Prints the package's sizes, and its speed in each engine that is named (by default, in all).

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { ENGINES, measureIn, verdict } from "./engines.js";

const HERE = fileURLToPath(new URL(".", import.meta.url));

/** @type {Record<string, [work: string, peer?: string, target?: number]>} */
const ROWS = {
  load: ["Load, and make an authority"],
  shortEncrypt: ["Encrypt 16 bytes", "tlock-js", 4],
  shortDecrypt: ["Decrypt them"],
  sign: ["Sign them"],
  verify: ["Verify them"],
  pairing: ["One pairing", "mcl-wasm"],
  seal: ["Seal to a new name", "a pairing in mcl-wasm", 0.91],
  sealAgain: ["Seal to a name used before", "a pairing in mcl-wasm", 2],
  open: ["Open", "a pairing in mcl-wasm", 0.91],
  accept: ["Accept one of 1,000 names", "with one name"],
  streams: ["Each of 1,000 streams at once", "each of 10", 0.5],
  largeEncrypt: ["Encrypt 64 MiB", "age-encryption", 3],
  largeDecrypt: ["Decrypt 64 MiB", "age-encryption"],
  signedEncrypt: ["Sign and encrypt 64 MiB", "age-encryption", 1],
  signedDecrypt: ["Verify and decrypt 64 MiB", "age-encryption", 1],
  cryptIdEncrypt: ["cryptid: encrypt at MEDIUM", "CryptID", 75],
  cryptIdDecrypt: ["cryptid: decrypt at MEDIUM", "CryptID", 75],
  cryptIdFirstEncrypt: ["cryptid: the first encryption", "CryptID"],
  cryptIdFirstDecrypt: ["cryptid: the first decryption", "CryptID"],
};

const SIZE_TARGETS = new Map(Object.entries({ main: 160_000, cryptid: 48_000 }));

async function printSizes() {
  console.log("\nBytes, gzipped");
  const folder = join(HERE, "../dist/esm/generated");
  const names = readdirSync(folder).flatMap((file) => file.match(/^(?!schemes).*(?=\.js$)/) ?? []);
  for (const name of names) {
    const [script, target] = [join(folder, `${name}.js`), SIZE_TARGETS.get(name)];
    const { length } = Buffer.from((await import(script)).gzipped, "base64");
    const served = gzipSync(readFileSync(script)).length;
    const judged = target ? ` (target: at most ${target}, ${verdict(length <= target)})` : "";
    console.log(`  ${name}: ${length} of wasm${judged}; ${served} as a script`);
  }
}

const vectors = join(HERE, "../test/vectors/cryptid.json");
/** @type {(import("./workloads.js").Vector & { level: string })[]} */
const stored = JSON.parse(readFileSync(vectors, "utf8")).stored;
const vector = stored.find(({ level }) => level === "MEDIUM");
if (!vector) throw new Error("there is no vector at MEDIUM");

await printSizes();
for (const engine of ENGINES) {
  const times = await measureIn(engine, "./workloads.js", vector);
  console.log(`\nMilliseconds, in ${engine}`);
  for (const [name, [work, peer, target]] of Object.entries(ROWS)) {
    const [ours = NaN, theirs = NaN] = times[name] ?? [];
    const beside = peer
      ? `  ${peer} ${theirs.toFixed(2)}: ${(theirs / ours).toFixed(2)} times as fast`
      : "";
    const isJudged = target && engine === "node";
    const judged = isJudged ? ` (target: ${target}, ${verdict(theirs / ours >= target)})` : "";
    console.log(`  ${work.padEnd(30)}${ours.toFixed(2).padStart(8)}${beside}${judged}`);
  }
}
console.log(
  "\nCryptID tests its prime again on every call. Byname does that once for each set of parameters.",
);
