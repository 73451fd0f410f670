// @ts-check
// Builds dist/. `make js` installs the tools, and then runs this.

import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

import { bindings } from "./bindings.js";
import { notices } from "./notices.js";
import { compile } from "./wasm.js";

/**
 * Each module is a cargo feature of crates/wasm. `operations` names the file that gets its bindings.
 * The lattices, the other curves and the primitives need the unrolling that a build for size leaves out. ML-DSA
 * needs the larger stack.
 *
 * @type {{ feature: string, profile: "wasm" | "wasm-fast", operations?: string, stackKib?: number }[]}
 */
const MODULES = [
  { feature: "main", profile: "wasm" },
  { feature: "client", profile: "wasm" },
  { feature: "list", profile: "wasm", operations: "list" },
  { feature: "cryptid", profile: "wasm", operations: "cryptid" },
  { feature: "post-quantum", profile: "wasm-fast", stackKib: 384 },
  { feature: "everything", profile: "wasm-fast", operations: "main", stackKib: 384 },
  { feature: "primitives", profile: "wasm-fast", operations: "primitives", stackKib: 16 },
];

/** The modules among which src/modules.ts chooses, in its order. */
const BY_SIZE = ["main", "post-quantum", "everything"];

/** @type {Map<string, import("./wasm.js").Compiled>} */
const compiled = new Map();

/** @param {string} profile Each has its own folder and lock, so cargo builds two at once. */
async function compileAll(profile) {
  for (const module of MODULES.filter((each) => each.profile === profile)) {
    const result = await compile({ crate: "byname-wasm", ...module });
    compiled.set(module.feature, result);
    writeFileSync(`src/generated/${module.feature}.ts`, result.script);
    if (!module.operations) continue;
    const text = `import * as codec from "../../wasm/codec.js";\n\n${bindings(result.module)}`;
    writeFileSync(`src/generated/operations/${module.operations}.ts`, text);
  }
}

/** Lists every scheme with the smallest module that has it, by asking the modules themselves. */
async function listSchemes() {
  const contents = `
    export { schemes } from "./generated/operations/main.ts";
    export { Instance } from "./wasm/instance.ts";`;
  const stdin = { contents, resolveDir: resolve("src") };
  const [{ text }] = (await build({ stdin, bundle: true, format: "esm", write: false }))
    .outputFiles;
  const { Instance, schemes } = await import(`data:text/javascript,${encodeURIComponent(text)}`);

  /** @type {Record<string, { code: number }[]>[]} */
  const lists = BY_SIZE.map((name) => new Instance(compiled.get(name)?.module).call(schemes, {}));
  const kinds = Object.entries(lists[lists.length - 1]).map(([kind, all]) => [
    kind,
    all.map(({ code, ...info }) => {
      const module = lists.findIndex((list) => list[kind].some((each) => each.code === code));
      return { code, module, info };
    }),
  ]);
  writeFileSync(
    "src/generated/schemes.ts",
    'import type { Scheme, SchemeKind } from "../modules.js";\n\n' +
      "export const SCHEMES: Record<SchemeKind, readonly Scheme[]> = " +
      `${JSON.stringify(Object.fromEntries(kinds))};\n`,
  );
}

/**
 * @param {string} folder
 * @param {"module" | "commonjs"} type
 */
async function emit(folder, type) {
  const module = type === "module" ? "es2022" : "commonjs";
  const tsc = ["../node_modules/typescript/bin/tsc", "--module", module, "--outDir", folder];
  execFileSync(process.execPath, tsc, { stdio: "inherit" });
  // The zip library is copied in, so that the package has no dependencies and `require` works.
  const format = type === "module" ? "esm" : "cjs";
  await build({
    entryPoints: [resolve("src/zip/library.ts")],
    bundle: true,
    format,
    outdir: resolve(folder, "zip"),
  });
  writeFileSync(`${folder}/package.json`, JSON.stringify({ type, sideEffects: false }));
}

/** The build for browsers, with each module as a file that workerd compiles before the worker starts. */
function emitForWorkerd() {
  cpSync("dist/esm", "dist/workerd", { recursive: true });
  for (const [name, { binary }] of compiled) {
    const path = `dist/workerd/generated/${name}`;
    writeFileSync(`${path}.wasm`, binary);
    writeFileSync(`${path}.js`, `export { default as compiled } from "./${name}.wasm";\n`);
  }
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
for (const folder of ["src/generated", "dist"]) rmSync(folder, { recursive: true, force: true });
for (const folder of ["src/generated/operations", "dist"]) mkdirSync(folder, { recursive: true });

await Promise.all(["wasm", "wasm-fast"].map(compileAll));
await listSchemes();

await emit("dist/esm", "module");
await emit("dist/cjs", "commonjs");
emitForWorkerd();
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"])
  copyFileSync(`../${licence}`, `dist/${licence}`);
const crates = new Set([...compiled.values()].flatMap((each) => each.crates));
const bundled = notices([...crates, "../node_modules/client-zip"]);
writeFileSync("dist/NOTICES.txt", bundled + readFileSync("../LICENSE-APACHE", "utf8"));
