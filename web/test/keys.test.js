// Getting a key from the server, and what is sent on the way.

import assert from "node:assert/strict";
import { test } from "node:test";

import { inSeconds, month } from "../../tests/system/server/support/deployment.js";
import { expect, NEEDS_CHROMIUM, visit } from "./support/browser.js";
import { company, KIM, LEE, SECRET } from "./support/company.js";

const isOpened = (app) => expect(app.page.getByLabel("Decrypted text")).toHaveValue(SECRET);
async function confirmSaved({ page }) {
  await page.getByRole("button", { name: "I have the file" }).click();
  await expect(page.getByText("can no longer get the key")).toBeVisible();
}

test(
  "a login opens the chosen file, and no request holds plaintext or a key",
  NEEDS_CHROMIUM,
  async (t) => {
    const { site, url, provider } = await company(t, "--period", "month");
    const app = await visit(t, url);
    await app.prepare(SECRET, KIM);
    await app.button("Encrypt").click();
    const file = await app.save("Download");
    await app.open(file);
    await app.logIn(LEE);
    await app.says(`This file is not for ${LEE}`);
    await expect(app.page.locator("#account")).toContainText(`Logged in as ${LEE}`);
    await app.button("Change account").click();
    await app.context.clearCookies();
    await app.logIn(KIM);
    await isOpened(app);

    const find = (start) => app.requests.findLast((it) => it.url().startsWith(start));
    const asked = new URL(find(`${provider.issuer}/auth?`).url()).searchParams;
    assert.deepEqual([asked.get("code_challenge_method"), asked.get("prompt")], ["S256", "login"]);
    assert.match(asked.get("nonce"), /^byname1\./);
    assert.match(find(`${provider.issuer}/token`).postData(), /code_verifier=/);

    const own = app.requests.filter((it) => !it.url().includes("fonts.googleapis.com"));
    const origins = new Set(own.map((it) => new URL(it.url()).origin));
    assert.deepEqual(origins, new Set([url, provider.issuer]));
    const posts = own.filter((it) => it.url().startsWith(url) && it.url().endsWith("/v1/keys"));
    const fields = ["credential", "fingerprint", "identity", "use", "transport_key"];
    assert.deepEqual(
      posts.map((it) => Object.keys(it.postDataJSON())),
      [fields],
    );
    const sent = own.map((it) => [it.url(), it.postData(), JSON.stringify(it.headers())]).join();
    const key = (await site.byname`extract -m acme/authority.key ${KIM} --use decrypt`).stdout;
    const encodings = ["base64url", "hex"].map((it) =>
      Buffer.from(SECRET).toString(it).slice(0, 16),
    );
    for (const secret of ["merger", file.name, key.trim().slice(-40), ...encodings]) {
      assert.ok(!sent.includes(secret), secret);
    }
  },
);

test("a login that is given up can be begun again", async (t) => {
  const { url, encrypted } = await company(t);
  const app = await visit(t, url);
  await app.open(await encrypted(KIM));
  const [popup] = await Promise.all([app.page.waitForEvent("popup"), app.button("Log in").click()]);
  await popup.locator("[name=login]").waitFor();
  await popup.close();
  await app.says("The login is not finished");
  await app.logIn(KIM);
  await isOpened(app);
});

