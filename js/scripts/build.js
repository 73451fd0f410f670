// @ts-check
// Builds dist/. `make js` installs the tools, and then runs this.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { notices } from "./notices.js";
import { compile } from "./wasm.js";

/** The scheme families that the main module lacks. Each is a cargo feature of crates/wasm. */
const FAMILIES = ["bls12-381", "curves", "lattice", "shamir", "type1"];

/** @type {Set<string>} */
const linkedCrates = new Set();

/**
 * Writes a module as the script that src/wasm/lazy-module.ts loads.
 *
 * @param {string} name
 * @returns {WebAssembly.Module}
 */
function embed(name) {
  const { wasm, crates } = compile(name);
  for (const folder of crates) linkedCrates.add(folder);
  const gzipped = gzipSync(wasm, { level: 9 }).toString("base64");
  writeFileSync(`src/generated/${name}.ts`, `export const gzipped: string = "${gzipped}";\n`);
  return new WebAssembly.Module(wasm);
}

/**
 * Asks a family for its schemes, which the main module must know before that family is loaded. The
 * package's own loader cannot do this, as it is not compiled yet.
 *
 * @param {WebAssembly.Module} module
 * @returns {Record<string, string>} The facts about each, in base64, by its name.
 */
function listSchemes(module) {
  const unused = () => 0;
  const instance = new WebAssembly.Instance(module, { host: { random: unused } });
  const exports =
    /** @type {{ memory: WebAssembly.Memory, prepare(length: number): number, run(): number }} */
    (/** @type {unknown} */ (instance.exports));
  const request = Buffer.from("\x06\0\0\0family\0\0\0\0");
  const address = exports.prepare(request.length);
  request.copy(Buffer.from(exports.memory.buffer), address);

  const replyAddress = exports.run();
  const memory = Buffer.from(exports.memory.buffer);
  // The reply's length, and the empty field that stands for success.
  let offset = replyAddress + 8;
  const end = replyAddress + 4 + memory.readUInt32LE(replyAddress);
  const field = () => memory.subarray(offset + 4, (offset += 4 + memory.readUInt32LE(offset)));
  /** @type {Record<string, string>} */
  const schemes = {};
  while (offset < end) schemes[field().toString()] = field().toString("base64");
  return schemes;
}

/**
 * @param {string} folder
 * @param {"module" | "commonjs"} type
 */
function emit(folder, type) {
  const module = type === "module" ? "es2022" : "commonjs";
  const tsc = ["node_modules/typescript/bin/tsc", "--module", module, "--outDir", folder];
  execFileSync(process.execPath, tsc, { stdio: "inherit" });
  writeFileSync(`${folder}/package.json`, JSON.stringify({ type, sideEffects: false }));
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
for (const folder of ["src/generated", "dist"]) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
}

embed("main");
embed("cryptid");
embed("extended");
embed("primitives");
embed("transport");
const families = FAMILIES.map((name) => {
  const schemes = JSON.stringify(listSchemes(embed(name)));
  return `  { importer: () => import("./${name}.js"), schemes: ${schemes} },\n`;
});
writeFileSync(
  "src/generated/families.ts",
  'import type { Family } from "../wasm/lazy-module.js";\n\n' +
    `export const FAMILIES: readonly Family[] = [\n${families.join("")}];\n`,
);

emit("dist/esm", "module");
emit("dist/cjs", "commonjs");
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"])
  copyFileSync(`../${licence}`, `dist/${licence}`);
writeFileSync(
  "dist/NOTICES.txt",
  notices(linkedCrates) + readFileSync("../LICENSE-APACHE", "utf8"),
);
