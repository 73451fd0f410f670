// @ts-check
// Runs a script's `measure` in Node or in a browser.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

import { runPage } from "../../tests/system/support/browser.js";
import { buildComparisons } from "./comparisons.js";

const HERE = fileURLToPath(new URL(".", import.meta.url));

/** Those on the command line, or else all. */
export const ENGINES =
  process.argv.length > 2 ? process.argv.slice(2) : ["node", "chromium", "firefox"];

/** @type {(isMet: boolean) => string} */
export const verdict = (isMet) => (isMet ? "met" : "MISSED");

/**
 * @param {string} engine
 * @param {string} script
 * @param {object} [inputs]
 * @returns {Promise<Record<string, number[]>>}
 */
export async function measureIn(engine, script, inputs) {
  const comparisons = await buildComparisons("wasm-fast");
  if (engine === "node") return (await import(script)).measure(await import(comparisons), inputs);
  const folder = mkdtempSync(join(tmpdir(), "byname-bench-"));
  const contents = `
    import { measure } from ${JSON.stringify(script)};
    import * as comparisons from ${JSON.stringify(comparisons)};
    measure(comparisons, ${JSON.stringify(inputs)})
      .then((times) => ({ times }), (error) => ({ error: error + error.stack }))
      .then((result) => fetch("/result", { method: "POST", body: JSON.stringify(result) }));`;
  try {
    const outfile = join(folder, "bench.js");
    // The peers ask for these only where they find Node.
    const external = ["crypto", "fs", "path", "node:*"];
    await build({
      stdin: { contents, resolveDir: HERE },
      bundle: true,
      format: "esm",
      external,
      outfile,
    });
    writeFileSync(join(folder, "index.html"), '<script type="module" src="bench.js"></script>');
    return (await runPage(engine, folder, "index.html", 900)).times;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
