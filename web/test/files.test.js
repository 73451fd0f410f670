// Encrypting and opening, across the page and the command line.

import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { test } from "node:test";

import { seededBytes } from "../../tests/system/support/index.js";
import { expect, visit } from "./support/browser.js";
import { company, KIM, LEE, SECRET } from "./support/company.js";

test("what the page encrypts, the command line opens", async (t) => {
  const { site, url, keyOf } = await company(t, "--period", "month");
  const app = await visit(t, url, { permissions: ["clipboard-read", "clipboard-write"] });
  const shown = await app.page.locator("#fingerprint").filter({ hasText: /\w/ }).innerText();
  assert.equal(shown.replaceAll(" ", ""), (await site.params()).fingerprint);

  await app.prepare(SECRET, `"Park, Kim" <KIM@Example.org>; ${LEE}\n\n ${KIM} `);
  await expect(app.page.locator("#to-preview strong")).toHaveText([KIM, LEE]);
  await expect(app.page.locator("#to-preview li").first()).toContainText(/period \d{4}-\d\d/);
  await app.button("Encrypt").click();
  site.write("note.age", (await app.save("Download")).buffer);
  await app.button("Copy as text").click();
  site.write("note.asc", await app.page.evaluate(() => navigator.clipboard.readText()));
  for (const [who, file] of Object.entries({ [KIM]: "note.age", [LEE]: "note.asc" })) {
    assert.equal((await site.byname`decrypt -k ${await keyOf(who)} ${file}`).stdout, SECRET);
  }

  const file = (length) => ({ name: `${length}.bin`, buffer: Buffer.from(seededBytes(1, length)) });
  const files = [0, 65536, 3_000_001].map(file);
  await app.choose(files);
  await app.button("Encrypt").click();
  for (const [index, { name, buffer }] of files.entries()) {
    const saved = await app.save(app.button("Download").nth(index));
    assert.equal(saved.name, `${name}.age`);
    site.write(saved.name, saved.buffer);
    await site.byname`decrypt -k ${await keyOf(KIM)} -o ${name} ${saved.name}`;
    assert.ok(site.read(name).equals(buffer));
  }
});

test("a form that cannot be right says what to change", async (t) => {
  const app = await visit(t, (await company(t)).url);
  const refuses = (heading) =>
    app
      .button("Encrypt")
      .click()
      .then(() => app.says(heading));
  await refuses("There is nothing to encrypt");
  await app.prepare("note", "");
  await refuses("There is no recipient");
  await app.prepare("note", `${KIM}\n{"id": 5}`);
  await expect(app.page.locator("#to-preview .bad")).toContainText('{"id": 5}');
  await refuses("A recipient cannot be used");

  await app.prepare("note", "Kim Lee; Jo Park");
  await refuses("A recipient cannot be used");
  await app.prepare("note", `To: Lee, Kim\n <${KIM}>; '${LEE}'.`);
  await expect(app.page.locator("#to-preview strong")).toHaveText([KIM, LEE]);
  await app.prepare("note", `Name\tMail\nLee\t${LEE}`);
  await expect(app.page.locator("#to-preview strong")).toHaveText([LEE]);
  await expect(app.page.locator("#to-preview")).toContainText('the column "Mail"');

  await app.prepare("note", KIM);
  await app.page.getByText("Unlock time, expiry").click();
  await app.page.getByLabel("Unlocks at").fill("2999-02-01T00:00");
  await app.page.getByLabel("Expires at").fill("2999-01-01T00:00");
  await refuses("With these times, the file could never be opened");
});

test("what the command line encrypts, the page opens with a key file", async (t) => {
  const { site, url, keyOf, encrypted } = await company(t);
  const app = await visit(t, url);
  await app.open(await encrypted(KIM));
  await expect(app.page.locator("#about")).toContainText(KIM);
  await app.useKey(await keyOf(LEE));
  await app.says("This key does not open this file");
  await app.useKey(`${site.folder}/plan.txt`);
  await app.says("This is not a key file");

  site.write("passphrase", "correct horse");
  await app.useKey(await keyOf(KIM, "--new-passphrase-file", "passphrase"));
  await app.says("This key file has a passphrase");
  for (const [typed, heading] of [
    ["wrong horse", "The passphrase is wrong"],
    ["correct horse", "Opened"],
  ]) {
    await app.panel.getByLabel("Passphrase of the key file").fill(typed);
    await app.button("Unlock").click();
    await app.says(heading);
  }
  assert.deepEqual(await app.save("Save"), { name: "plan.txt", buffer: Buffer.from(SECRET) });

  await app.button("Remove plan.txt.age").click();
  const armored = (await encrypted(KIM, ["--armor"], "pasted")).buffer.toString();
  await app.choose(`\n  ${armored.replaceAll("\n", "\r\n")} \n`);
  await expect(app.page.getByLabel("Decrypted text")).toHaveValue("pasted");

  await app.choose(`${armored}\nRegards`);
  await app.says("The encrypted text was changed or has extra text");

  const stored = await app.context.storageState({ indexedDB: true });
  assert.deepEqual(stored, { cookies: [], origins: [] });
  await app.page.reload();
  await app.open(armored);
  await expect(app.page.getByRole("heading", { name: "Your key" })).toBeVisible();
});

