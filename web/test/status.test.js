// Revoked and reissued names.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { expect, visit } from "./support/browser.js";
import { company, KIM, LEE, SECRET } from "./support/company.js";

test("Encrypt shuts out a stolen key, and an invitation opens old and new files", async (t) => {
  const { site, url, keyOf, encrypted } = await company(t);
  const [stolen, old] = [await keyOf(KIM), await encrypted(KIM)];
  await site.byname`revoke ${KIM} --reissue`;
  await site.byname`revoke ${LEE}`;

  const app = await visit(t, await site.invite(KIM, "--link", url));
  await app.prepare("new", `${KIM}, ${LEE}`);
  await app.button("Encrypt").click();
  await app.says("A recipient's key is revoked");
  await expect(app.outcome).toContainText(LEE);
  await app.prepare("new", KIM);
  await app.button("Encrypt").click();
  const fresh = await app.save("Download");
  site.write("new.age", fresh.buffer);
  await site.fails(/generation/)`decrypt -k ${stolen} new.age`;

  const text = app.page.getByLabel("Decrypted text");
  await app.open(old);
  await app.button("Use my invitation").click();
  await expect(text).toHaveValue(SECRET);
  await app.open(fresh);
  await expect(text).toHaveValue("new");
  await expect(app.page.locator("#about")).toContainText("generation 1");

  site.write("kim.key", (await app.save("Save my key")).buffer);
  assert.equal((await site.byname`decrypt -k kim.key plan.txt.age`).stdout, SECRET);
  assert.equal((await site.byname`decrypt -k kim.key new.age`).stdout, "new");
});

test("a login opens files from before and after a reissue", async (t) => {
  const { site, url, encrypted } = await company(t);
  const old = await encrypted(KIM);
  await site.byname`revoke ${KIM} --reissue`;
  const fresh = await encrypted(KIM, ["--server", url], "new");
  // A token of the reissue's own second may be the thief's.
  await sleep(1100);
  for (const [file, content] of [
    [old, SECRET],
    [fresh, "new"],
  ]) {
    const app = await visit(t, url);
    await app.open(file);
    await app.logIn(KIM);
    await expect(app.page.getByLabel("Decrypted text")).toHaveValue(content);
  }
});

test("Verify refuses a replaced key, unless a stamp came first", async (t) => {
  const { site, url, keyOf, path } = await company(t);
  site.write("plan.txt", SECRET);
  await site.byname`sign -k ${await keyOf(KIM)} -o plain.sig plan.txt`;
  await site.byname`stamp -s plain.sig -o stamped.sig --server ${url} plan.txt`;
  await sleep(1100);
  await site.byname`revoke ${KIM} --reissue`;

  const app = await visit(t, `${url}/#verify`);
  async function judges(name, heading) {
    await app.choose({ path: path(name) }, app.page.locator("#signature"));
    await app.button("Verify").click();
    await app.says(heading);
  }
  await app.choose(SECRET, app.page.locator("#signed"));
  await app.page.getByLabel("Expected signer").fill(KIM);
  await judges("stamped.sig", "The signature is valid");
  await expect(app.outcome).toContainText("The authority stamped the signature on");
  await judges("plain.sig", "The signer's key is revoked");
});
