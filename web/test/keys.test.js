// Getting a key from the server, and what is sent on the way.

import assert from "node:assert/strict";
import { test } from "node:test";

import { inSeconds } from "../../tests/system/server/support/deployment.js";
import { expect, visit } from "./support/browser.js";
import { company, KIM, LEE, SECRET } from "./support/company.js";

const isOpened = (app) => expect(app.page.getByLabel("Decrypted text")).toHaveValue(SECRET);
async function confirmSaved({ page }) {
  await page.getByRole("button", { name: "I have the file" }).click();
  await expect(page.getByText("can no longer get the key")).toBeVisible();
}
const wouldWarn = ({ page }) =>
  page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));

test("a login opens the chosen file, and no request holds plaintext or a key", async (t) => {
  const { site, url, provider } = await company(t, "--period", "month");
  const app = await visit(t, url);
  await app.prepare(SECRET, KIM);
  await app.button("Encrypt").click();
  const file = await app.save("Download");
  await app.open(file);
  await app.logIn(LEE);
  await app.says("You are not allowed to get this key");
  await app.context.clearCookies();
  await app.logIn(KIM);
  await isOpened(app);

  const find = (start) => app.requests.findLast((it) => it.url().startsWith(start));
  const asked = new URL(find(`${provider.issuer}/auth?`).url()).searchParams;
  assert.equal(asked.get("code_challenge_method"), "S256");
  assert.match(find(`${provider.issuer}/token`).postData(), /code_verifier=/);

  const own = app.requests.filter((it) => !it.url().includes("fonts.googleapis.com"));
  const origins = new Set(own.map((it) => new URL(it.url()).origin));
  assert.deepEqual(origins, new Set([url, provider.issuer]));
  const posts = own.filter((it) => it.url().startsWith(url) && it.method() !== "GET");
  const fields = ["credential", "fingerprint", "identity", "use", "transport_key"];
  assert.deepEqual(
    posts.map((it) => Object.keys(it.postDataJSON())),
    [fields],
  );
  const sent = own.map((it) => [it.url(), it.postData(), JSON.stringify(it.headers())]).join();
  const key = (await site.byname`extract -m acme/authority.key ${KIM} --use decrypt`).stdout;
  const encodings = ["base64url", "hex"].map((it) => Buffer.from(SECRET).toString(it).slice(0, 16));
  for (const secret of ["merger", file.name, key.trim().slice(-40), ...encodings]) {
    assert.ok(!sent.includes(secret), secret);
  }
});

test("a login that is given up can be cancelled, and begun again", async (t) => {
  const { url, encrypted } = await company(t);
  const app = await visit(t, url);
  await app.open(await encrypted(KIM));
  const [popup] = await Promise.all([app.page.waitForEvent("popup"), app.button("Log in").click()]);
  await popup.locator("[name=login]").waitFor();
  await popup.close();
  await app.button("Cancel").click();
  await app.says("Cancelled");
  await app.logIn(KIM);
  await isOpened(app);
});

test("an invitation's link opens a file, and its code stays out of every URL", async (t) => {
  const { site, server, url, encrypted } = await company(t);
  const link = await site.invite(KIM, "--link", url);
  const code = new URL(link).hash.replace("#invite=", "");
  const app = await visit(t, link);
  await app.choose(await encrypted(KIM));
  await app.button("Use my invitation").click();
  await isOpened(app);
  assert.ok(!app.page.url().includes(code) && !server.stderr.includes(code));
  const holders = app.requests.filter((it) => `${it.url()}${it.postData()}`.includes(code));
  assert.deepEqual(
    holders.map((it) => it.url()),
    [`${url}/v1/keys`],
  );

  site.write("kim.key", (await app.save("Save my key")).buffer);
  assert.equal((await site.byname`decrypt -k kim.key plan.txt.age`).stdout, SECRET);
  await site.byname`sign -k kim.key plan.txt`;
  await confirmSaved(app);

  await app.page.reload();
  await app.open(await encrypted(KIM));
  await app.panel.getByText("I have an invitation code").click();
  for (const [typed, heading] of [
    ["hello", "This is not an invitation"],
    [` ${link}. `, "This invitation or one-time key was already used"],
  ]) {
    await app.panel.getByLabel("Code or link").fill(typed);
    await app.button("Use this code").click();
    await app.says(heading);
  }
  await site.byname`fetch --server ${url} --invite ${await site.invite(LEE, "--link", `${url}/`)}`;
});

test("a time lock holds until its time, which is the sender's", async (t) => {
  const { site, url, encrypted } = await company(t);
  const app = await visit(t, url, { timezoneId: "Asia/Tokyo" });
  await app.prepare(SECRET, KIM);
  await app.page.getByText("Unlock time, expiry").click();
  await app.page.getByLabel("Unlocks at").fill("2999-01-01T09:00");
  await app.button("Encrypt").click();
  const file = await app.save("Download");
  site.write(file.name, file.buffer);
  assert.match((await site.byname`inspect ${file.name}`).stdout, /2999-01-01T00:00:00Z/);

  await app.open(file);
  await expect(app.page.locator("#about")).toContainText(/unlocks 1 Jan 2999, 09:00/);
  await app.logIn(KIM);
  await app.says("This key is not available yet");

  await app.open(await encrypted(KIM, ["--after", inSeconds(3)]));
  await expect(async () => {
    await app.button("Log in").click();
    await expect(app.outcome.getByRole("heading")).toHaveText("Opened", { timeout: 1000 });
  }).toPass({ timeout: 60_000 });
});