test("a damaged file offers nothing to save", async (t) => {
  const { url, keyOf, encrypted } = await company(t);
  const app = await visit(t, url);
  const whole = await encrypted(KIM, [], seededBytes(2, 200_000));
  await app.open(whole);
  await app.useKey(await keyOf(KIM));
  await app.says("Opened");

  const { buffer } = whole;
  const flipped = (place) => Buffer.from(buffer.with(place, buffer.at(place) ^ 1));
  const lastChunk = (200_000 % 65536) + 16;
  for (const damaged of [flipped(-1), flipped(100_000), buffer.subarray(0, -lastChunk)]) {
    await app.choose({ ...whole, buffer: damaged });
    await app.says("This file is damaged or incomplete");
    await expect(app.button("Save")).toHaveCount(0);
  }
  await app.choose({ name: "photo.jpg", buffer: Buffer.from(seededBytes(3, 999)) });
  await app.says("This is not an encrypted file that this page can open");
});

test("markup in an identity, a file's name or its text stays text", async (t) => {
  const { url, keyOf, encrypted } = await company(t);
  const markup = "<img src=x onerror=alert(1)>";
  const identity = JSON.stringify({ id: markup, [`<b>${markup}`]: "</code><script>alert(2)" });
  const app = await visit(t, url);
  await app.prepare("note", identity);
  await expect(app.page.locator("#to-preview strong")).toHaveText(markup);

  await app.open({
    ...(await encrypted(identity, [], markup)),
    name: `${markup}\u202etxt.exe.age`,
  });
  await expect(app.page.locator("#about strong")).toHaveText(markup);
  await expect(app.page.locator("#about code")).toContainText("</code><script>alert(2)");
  await app.useKey(await keyOf(identity));
  await expect(app.page.getByLabel("Decrypted text")).toHaveValue(markup);
  await expect(app.outcome.locator("bdi")).toHaveText(`${markup}\\u{202e}txt.exe`);
  await expect(app.page.locator("main :is(img, script, b)")).toHaveCount(0);

  // Should a later change forget, the policy is the second defence.
  const write = app.page.evaluate(() => (document.body.innerHTML = "<b>"));
  await assert.rejects(write, /TrustedHTML/);
  await expect.poll(() => app.faults.splice(0)).not.toEqual([]);
});

test("it works as static files beside authority.pub, in any folder", async (t) => {
  const { site, path, keyOf } = await company(t, "--encryption", "hybrid");
  cpSync(new URL("../dist", import.meta.url), path("www/tools"), { recursive: true });
  cpSync(path("acme/authority.pub"), path("www/tools/authority.pub"));
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
  const host = createServer(({ url }, response) => {
    const name = url.replace(/\/$/, "/index.html");
    try {
      const body = readFileSync(path(`www${name}`));
      response.writeHead(200, { "content-type": types[extname(name)] ?? "text/plain" }).end(body);
    } catch {
      response.writeHead(404).end("Not found");
    }
  });
  await once(host.listen(0, "127.0.0.1"), "listening");
  t.after(() => (host.close(), host.closeAllConnections()));

  const app = await visit(t, `http://127.0.0.1:${host.address().port}/tools/`);
  await app.prepare(SECRET, KIM);
  await app.button("Encrypt").click();
  const [file, key] = [await app.save("Download"), await keyOf(KIM)];
  site.write(file.name, file.buffer);
  assert.equal((await site.byname`decrypt -k ${key} ${file.name}`).stdout, SECRET);
  await app.open(file);
  await app.useKey(key);
  await expect(app.page.getByLabel("Decrypted text")).toHaveValue(SECRET);
  await expect(app.button("Log in")).toHaveCount(0);

  await site.byname`revoke ${KIM}`;
  await site.byname`status -m acme/authority.key -o www/tools/authority.status`;
  await app.tab("Encrypt");
  await app.button("Encrypt").click();
  await app.says("A recipient's key is revoked");

  rmSync(path("www/tools/authority.pub"));
  await app.page.reload();
  await expect(app.page.getByRole("alert")).toContainText("This page has no authority");
});
