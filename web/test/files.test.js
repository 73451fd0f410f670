// Encrypting and opening, across the page and the command line.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { test } from "node:test";

import { seededBytes } from "../../tests/system/support/index.js";
import { expect, IS_FIREFOX, NEEDS_CHROMIUM, visit } from "./support/browser.js";
import { company, KIM, LEE, SECRET } from "./support/company.js";

test("what the page encrypts, the command line opens", async (t) => {
  const { site, url, keyOf } = await company(t, "--period", "month");
  const app = await visit(t, url);
  // A browser that will not copy shows the text.
  await app.page.evaluate(() => delete Navigator.prototype.clipboard);
  const shown = await app.page.locator("#fingerprint").filter({ hasText: /\w/ }).innerText();
  assert.equal(shown.replaceAll(" ", ""), (await site.params()).fingerprint);

  await app.prepare(SECRET, `"Park, Kim" <KIM@Example.org>; ${LEE}\n\n ${KIM} `);
  await expect(app.page.locator("#to-preview strong")).toHaveText([KIM, LEE]);
  await expect(app.page.locator("#to-preview li").first()).toContainText(/period \d{4}-\d\d/);
  await app.button("Encrypt").click();
  site.write("note.age", (await app.save("Download")).buffer);
  await app.button("Copy as text").click();
  site.write("note.asc", await app.page.getByLabel("Text to copy").inputValue());
  for (const [who, file] of Object.entries({ [KIM]: "note.age", [LEE]: "note.asc" })) {
    assert.equal((await site.byname`decrypt -k ${await keyOf(who)} ${file}`).stdout, SECRET);
  }
});

test("a note, files and a folder go into one file", async (t) => {
  const { site, url, path, keyOf } = await company(t);
  const app = await visit(t, url);
  const file = (length) => ({ name: "a.bin", buffer: Buffer.from(seededBytes(1, length)) });
  mkdirSync(path("photos/2026"), { recursive: true });
  site.write("photos/2026/Grüße.txt", "nested");
  await app.prepare(SECRET, KIM);
  for (const length of [0, 3_000_001]) await app.choose(file(length));
  // Playwright cannot choose a folder in Firefox.
  if (IS_FIREFOX) await app.drop([["photos/2026/Grüße.txt", "nested"]]);
  else await app.page.getByLabel("Choose a folder").setInputFiles(path("photos"));
  await app.drop([["note.txt", "a file"]]);
  await expect(app.panel.locator(".picker li")).toHaveCount(4);
  await app.button("Encrypt").click();
  const saved = await app.save("Download");
  site.write(saved.name, saved.buffer);
  const key = await keyOf(KIM);
  await site.byname`decrypt -k ${key} -o files.zip files.zip.age`;
  execFileSync("unzip", ["-q", "files.zip", "-d", "out"], { cwd: site.folder });
  const expected = {
    "note.txt": SECRET,
    "a.bin": "",
    "a (2).bin": file(3_000_001).buffer,
    "photos/2026/Grüße.txt": "nested",
    "note (2).txt": "a file",
  };
  for (const [name, content] of Object.entries(expected))
    assert.ok(site.read(`out/${name}`).equals(Buffer.from(content)), name);

  await app.open({ ...saved, name: "files.zip (1).age" });
  await app.useKey(key);
  await expect(app.text).toHaveValue(SECRET);
  assert.deepEqual(await app.save("Save photos/2026/Grüße.txt"), {
    name: "Grüße.txt",
    buffer: Buffer.from("nested"),
  });
  assert.ok((await app.save("Save all")).buffer.equals(site.read("files.zip")));
});

