// @ts-check
// Compiles one WebAssembly module: a cargo feature of crates/wasm.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const TARGET = "wasm32-unknown-unknown";
const OUTPUT = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", TARGET);

/** These need the unrolling that a build for size leaves out. */
const BUILT_FOR_SPEED = ["comparisons", "curves", "lattice", "primitives"];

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
 * @param {string} name
 * @returns {{ wasm: Buffer<ArrayBuffer>, crates: string[] }} With the folders of others' crates in it.
 */
export function compile(name) {
  const profile = BUILT_FOR_SPEED.includes(name) ? "wasm-fast" : "wasm";
  const build = ["rustc", "-p", "byname-wasm", "--profile", profile, "--target", TARGET];
  // JavaScript wipes the whole stack after each call, so it is small.
  const linking = ["--", `-Clink-arg=-zstack-size=${1024 * (name === "primitives" ? 16 : 128)}`];
  const messages = execFileSync(
    join(ROOT, "scripts/cargo-wasm.sh"),
    [...build, "--features", name, "--message-format=json-render-diagnostics", ...linking],
    { stdio: ["inherit", "pipe", "inherit"], encoding: "utf8" },
  );

  const linked = join(OUTPUT, profile, "byname_wasm.wasm");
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
  const optimized = join(OUTPUT, profile, `${name}-${digest.slice(0, 16)}.wasm`);
  if (!existsSync(optimized)) {
    execFileSync("wasm-opt", [...options, linked, "-o", `${optimized}.part`], { stdio: "inherit" });
    renameSync(`${optimized}.part`, optimized);
  }
  return { wasm: readFileSync(optimized), crates: foreignCrates(messages) };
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
