// A user's project, made from consumer/, with the package installed in it.

import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { ROOT, textOf, workspace } from "../../tests/system/support/index.js";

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

/** The build that is there, as a tarball. `make test` has just made it, and other tests are using it. */
export function tarball() {
  const packed = workspace();
  packed.run("npm", "pack", "--ignore-scripts", join(ROOT, "js"));
  return join(packed.folder, readdirSync(packed.folder)[0]);
}

/** A git repository of the checkout as it is now, with what is not committed. */
export function repositoryUrl() {
  const copy = workspace();
  const files = textOf(
    copy.run("git", "-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard"),
  );
  for (const file of files.split("\0").filter((each) => each && existsSync(join(ROOT, each)))) {
    cpSync(join(ROOT, file), join(copy.folder, file));
  }
  copy.run("git", "init");
  copy.run("git", "add", ".");
  copy.run(
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.org",
    "commit",
    "--no-gpg-sign",
    "-m",
    "test",
  );
  return pathToFileURL(copy.folder);
}
