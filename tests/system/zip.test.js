// `byname/zip`, read by the real `unzip`.

import assert from "node:assert/strict";
import { createReadStream, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { encrypt } from "byname";
import { zip } from "byname/zip";

import { failure, kim, readAll, seededBytes, textOf, workspace } from "./support/index.js";

const { folder, read, write, run, byname } = workspace();
const named = (...names) => names.map((name) => ({ name, data: "a" }));

test("a signed folder goes through the command line and unzip", async () => {
  const [{ params, key }, long] = [await kim(), seededBytes(1, 3_000_000)];
  write("long", long);
  write("kim.key", key.serialize());
  write("authority.pub", params.serialize());
  async function* entries() {
    yield Object.assign(new File(["picked"], "a.txt"), { webkitRelativePath: "top/a.txt" });
    yield new File(["plain"], "b.txt", { lastModified: Date.UTC(2020, 5, 15) });
    yield { name: "top/Grüße 🔑", data: createReadStream(join(folder, "long")) };
    yield* [{ name: "top/" }, { name: "empty/" }, { name: "..nothing", data: "", lastModified: 0 }];
  }
  write("sent", await readAll(await encrypt(params, key.identity, zip(entries()), { sign: key })));
  byname("decrypt", "-k", "kim.key", "-a", "authority.pub", "-o", "sent.zip", "sent");
  run("env", "LC_ALL=C.UTF-8", "unzip", "sent.zip", "-d", "out");

  const texts = ["top/a.txt", "b.txt", "..nothing"].map((name) => textOf(read(`out/${name}`)));
  assert.deepEqual(texts, ["picked", "plain", ""]);
  assert.ok(read("out/top/Grüße 🔑").equals(long));
  const stat = (name) => statSync(join(folder, "out", name));
  assert.ok(stat("empty").isDirectory());
  assert.deepEqual(
    [stat("b.txt"), stat("..nothing")].map((it) => it.mtime.getFullYear()),
    [2020, 1980],
  );
  assert.doesNotMatch(textOf(run("unzip", "-v", "sent.zip")), /Defl/);
});

test("names that could lead out of the folder, and repeated names, are refused", async () => {
  const refused = (entries, why) =>
    assert.rejects(readAll(zip(entries)), failure("invalid-argument", why));
  for (const name of [
    "",
    "/",
    "/a",
    "..",
    "../a",
    "a/../../b",
    "./a",
    "a//b",
    "a\\b",
    "C:a",
    "a\0",
  ])
    await refused(named(name), /lead out/);
  await refused(named("a", "a"), /repeated/);
  await refused(named("a/b", "a"), /repeated/);
  await refused(named("a", "a/b"), /both/);
  await refused(named("a/"), /has data/);
  await refused([{ name: "a" }], /no data/);
  await refused(["a"], /name/);
  await assert.rejects(readAll(zip(named("a".repeat(65_536)))), failure("too-large"));
  assert.throws(() => zip(new File([], "a")), failure("invalid-argument"));
});

test("a file that cannot be read fails the stream, and the other files are closed", async () => {
  write("there", "a");
  const files = ["missing", "there"].map((name) => ({
    name,
    data: createReadStream(join(folder, name)),
  }));
  await assert.rejects(readAll(zip([...named("first"), ...files])), { code: "ENOENT" });
  assert.ok(files[1].data.destroyed);
});

test("a file is read as the zip is, and is cancelled with the zip", async () => {
  let [pulls, reason] = [0, undefined];
  const data = new ReadableStream({
    pull: (controller) => (pulls++, controller.enqueue(new Uint8Array(1000))),
    cancel: (given) => (reason = given),
  });
  const reader = zip([{ name: "endless", data }]).getReader();
  for (let count = 0; count < 10; count++) await reader.read();
  await reader.cancel("enough");
  assert.deepEqual([reason, pulls < 20], ["enough", true]);
});
