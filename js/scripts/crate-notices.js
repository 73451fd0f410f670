// @ts-check
// crate-notices.js PACKAGE [TARGET]: prints the notices of others' crates in a native program.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";

import { notices } from "./notices.js";

/** @type {(...args: string[]) => string} */
const cargo = (...args) =>
  execFileSync("cargo", [...args, "--locked"], { encoding: "utf8", maxBuffer: 2 ** 26 });

const [name, target = "x86_64-unknown-linux-gnu"] = process.argv.slice(2);
const tree = [
  "tree",
  "-p",
  name,
  "--target",
  target,
  "-e",
  "normal,no-proc-macro",
  "--prefix=none",
];
const linked = new Set(cargo(...tree).match(/^\S+ v\S+/gm));

/** @type {{ name: string, version: string, source: string | null, manifest_path: string }[]} */
const crates = JSON.parse(
  cargo("metadata", "--format-version=1", "--filter-platform", target),
).packages;
const folders = crates
  .filter((it) => it.source && linked.has(`${it.name} v${it.version}`))
  .map((it) => dirname(it.manifest_path));
process.stdout.write(notices(folders));
process.stdout.write(readFileSync(new URL("../../LICENSE-APACHE", import.meta.url)));