test("a one-time file outlives a cut and a reload, and opens no more once it is saved", async (t) => {
  const { url } = await company(t);
  const app = await visit(t, url);
  await app.prepare(SECRET, KIM);
  await app.page.getByText("Unlock time, expiry").click();
  await app.page.getByLabel("only once").check();
  await app.button("Encrypt").click();
  const file = await app.save("Download");
  const loseReply = (route) => route.fetch().then(() => route.abort());
  await app.context.route("**/v1/keys", loseReply);
  for (const [heading, next] of [
    ["The key server does not answer", () => app.context.unroute("**/v1/keys")],
    ["Opened", () => {}],
    ["Opened", () => app.save("Save")],
    ["Opened", () => app.save("Save").then(() => confirmSaved(app))],
    ["This invitation or one-time key was already used", () => {}],
  ]) {
    await app.context.clearCookies();
    await app.page.reload();
    await app.open(file);
    await expect(app.page.getByText("You can get this key only once")).toBeVisible();
    await app.logIn(KIM);
    await app.says(heading);
    await next();
  }
});

test("a link's invitation works again after a reload, until its key is saved", async (t) => {
  const { site, url, encrypted } = await company(t);
  const app = await visit(t, await site.invite(KIM, "--link", url));
  for (let time = 0; time < 2; time++) {
    await app.page.reload();
    await app.open(await encrypted(KIM));
    await app.button("Use my invitation").click();
    await isOpened(app);
  }
  await app.save("Save my key");
  await confirmSaved(app);
  await app.page.reload();
  await app.open(await encrypted(KIM));
  await expect(app.button("Log in")).toBeVisible();
  await expect(app.button("Use my invitation")).toBeHidden();
});

test("a key that comes after a cancel still opens its one-time file", async (t) => {
  const { site, url, encrypted } = await company(t);
  const app = await visit(t, await site.invite(KIM, "--link", url));
  const reached = new Promise((resolve) => app.context.route("**/v1/keys", resolve, { times: 1 }));
  await app.choose(await encrypted(KIM, ["--once"]));
  await app.button("Use my invitation").click();
  await app.button("Cancel").click();
  await (await reached).continue();
  await app.page.waitForURL(`${url}/#`);
  await app.button("Start again").click();
  await isOpened(app);

  assert.equal(await wouldWarn(app), true);
  await app.save("Save");
  assert.equal(await wouldWarn(app), false);
});

test("the keys of two invitations are saved together", async (t) => {
  const { site, url, encrypted } = await company(t);
  const app = await visit(t, url);
  for (const name of [KIM, LEE]) {
    await app.page.goto(await site.invite(name, "--link", url));
    await app.choose(await encrypted(name));
    await app.button("Use my invitation").click();
    await expect(app.page.locator("#keep")).toContainText(name);
  }
  const { buffer } = await app.save("Save my key");
  assert.equal(buffer.toString().match(/^AGE-PLUGIN-BYNAME-1/gm).length, 2);
});

test("a hidden recipient opens a file by logging in", async (t) => {
  const { url, encrypted } = await company(t);
  const app = await visit(t, url);
  await app.open(await encrypted(KIM, ["--hide-recipients"]));
  await expect(app.page.locator("#about")).toContainText("someone whose name is hidden");
  await app.logIn(KIM);
  await isOpened(app);
});

test("the server sends the page with its policy, and a share's server sends none", async (t) => {
  const { site, url, provider } = await company(t);
  const policy = (await fetch(url)).headers.get("content-security-policy");
  assert.match(policy, /^default-src 'none';.* frame-ancestors 'none'$/);
  assert.ok(policy.includes(`connect-src 'self' ${provider.issuer};`), policy);
  assert.doesNotMatch(policy, /unsafe-inline|'unsafe-eval|\*/);
  const worker = (await fetch(`${url}/worker.js`)).headers;
  assert.match(worker.get("content-security-policy"), /connect-src 'self';/);
  assert.equal(worker.get("content-encoding"), "gzip");
  const plain = await fetch(`${url}/worker.js`, { headers: { "accept-encoding": "gzip;q=0" } });
  assert.equal(plain.headers.get("content-encoding"), null);
  for (const name of [".gitkeep", "worker.js.gz", "chunks", "%2e%2e/package.json"]) {
    assert.equal((await fetch(`${url}/${name}`)).status, 404);
  }

  await site.byname`setup split --shares 2 --threshold 2`;
  const share = await site.serve`-m split/share-1.key --init`;
  assert.match(await (await fetch(share.url)).text(), /^This is a Byname key server/);
});

test("an invitation's key can be saved even if it does not open the file", async (t) => {
  const { site, url, encrypted } = await company(t);
  const app = await visit(t, await site.invite(KIM, "--link", url));
  await app.choose(await encrypted(LEE, ["--hide-recipients"]));
  await app.page.locator("#own-name input").fill(KIM);
  await app.button("Use my invitation").click();
  await app.says("This key does not open this file");
  assert.match((await app.save("Save my key")).buffer.toString(), /kim@example.org/);
});
