// JavaScript and the command line agree on the longest curves, and on many lattice keys.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Authority } from "byname";

import { textOf, workspace } from "./support/index.js";
import { isSlow, STORED, testSchemes } from "./support/interop.js";

testSchemes(isSlow);

test("a stored lattice authority issues the command line's keys, for a thousand identities", async () => {
  const [cli, file] = [workspace(), join(STORED, "lattice-2048+vbnn-ristretto255/authority.key")];
  const names = Array.from({ length: 1000 }, (_, index) => `user${index}`);
  cli.write("names", names.join("\n"));
  cli.byname(
    "extract",
    "-m",
    file,
    "--batch",
    "names",
    "--epoch",
    "2026",
    "--use",
    "decrypt",
    "-o",
    "keys",
  );
  const authority = await Authority.parse(readFileSync(file));
  for (const id of names) {
    const key = await authority.extract({ id, epoch: "2026" }, { use: "decrypt" });
    assert.ok(key.serialize() === textOf(cli.read(`keys/${id}~2026.key`)), id);
  }
});
