// @ts-check
// Draws docs/plots from the manual's tables.

import { writeFileSync } from "node:fs";

import { PLOTS } from "./figures.js";

for (const [name, draw] of Object.entries(PLOTS)) {
  writeFileSync(new URL(`../../../docs/plots/${name}`, import.meta.url), draw());
}
