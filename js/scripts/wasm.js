// @ts-check
// Compiles one WebAssembly module.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TARGET = "wasm32-unknown-unknown";
export const OUTPUT = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", TARGET);

/**
 * Inlining every function that has one caller, as wasm-opt would, compresses worse. Control flow that
 * is taken apart and built again compresses better.
 */
const FOR_SIZE = "--one-caller-inline-max-function-size=100 --flatten --rereloop -Os -Os -Os".split(
  " ",
);

/** Those that Rust uses. No others are enabled, so wasm-opt raises no engine's minimum version. */
const FEATURES = ["simd", "bulk-memory", "sign-ext", "nontrapping-float-to-int", "mutable-globals"];

/**
 * @typedef {object} Compiled
 * @property {string} script The module, as src/wasm/module.ts loads it.
 * @property {Buffer} binary
 * @property {WebAssembly.Module} module
 * @property {string[]} crates The folders of others' crates in it.
 */

/**
 * @param {string} program
 * @param {string[]} args
 * @returns {Promise<string>} Its standard output.
 */
async function run(program, args) {
  const running = promisify(execFile)(program, args, { maxBuffer: 2 ** 26 });
  running.child.stderr?.pipe(process.stderr, { end: false });
  return (await running).stdout;
}

/**
 * Two builds of one crate under one profile write the same file, so they must not run at once.
 *
 * @param {{ crate: string, feature?: string, profile: "wasm" | "wasm-fast", stackKib?: number }} module
 * @returns {Promise<Compiled>}
 */
export async function compile({ crate, feature, profile, stackKib = 128 }) {
  const messages = await run(join(ROOT, "scripts/cargo-wasm.sh"), [
    ...["rustc", "-p", crate, "--crate-type=cdylib", "--profile", profile, "--target", TARGET],
    ...(feature ? ["--features", feature] : []),
    "--message-format=json-render-diagnostics",
    // JavaScript wipes the whole stack after each call, so it is small.
    ...["--", `-Clink-arg=-zstack-size=${1024 * stackKib}`],
  ]);

  const linked = join(OUTPUT, profile, `${crate.replaceAll("-", "_")}.wasm`);
  const options = [
    ...(profile === "wasm" ? FOR_SIZE : ["-O2"]),
    "--zero-filled-memory",
    "--low-memory-unused",
    ...FEATURES.map((feature) => `--enable-${feature}`),
  ];
  const digest = createHash("sha256")
    .update(options.join())
    .update(readFileSync(linked))
    .digest("hex");
  const optimized = join(OUTPUT, profile, `${feature ?? crate}-${digest.slice(0, 16)}.wasm`);
  if (!existsSync(optimized)) {
    await run("wasm-opt", [...options, linked, "-o", `${optimized}.part`]);
    renameSync(`${optimized}.part`, optimized);
  }
  const wasm = readFileSync(optimized);
  const binary = withoutCustomSections(wasm);
  // A lower memLevel starts new Huffman tables more often, which suits code mixed with tables.
  const gzipped = gzipSync(binary, { level: 9, memLevel: 6 }).toString("base64");
  return {
    script: `export const gzipped: string = "${gzipped}";\n`,
    binary,
    module: new WebAssembly.Module(wasm),
    crates: foreignCrates(messages),
  };
}

/**
 * Only the build reads the declarations, and wasm-opt cannot remove them.
 *
 * @param {Buffer} wasm
 * @returns {Buffer}
 */
function withoutCustomSections(wasm) {
  const kept = [wasm.subarray(0, 8)];
  for (let start = 8, end; start < wasm.length; start = end) {
    // A section has an id, which is 0 for a custom one, and then its length in LEB128.
    let [length, shift] = [0, 0];
    end = start + 1;
    do length += (wasm[end] & 0x7f) << (7 * shift++);
    while (wasm[end++] & 0x80);
    end += length;
    if (wasm[start] !== 0) kept.push(wasm.subarray(start, end));
  }
  return Buffer.concat(kept);
}

/**
 * @param {string} messages What cargo says of a build.
 * @returns {string[]}
 */
function foreignCrates(messages) {
  /** @type {{ package_id?: string, manifest_path: string, filenames?: string[] }[]} */
  const parsed = messages
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return parsed
    .filter(
      ({ package_id: id, filenames }) =>
        !id?.startsWith("path+") && filenames?.[0]?.includes(TARGET),
    )
    .map(({ manifest_path: manifest }) => dirname(manifest));
}
