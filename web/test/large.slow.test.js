// A file that does not fit in memory.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { expect, NEEDS_CHROMIUM, visit } from "./support/browser.js";
import { company, KIM } from "./support/company.js";
import { MIB, sparseFile } from "./support/files.js";

/** Gives a function that tells by how much the memory of the browser's processes has ever grown. */
async function watchMemory(t, browser) {
  const session = await browser.newBrowserCDPSession();
  const ownMemory = ({ id }) => {
    try {
      const lines = readFileSync(`/proc/${id}/status`, "utf8").matchAll(
        /Rss(?:Anon|Shmem):\s*(\d+)/g,
      );
      return 1024 * [...lines].reduce((sum, [, kib]) => sum + Number(kib), 0);
    } catch {
      return 0;
    }
  };
  const total = async () => {
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    return processInfo.reduce((sum, process) => sum + ownMemory(process), 0);
  };
  const seen = [await total()];
  assert.ok(seen[0] > 20 * MIB);
  const timer = setInterval(
    () =>
      total().then(
        (it) => seen.push(it),
        () => {},
      ),
    100,
  );
  t.after(() => clearInterval(timer));
  return () => Math.max(...seen) - seen[0];
}

test("2 GiB is encrypted and opened in bounded memory", NEEDS_CHROMIUM, async (t) => {
  const { url, path, keyOf } = await company(t);
  const app = await visit(t, url);
  await app.prepare(sparseFile(path("film"), 2048 * MIB), KIM);
  const growth = await watchMemory(t, app.browser);
  const encrypted = await app.download(app.button("Encrypt"));
  await expect(app.page.getByRole("progressbar")).toHaveAttribute("value", /^0\.\d/);
  assert.equal(encrypted.suggestedFilename(), "film.age");

  await app.open({ path: await encrypted.path() });
  await app.useKey(await keyOf(KIM));
  await app.button("Save").waitFor({ timeout: 600_000 });
  const opened = await app.download(app.button("Save"));
  execFileSync("cmp", [path("film"), await opened.path()]);
  t.diagnostic(`the browser grew by ${Math.round(growth() / MIB)} MiB`);
  assert.ok(growth() < 768 * MIB);
});
