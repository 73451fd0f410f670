// Installing the package from git builds it again, which takes minutes.

import { resolve } from "node:path";
import { test } from "node:test";

import { ROOT } from "../../tests/system/support/index.js";
import { assertRunsInNode, project, repositoryUrl } from "./project.js";

test("npm builds and installs it from a git URL", () => {
  // What `make js` has compiled of the dependencies spares this minutes.
  process.env.CARGO_TARGET_DIR = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
  assertRunsInNode(project(`git+${repositoryUrl()}`));
});
