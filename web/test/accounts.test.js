// A stranger's way in, and what a device remembers.

import assert from "node:assert/strict";
import { test } from "node:test";

import { expect, visit } from "./support/browser.js";
import { company, GUEST, KIM, LEE, SECRET } from "./support/company.js";

const PHONE = { viewport: { width: 360, height: 640 } };
const stored = ({ page }) => page.evaluate(() => localStorage.length);

test("a stranger on a phone opens a file, sees who sent it, and replies", async (t) => {
  const { site, url, mailpit, keyOf, encrypted } = await company(t, "--period", "month");
  const key = await keyOf(KIM);
  const file = await encrypted(GUEST, ["--sign", key]);
  const app = await visit(t, `${url}/#open`, PHONE);
  await app.choose(file);
  await expect(app.panel.getByLabel("Your email address")).toHaveValue(GUEST);
  await app.button("Send me a code").click();
  const [code, field] = [
    await mailpit.codeFor(GUEST),
    app.panel.getByLabel("The code in the email"),
  ];
  await field.fill(code.slice(1));
  await app.button("Get my key").click();
  await app.says("This is not the code");

  // The phone has dropped the page while its owner read the mail.
  await app.page.reload();
  await app.choose(file);
  await field.fill(code);
  await app.button("Get my key").click();
  await expect(app.text).toHaveValue(SECRET);
  await expect(app.outcome).toContainText(`Signed by ${KIM}`);

  await app.prepare({ name: "for someone else", buffer: Buffer.from("x") }, LEE);
  await app.tab("Open");
  await app.button("Reply").click();
  await app.page.keyboard.type("Thanks");
  await app.button("Encrypt").click();
  await expect(app.outcome.locator("dd strong")).toHaveText([KIM, GUEST]);
  site.write("reply", (await app.save("Download")).buffer);
  const { stdout } = await site.byname`decrypt -k ${key} --from ${GUEST} --json -o text reply`;
  assert.ok(JSON.parse(stdout).stamped_at);
  assert.deepEqual([site.read("text").toString(), await stored(app)], ["Thanks", 0]);
});

test("someone who may not sign can still reply, and a dead mail server is no dead end", async (t) => {
  const { site, server, url, mailpit, encrypted } = await company(t);
  site.write("server.toml", site.read("server.toml").toString().replaceAll('"both"', '"decrypt"'));
  server.child.kill("SIGHUP");
  const app = await visit(t, url);
  await app.open(await encrypted(GUEST));
  await app.logInByMail(GUEST, mailpit);
  await expect(app.outcome).toContainText("No sender is proved");
  await app.button("Reply").click();
  await app.prepare("Who are you?", KIM);
  await app.button("Encrypt").click();
  await app.says("You are not allowed to sign");
  await app.button("Encrypt without signing").click();
  await expect(app.outcome).toContainText("Not signed");

  await mailpit.stop();
  const next = await visit(t, url);
  await next.tab("Sign");
  await next.panel.getByLabel("Your email address").fill(GUEST);
  await next.button("Send me a code").click();
  await expect(next.panel.getByRole("alert")).toContainText("No email can be sent");
});

test("a device remembers a lasting invitation only when asked, and can forget it", async (t) => {
  const { site, url, encrypted } = await company(t);
  const link = await site.invite(KIM, "--link", url);
  const app = await visit(t, link, PHONE);
  const [bar, remember] = [
    app.page.locator("#account"),
    app.page.getByLabel("Remember on this device"),
  ];
  await app.choose(await encrypted(KIM));
  await app.button("Use my invitation").click();
  await expect(app.text).toHaveValue(SECRET);
  await expect(app.button("Save my key")).toBeInViewport({ ratio: 1 });
  assert.deepEqual([await stored(app), await app.wouldWarn()], [0, true]);
  await app.button("Remember me").click();
  await expect(remember).toBeChecked();
  assert.equal(await app.wouldWarn(), false);

  await app.page.reload();
  await expect(bar).toContainText(`Logged in as ${KIM}`);
  await app.open(await encrypted(KIM, ["--until", "2999-01-01"], "limited"));
  await expect(app.text).toHaveValue("limited");
  await remember.uncheck();
  await expect.poll(() => stored(app)).toBe(0);
  await remember.check();
  await expect.poll(() => stored(app)).toBe(4);

  const other = await app.context.newPage();
  await other.goto(url);
  await expect(other.locator("#account")).toContainText(KIM);
  await app.page.bringToFront();
  await Promise.all([app.page.waitForEvent("load"), app.button("Log out").click()]);
  await expect(other.locator("#account")).toBeHidden();
  await app.open(await encrypted(KIM));
  await expect(app.button("Log in")).toBeVisible();
  assert.deepEqual([await stored(app), await bar.isVisible()], [0, false]);
  await app.panel.getByText("I have an invitation code").click();
  await app.panel.getByLabel("Code or link").fill(link);
  await app.button("Use this code").click();
  await app.says("This invitation was already used");
});

test("it can be installed, and works offline with a remembered key", async (t) => {
  const { site, server, url, keyOf, encrypted } = await company(t);
  const manifest = await (await fetch(`${url}/app.webmanifest`)).json();
  for (const { src, type } of manifest.icons)
    assert.equal((await fetch(`${url}/${src}`)).headers.get("content-type"), type);
  const [key, file] = [await keyOf(KIM), await encrypted(KIM, ["--sign", await keyOf(LEE)])];
  await site.byname`revoke eve`;
  const app = await visit(t, `${url}/#sign`);
  await app.useKey(key);
  await app.page.getByLabel("Remember on this device").check();
  await expect
    .poll(() => app.page.evaluate(() => navigator.serviceWorker.controller?.state))
    .toBe("activated");
  await server.stop();

  await app.page.reload();
  await app.open(file);
  await expect(app.outcome).toContainText(`Signed by ${LEE}`);
  await app.prepare("offline", `${LEE}\neve@example.org\n{"id":"eve"}`);
  await app.button("Encrypt").click();
  await app.says("A recipient's key is revoked");
  await app.prepare("offline", KIM);
  await app.button("Encrypt").click();
  await expect(app.outcome).toContainText("has no time stamp");
  site.write("file", (await app.save("Download")).buffer);
  assert.equal((await site.byname`decrypt -k ${key} --from ${KIM} file`).stdout, "offline");
});