test("a dropped folder keeps all its files, and its empty folders", NEEDS_CHROMIUM, async (t) => {
  const { site, url, path, keyOf } = await company(t);
  mkdirSync(path("many/empty"), { recursive: true });
  for (let number = 0; number < 150; number++) site.write(`many/${number}`, "x");
  const app = await visit(t, url);
  await app.prepare("", KIM);
  const [{ x, y }, session] = [
    await app.panel.locator(".drop").boundingBox(),
    await app.context.newCDPSession(app.page),
  ];
  const data = { items: [], files: [path("many")], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"])
    await session.send("Input.dispatchDragEvent", { type, x: x + 9, y: y + 9, data });
  await expect(app.panel.locator(".picker li")).toContainText("folder of 150 files");
  await app.button("Encrypt").click();
  site.write("many.zip.age", (await app.save("Download")).buffer);
  await site.byname`decrypt -k ${await keyOf(KIM)} -o many.zip many.zip.age`;
  const names = execFileSync("unzip", ["-Z1", path("many.zip")], { encoding: "utf8" })
    .trim()
    .split("\n");
  assert.deepEqual([names.length, names.includes("many/empty/")], [151, true]);
});

test("the result shows what applies, and nothing is sent twice", async (t) => {
  const app = await visit(t, (await company(t)).url);
  await app.prepare({ name: "first", buffer: Buffer.from("1") }, KIM);
  const section = app.page.getByText("Unlock time, expiry");
  await section.click();
  await app.page.getByLabel("Unlocks at").fill("2999-02-01T00:00");
  await section.click();
  await expect(section).toContainText("set: unlock time");
  await app.button("Encrypt").click();
  await app.says("Encrypted");
  await app.button("Encrypt").click();
  await app.choose({ name: "second", buffer: Buffer.from("2") });
  await app.button("Encrypt").click();
  await expect(app.outcome.locator("dd")).toHaveText([
    "second",
    /^kim@example.orgunlocks 1 Feb 2999/,
    /^Not signed/,
  ]);
  await app.button("Change and encrypt again").click();
  await expect(app.panel.locator(".picker li")).toHaveText([/^second/]);

  // Correcting the recipient takes back a result that was not downloaded.
  await app.button("Encrypt").click();
  await app.says("Encrypted");
  await app.page.getByLabel("Recipients").fill(LEE);
  await expect(app.outcome).toBeEmpty();
  await expect(app.panel.locator(".picker li")).toHaveText([/^second/]);
});

test("a file that changed or moved is named, and can be chosen again", async (t) => {
  const { site, url, path } = await company(t);
  const app = await visit(t, url);
  for (const spoil of [() => site.write("plan.txt", "less"), () => rmSync(path("plan.txt"))]) {
    site.write("plan.txt", SECRET);
    await app.prepare({ path: path("plan.txt") }, KIM);
    await expect(app.panel.locator(".picker li")).toHaveCount(1);
    spoil();
    await app.button("Encrypt").click();
    await app.says("plan.txt was changed or moved");
  }
});

test("a partner's recipient string names its person, and their key opens the file", async (t) => {
  const { site, url } = await company(t);
  await site.byname`setup partner --period year`;
  await site.byname`extract -m partner/authority.key ${LEE} -o lee.key`;
  const string = (await site.byname`recipient -a partner/authority.pub ${LEE}`).stdout;
  const app = await visit(t, url);
  await app.prepare(SECRET, string.slice(0, -20));
  await expect(app.page.locator("#to-preview .bad")).toContainText("damaged or incomplete");
  await app.prepare(SECRET, `${KIM}\n${string}`);
  await expect(app.page.locator("#to-preview li")).toHaveText([
    KIM,
    /^lee@example.orgof another authority/,
  ]);
  await app.button("Encrypt").click();
  site.write("file", (await app.save("Download")).buffer);
  assert.equal((await site.byname`decrypt -k lee.key file`).stdout, SECRET);
});

test("Back and a reload keep the screen", async (t) => {
  const app = await visit(t, (await company(t)).url);
  const shows = (name) => expect(app.page.getByRole("tab", { selected: true })).toHaveText(name);
  for (const name of ["Sign", "Verify"]) await app.tab(name);
  await app.page.reload();
  for (const name of ["Verify", "Sign", "Encrypt"]) {
    await shows(name);
    if (name !== "Encrypt") await app.page.evaluate(() => history.back());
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

  await app.page.getByLabel("Unlocks at").fill("");
  await app.page.getByLabel("Unlocks at").pressSequentially("01");
  await app.page.getByText("Unlock time, expiry").click();
  await refuses("“Unlocks at” needs a date and a time of day");
  await expect(app.page.getByLabel("Unlocks at")).toBeVisible();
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
  site.write("cut.key", readFileSync(await keyOf(KIM)).subarray(0, -99));
  await app.useKey(`${site.folder}/cut.key`);
  await app.says("This key file is damaged or incomplete");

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
  await expect(app.outcome).toContainText("Anyone may have written the text around them");
  await app.choose((await encrypted(KIM, ["--armor"], "%PDF-1.7\n")).buffer.toString());
  await expect(app.outcome).toContainText("message.pdf");

  const stored = () =>
    app.page.evaluate(async () => [
      localStorage.length,
      sessionStorage.length,
      await indexedDB.databases(),
    ]);
  assert.deepEqual(await stored(), [0, 0, []]);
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
  for (const damaged of [
    flipped(-1),
    flipped(100_000),
    buffer.subarray(0, -lastChunk),
    buffer.subarray(0, 90),
  ]) {
    await app.choose({ ...whole, buffer: damaged });
    await app.says("This file is damaged or incomplete");
    await expect(app.button("Save")).toHaveCount(0);
  }
  await app.choose({ ...whole, buffer: Buffer.alloc(0) });
  await app.says("This file is empty");
  await app.drop([
    ["a.age", "a"],
    ["b.age", "b"],
  ]);
  await expect(app.panel.locator(".picker")).toContainText("Not taken: b.age");
  await app.choose({ name: "photo.jpg", buffer: Buffer.from(seededBytes(3, 999)) });
  await app.says("This is not an encrypted file that this page can open");
});

test("markup in an identity, a file's name or its text stays text", async (t) => {
  const { url, keyOf, encrypted } = await company(t);
  const markup = "<img src=x onerror=alert(1)>";
  const identity = JSON.stringify({ id: markup, "<b><script>": "</code>" });
  const app = await visit(t, url);
  await app.prepare("note", identity);
  await expect(app.page.locator("#to-preview strong")).toHaveText(markup);

  await app.open({
    ...(await encrypted(identity, [], markup)),
    name: `${markup}\u202etxt.exe.age`,
  });
  await expect(app.page.locator("#about strong")).toHaveText(markup);
  await expect(app.page.locator("#about code")).toContainText("</code>");
  await app.useKey(await keyOf(identity));
  await expect(app.page.getByLabel("Decrypted text")).toHaveValue(markup);
  await expect(app.outcome.locator("bdi")).toHaveText(`${markup}\\u{202e}txt.exe`);
  await expect(app.page.locator("main :is(img, script, b)")).toHaveCount(0);

  // Should a later change forget, the policy is the second defence.
  const write = app.page.evaluate(() => (document.body.innerHTML = "<b>"));
  await assert.rejects(write, /TrustedHTML|Sink type mismatch/);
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
  await app.prepare(SECRET, KIM);
  await app.button("Encrypt").click();
  await app.says("A recipient's key is revoked");

  rmSync(path("www/tools/authority.pub"));
  await app.page.reload();
  await expect(app.page.getByRole("alert")).toContainText("This page has no authority");
});
