// The code blocks of the manual, and the examples of each command's --help, as a reader would run them.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { runExample } from "./support/examples.js";
import { BUILD, ROOT, textOf, workspace } from "./support/index.js";
import { prepareShell } from "./support/shell.js";

const PAGES = [
  "README.md",
  "js/README.md",
  ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`),
].filter((name) => name.endsWith(".md"));

/** A block that starts neither program is about building or testing, or about another tool. */
const USES_BYNAME = /(^|\| *)(byname|age) /m;
/** Lines that build or install, or that need a CI service. */
const OTHER_PROGRAMS = /^(make|cargo|curl)\b/;
/** Blocks that other tests follow: those in firmware/lab, fleet.test.js and server/split.test.js. */
const FOLLOWED_ELSEWHERE = /\$firmware|\$tour|\$examples|mosquitto|--audience/;
const EXPORT = "export BYNAME_AUTHORITY=acme/authority.pub";

const read = (path) => readFileSync(join(ROOT, path), "utf8");

function blocksIn(language) {
  const fence = new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms");
  const blocks = PAGES.flatMap((page) =>
    [...read(page).matchAll(fence)].map(({ 1: code, index, input }) => {
      return { page, code, place: `${page}:${input.slice(0, index).split("\n").length}` };
    }),
  );
  assert.ok(blocks.length > 0);
  return blocks;
}

const linesOf = (code) =>
  code
    .replace(/(\\|(\|))\n/g, "$2")
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => /^[^#]/.test(line));

const { folder, run } = workspace();

function examplesIn(program, ...command) {
  const help = textOf(run(join(BUILD, program), ...command, "--help"));
  const [, examples] = /^Example.*\n((?: .*\n)+)/m.exec(help) ?? assert.fail(help);
  return linesOf(examples);
}

test("each make target that the manual names exists", () => {
  const named = PAGES.flatMap((page) => [
    ...read(page).matchAll(/(?:^|`)make ([a-z][\w-]*)(?=`|$| +[#&A-Z])/gm),
  ]);
  assert.ok(named.length > 0);
  for (const [, target] of named) assert.match(read("Makefile"), new RegExp(`^${target}:`, "m"));
});

test("JavaScript", async (t) => {
  process.chdir(folder);
  writeFileSync("disk.img", "sectors");
  const quiet = { console: { log() {} } };
  for (const { place, code } of blocksIn("js"))
    await t.test(place, (t) => runExample(t, code, quiet));
});

test("the shell", async (t) => {
  const follow = await prepareShell(t);

  for (const { page, place, code } of blocksIn("sh")) {
    const lines = linesOf(code).filter((line) => !OTHER_PROGRAMS.test(line));
    // server/procedures.test.js follows this page.
    if (page === "docs/procedures.md") continue;
    if (!USES_BYNAME.test(lines.join("\n")) || FOLLOWED_ELSEWHERE.test(code)) continue;
    // The guide sets this in its first block.
    if (page === "docs/guide.md" && !code.includes(EXPORT)) lines.unshift(EXPORT);
    await t.test(place, (t) => follow(t, lines));
  }

  await t.test("byname --help", (t) => follow(t, examplesIn("byname")));
  await t.test("age-plugin-byname --help", (t) => follow(t, examplesIn("age-plugin-byname")));

  const help = textOf(run(join(BUILD, "byname"), "--help"));
  const commands = /^Commands:$.*?\n\n/ms.exec(help)[0].match(/(?<=^ {2})(?!help)[\w-]+/gm);
  // `listen` ends only once it is called, so its example comes before each of `connect`'s.
  for (const command of commands.filter((name) => name !== "listen")) {
    const before = command === "connect" ? examplesIn("byname", "listen") : [];
    const examples = examplesIn("byname", command);
    // Those of `packet` are a sender and its receiver.
    if (command === "packet") await t.test(command, (t) => follow(t, examples));
    for (const line of command === "packet" ? [] : examples) {
      await t.test(line, (t) => follow(t, [...before, line]));
    }
  }
});
