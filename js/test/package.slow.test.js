// Installing the package from git builds it again, which takes minutes.

import { cpSync, existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { ROOT, textOf, workspace } from "../../tests/system/support/index.js";
import { assertRunsInNode, project } from "./project.js";

test("npm builds and installs it from a git URL", () => {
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
  // What `make js` has compiled of the dependencies spares this minutes.
  process.env.CARGO_TARGET_DIR = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
  assertRunsInNode(project(`git+${pathToFileURL(copy.folder)}`));
});
