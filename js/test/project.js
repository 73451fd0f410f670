// A user's project, made from consumer/, with the package installed in it.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";

import { ROOT, workspace } from "../../tests/system/support/index.js";

const ROUND_TRIP = ["hello ", "kim@example.org", "malformed"];
export const EXPECTED = [...Array(5).fill(ROUND_TRIP).flat(), "echo", 0xba, "old program"];

export function project(...installation) {
  const app = workspace();
  cpSync(join(ROOT, "js/test/consumer"), app.folder, { recursive: true });
  app.write("package.json", JSON.stringify({ type: "module", private: true }));
  app.run("npm", "install", "--no-audit", "--no-fund", ...installation);
  return app;
}

export function assertRunsInNode(app) {
  const report =
    'import("./exercise.js").then(({ exercise }) => exercise(byname, CryptID, primitives)).then((results) => console.log(JSON.stringify(results)));';
  app.write(
    "imports.js",
    `import * as byname from "byname"; import CryptID from "byname/cryptid"; import * as primitives from "byname/primitives"; ${report}`,
  );
  app.write(
    "requires.cjs",
    `const byname = require("byname"), CryptID = require("byname/cryptid"), primitives = require("byname/primitives"); ${report}`,
  );
  for (const program of ["imports.js", "requires.cjs"]) {
    // Early releases of Node 20 cannot require an ES module.
    assert.deepEqual(
      JSON.parse(app.run(process.execPath, "--no-experimental-require-module", program)),
      EXPECTED,
    );
  }
}
