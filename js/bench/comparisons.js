// @ts-check
// Builds bench/wasm, the module that only the benchmarks use.

import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

import { bindings } from "../scripts/bindings.js";
import { compile, OUTPUT } from "../scripts/wasm.js";

/**
 * @typedef {(operation: string, values: object) => any} Call
 * @typedef {{ load: () => Promise<Call> }} Comparisons
 */

/**
 * @param {"wasm" | "wasm-fast"} profile
 * @returns {Promise<string>} The path of a script that exports {@link Comparisons}, for any engine.
 */
export async function buildComparisons(profile) {
  const { script, module } = await compile({ crate: "byname-bench-wasm", profile });
  const contents = `
    import { Module } from "./module.js";
    import * as codec from "./codec.js";
    namespace operations { ${bindings(module)} }
    ${script}
    export async function load() {
      const module = new Module(async () => ({ gzipped }));
      await module.load();
      return (name, values) => module.instance.call(operations[name], values);
    }`;
  const resolveDir = fileURLToPath(new URL("../dist/esm/wasm", import.meta.url));
  const outfile = join(OUTPUT, profile, "comparisons.mjs");
  await build({
    stdin: { contents, resolveDir, loader: "ts" },
    bundle: true,
    format: "esm",
    outfile,
  });
  return outfile;
}