test("an invitation's link opens a file, and its code stays out of every URL", async (t) => {
  const { site, server, url, encrypted } = await company(t);
  const code = await site.invite(KIM);
  const link = `${url}/#invite=${code}`;
  const app = await visit(t, link);
  await app.choose(await encrypted(KIM));
  await app.button("Use my invitation").click();
  await isOpened(app);
  assert.ok(!app.page.url().includes(code) && !server.stderr.includes(code));
  assert.ok(!app.requests.some((it) => it.url().replace(/#.*/, "").includes(code)));

  site.write("kim.key", (await app.save("Save my key")).buffer);
  assert.equal((await site.byname`decrypt -k kim.key plan.txt.age`).stdout, SECRET);
  await site.byname`sign -k kim.key plan.txt`;
  await confirmSaved(app);

  await app.page.reload();
  await app.open(await encrypted(KIM));
  await app.panel.getByText("I have an invitation code").click();
  for (const [typed, heading] of [
    ["hello", "This is not an invitation"],
    [code.slice(0, -1), "This invitation is incomplete, or was cancelled"],
    [` ${link}. `, "This invitation was already used"],
  ]) {
    await app.panel.getByLabel("Code or link").fill(typed);
    await app.button("Use this code").click();
    await app.says(heading);
  }
  await site.byname`fetch --server ${url} --invite ${await site.invite(LEE, "--link", `${url}/`)}`;
});

test("a time lock holds until its time, which is the sender's", async (t) => {
  const { site, url, keyOf, encrypted } = await company(t);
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
  const locked = /^This file is locked until 1 Jan 2999, 09:00/;
  await app.says(locked);
  await app.useKey(await keyOf(KIM));
  await expect(app.page.locator("#account")).toContainText(KIM);
  await app.says(locked);
  await app.logIn(KIM);
  await expect(app.page.locator("#account")).toContainText("Logged in");
  await app.says(locked);

  await app.open(await encrypted(KIM, ["--after", inSeconds(3)]));
  await expect(async () => {
    await app
      .button(`Continue as ${KIM}`)
      .click({ timeout: 500 })
      .catch(() => {});
    await expect(app.outcome.getByRole("heading")).toHaveText("Opened", { timeout: 1000 });
  }).toPass({ timeout: 60_000 });
});

test(
  "a one-time file outlives a cut and a reload, and opens no more once it is saved",
  NEEDS_CHROMIUM,
  async (t) => {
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
      ["The key of this one-time file was already fetched", () => {}],
    ]) {
      await app.context.clearCookies();
      await app.page.reload();
      await app.open(file);
      await expect(app.page.getByText("You can get this key only once")).toBeVisible();
      await app.logIn(KIM);
      await app.says(heading);
      await next();
    }
  },
);

test("a link's invitation works again after a reload, until its key is saved", async (t) => {
  const { site, url, encrypted } = await company(t);
  const app = await visit(t, `${url}/#invite=${await site.invite(KIM)}`);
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

test("a key that comes after a cancel still opens its one-time file", NEEDS_CHROMIUM, async (t) => {
  const { site, url, encrypted } = await company(t);
  const app = await visit(t, `${url}/#invite=${await site.invite(KIM)}`);
  const reached = new Promise((resolve) => app.context.route("**/v1/keys", resolve, { times: 1 }));
  await app.choose(await encrypted(KIM, ["--once"]));
  await app.button("Use my invitation").click();
  await app.button("Cancel").click();
  await (await reached).continue();
  await app.page.waitForURL(`${url}/#open`);
  await app.button("Start again").click();
  await isOpened(app);
  assert.equal(await app.wouldWarn(), true);
});

test("each one-time file is spent only by a click, and warned of until it is saved", async (t) => {
  const { url, keyOf, encrypted } = await company(t);
  const signed = ["--once", "--sign", await keyOf(LEE)];
  const [first, second] = [
    await encrypted(KIM, signed),
    await encrypted(KIM, ["--once"], "second"),
  ];
  const app = await visit(t, url);
  await app.open(first);
  await app.logIn(KIM);
  await isOpened(app);
  await app.open(second);
  await app.button(`Continue as ${KIM}`).click();
  await expect(app.text).toHaveValue("second");
  await app.save("Save");
  assert.equal(await app.wouldWarn(), true);
  await app.open(first);
  await isOpened(app);
  await app.save("Save");
  assert.equal(await app.wouldWarn(), false);
});

test("the keys of two invitations are saved together", async (t) => {
  const { site, url, encrypted } = await company(t);
  const app = await visit(t, url);
  for (const name of [KIM, LEE]) {
    await app.page.goto(await site.invite(name, "--link", url));
    await app.choose(await encrypted(name));
    await app.button("Use my invitation").click();
    await expect(app.page.locator("#account")).toContainText(`Logged in as ${name}`);
  }
  const { buffer } = await app.save("Save my key");
  assert.equal(buffer.toString().match(/^AGE-PLUGIN-BYNAME-1/gm).length, 2);
});

test("after a rotation, a login and a lasting invitation open old and hidden files", async (t) => {
  const { site, server, url, encrypted } = await company(t, "--period", "month");
  const named = await encrypted(KIM, [], "named");
  const hidden = await encrypted(KIM, ["--hide-recipients", "--epoch", month(-3)]);
  await server.stop();
  await site.byname`setup new --period month`;
  await site.serve`-m new/authority.key -m acme/authority.key --config server.toml --listen ${server.address}`;
  const invite = (...flags) => site.invite(KIM, "-a", "new/authority.pub", ...flags);

  const code = await invite();
  const app = await visit(t, `${url}/#invite=${code}`);
  for (const file of [hidden, named]) {
    await app.choose(file);
    await app.button("Use my invitation").click();
    await app.says("This invitation cannot get this file's key");
  }
  await site.byname`fetch -a new/authority.pub --server ${url} --invite ${code}`;
  await app.choose(hidden);
  await app.logIn(KIM);
  await isOpened(app);
  await app.choose(await encrypted(LEE, ["--hide-recipients"]));
  await app.button(`Continue as ${KIM}`).click();
  await app.says(`No recent key of ${KIM} opens this file`);

  const invited = await visit(t, await invite("--link", url));
  await invited.choose(named);
  await invited.button("Use my invitation").click();
  await expect(invited.text).toHaveValue("named");
  await invited.choose(hidden);
  await invited.button(`Continue as ${KIM}`).click();
  await isOpened(invited);
});

test("someone who is not among ten recipients is told so", async (t) => {
  const { url, encrypted } = await company(t);
  const others = Array.from({ length: 9 }, (_, number) => ["--to", `${number}@example.org`]);
  const app = await visit(t, url);
  await app.open(await encrypted(KIM, others.flat()));
  await app.logIn(LEE);
  await app.says(`This file is not for ${LEE}`);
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
  const app = await visit(t, `${url}/#invite=${await site.invite(KIM)}`);
  await app.choose(await encrypted(LEE, ["--hide-recipients"]));
  await app.button("Use my invitation").click();
  await app.says(`No recent key of ${KIM} opens this file`);
  assert.match((await app.save("Save my key")).buffer.toString(), /kim@example.org/);
});
