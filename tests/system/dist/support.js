import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";

import { ROOT, textOf } from "../support/index.js";

export const DIST = process.env.BYNAME_DIST ?? join(ROOT, "target/dist");

export function built(ending) {
  const names = readdirSync(DIST).filter((name) => name.endsWith(ending));
  assert.equal(names.length, 1, ending);
  return join(DIST, names[0]);
}

/** Runs lines of bash in a workspace, and gives their output. Each must succeed. */
export const bash = ({ run }, lines) => textOf(run("bash", "-euo", "pipefail", "-c", lines));

/** The README's first steps, for the `byname` that the shell finds. It prints the signer. */
export const MAIN_JOB = `
  echo 'the report' > report.pdf
  byname setup acme
  byname encrypt -a acme/authority.pub --to kim@example.org -o report.age report.pdf
  byname extract -m acme/authority.key kim@example.org -o kim.key
  byname decrypt -k kim.key -o copy.pdf report.age
  cmp report.pdf copy.pdf
  byname sign -k kim.key -o report.pdf.sig report.pdf
  byname verify -a acme/authority.pub --from kim@example.org report.pdf`;
export const SIGNER = '{"id":"kim@example.org"}\n';
