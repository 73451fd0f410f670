import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PLOTS } from "../bench/plots/figures.js";
import { ROOT } from "../../tests/system/support/index.js";

test("the plots show the figures of the manual's tables", () => {
  for (const [name, draw] of Object.entries(PLOTS)) {
    const stored = readFileSync(join(ROOT, "docs/plots", name), "utf8");
    assert.ok(stored === draw(), `${name} is out of date: run \`make plots\``);
  }
});
