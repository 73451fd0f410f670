// Files that are too long to be saved from memory.

import assert from "node:assert/strict";
import { statSync, truncateSync } from "node:fs";
import { test } from "node:test";

import { expect, NEEDS_CHROMIUM, visit } from "./support/browser.js";
import { company, KIM } from "./support/company.js";
import { MIB, sparseFile } from "./support/files.js";

test("a download that is cancelled does not complete", NEEDS_CHROMIUM, async (t) => {
  const { url, path } = await company(t);
  const app = await visit(t, url);
  await app.prepare(sparseFile(path("film"), 8192 * MIB), KIM);
  const download = await app.download(app.button("Encrypt"));
  await app.button("Cancel").click();
  await app.says("Cancelled");
  assert.notEqual(await download.failure(), null);

  const stopped = await app.download(app.button("Encrypt"));
  await stopped.cancel();
  await app.says("The download did not finish");

  const session = await app.context.newCDPSession(app.page);
  await session.send("ServiceWorker.enable");
  const lost = await app.download(app.button("Encrypt"));
  await session.send("ServiceWorker.stopAllWorkers");
  await app.says("The download did not finish");
  assert.notEqual(await lost.failure(), null);
});

test("a long file that is damaged at its end starts no download", async (t) => {
  const { site, url, path, keyOf } = await company(t);
  sparseFile(path("film"), 40 * MIB);
  await site.byname`encrypt --to ${KIM} -o film.age film`;
  truncateSync(path("film.age"), statSync(path("film.age")).size - 1);

  const [app, downloads] = [await visit(t, url), []];
  app.page.on("download", (download) => downloads.push(download));
  await app.open({ path: path("film.age") });
  await app.useKey(await keyOf(KIM));
  await app.says("This file is damaged or incomplete");
  await expect(app.button("Save")).toHaveCount(0);
  assert.deepEqual(downloads, []);
});

for (const way of ["through a service worker", "from memory"])
  test(`a long file is saved ${way}`, async (t) => {
    const { site, url, path, keyOf } = await company(t);
    const app = await visit(t, url);
    if (way === "from memory")
      await app.page.evaluate(() => delete Navigator.prototype.serviceWorker);
    await app.prepare(sparseFile(path("film"), 40 * MIB), KIM);
    site.write("film.age", (await app.save("Encrypt")).buffer);
    await site.byname`decrypt -k ${await keyOf(KIM)} -o copy film.age`;
    assert.ok(site.read("copy").equals(site.read("film")));
  });
