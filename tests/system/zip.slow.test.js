// The limits of `byname/zip`, read by the real `unzip`.

import assert from "node:assert/strict";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { test } from "node:test";

import { zip } from "byname/zip";

import { failure, readAll, textOf, workspace } from "./support/index.js";

const { folder, write, run } = workspace();

test("a file of over 4 GiB, and one after it", async () => {
  async function* zeros() {
    for (let count = 0, piece = new Uint8Array(2 ** 20); count <= 4096; count++) yield piece;
  }
  const files = [
    { name: "long", data: zeros() },
    { name: "last", data: "end" },
  ];
  await pipeline(zip(files), createWriteStream(join(folder, "long.zip")));
  assert.match(textOf(run("unzip", "-l", "long.zip")), /4296015872 .* long/);
  assert.equal(textOf(run("unzip", "-p", "long.zip", "last")), "end");
});

test("65,535 entries, and no more", async () => {
  const folders = (length) => Array.from({ length }, (_, index) => ({ name: `${index}/` }));
  write("many.zip", await readAll(zip(folders(65_535))));
  assert.match(textOf(run("unzip", "-tq", "many.zip")), /No errors/);
  await assert.rejects(readAll(zip(folders(65_536))), failure("too-large"));
});
