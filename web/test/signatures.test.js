// Signing and verifying, across the page and the command line.

import assert from "node:assert/strict";
import { test } from "node:test";

import { month } from "../../tests/system/server/support/deployment.js";
import { expect, visit } from "./support/browser.js";
import { company, KIM, LEE, SECRET } from "./support/company.js";

test("what the page signs after a login, the command line verifies", async (t) => {
  const { site, url, keyOf } = await company(t, "--period", "month");
  const app = await visit(t, `${url}/#sign`);
  await app.useKey(await keyOf(KIM, "--use", "decrypt"));
  await app.says("You need a key that can sign");
  await app.logIn(KIM);
  await expect(app.page.getByRole("radio", { name: KIM })).toBeChecked();

  site.write("plan.txt", SECRET);
  await app.choose({ name: "plan.txt", buffer: site.read("plan.txt") });
  await app.button("Sign").click();
  const { name, buffer } = await app.save("Download");
  assert.equal(name, "plan.txt.sig");
  site.write(name, buffer);
  assert.ok(
    JSON.parse((await site.byname`verify --from ${KIM} --json -s ${name} plan.txt`).stdout)
      .stamped_at,
  );

  await app.choose("typed");
  await app.drop([
    ["a", "1"],
    ["b", "2"],
  ]);
  await expect(app.panel.locator(".picker li")).toHaveCount(3);
  await app.button("Sign").click();
  await expect(app.outcome.locator("li bdi")).toHaveText([
    "text.txt",
    "text.txt.sig",
    "plan.txt.sig",
    "a.sig",
    "b.sig",
  ]);
  for (const place of [0, 1]) {
    const saved = await app.save(app.button("Download").nth(place));
    site.write(saved.name, saved.buffer);
  }
  await site.byname`verify --from ${KIM} text.txt`;

  await app.panel.getByText("Options").click();
  await app.panel.getByLabel("Context").fill("deal");
  await expect(app.outcome).toBeEmpty();
});

test("the page shows a signer's whole identity, and no verdict on anything else", async (t) => {
  const { site, url, keyOf, path } = await company(t);
  const identity = `{"id":"${KIM}","role":"<i>intern</i>"}`;
  site.write("plan.txt", SECRET);
  await site.byname`sign -k ${await keyOf(identity)} --context deal -o plan.sig plan.txt`;

  const app = await visit(t, `${url}/#verify`);
  const judges = (heading) =>
    app
      .button("Verify")
      .click()
      .then(() => app.says(heading));
  const [signed, signature] = ["#signed", "#signature"].map((it) => app.page.locator(it));
  await judges("The file or its signature is missing");
  await app.choose(SECRET, signed);
  await app.choose({ path: path("plan.sig") }, signature);
  await judges("The signature is not valid");
  await app.panel.getByText("Options").click();
  await app.page.getByLabel("Context that the signer gave").fill("deal");
  await judges("Is this the signer that you expect?");
  await expect(app.outcome).toContainText("role: <i>intern</i>");
  await expect(app.outcome.locator(".good")).toHaveCount(0);
  await app.button("Yes, that is the signer I expect").click();
  await app.says("The signature is valid");
  await app.page.getByLabel("Expected signer").fill(LEE);
  await judges("Someone else signed this");
  await app.page.getByLabel("Expected signer").fill("Kim <KIM@example.org>");
  await judges("The signature is valid");

  // It is changed while it is being verified.
  await signed.locator("textarea").evaluate(async (text) => {
    text.form.requestSubmit();
    text.value += ".";
    text.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((resume) => setTimeout(resume, 2000));
  });
  await expect(app.outcome).toBeEmpty();
  await judges("The signature is not valid");

  await site.byname`setup other`;
  await site.byname`extract -m other/authority.key ${KIM} -o other.key`;
  await site.byname`sign -k other.key -o other.sig plan.txt`;
  await app.choose({ path: path("other.sig") }, signature);
  await judges("This signature is from another authority");
});

test("an expired key does not sign, and its old signature shows who and when", async (t) => {
  const { site, url, keyOf, path } = await company(t, "--period", "month");
  const [valid, expired] = [await keyOf(KIM), await keyOf(KIM, "--epoch", month(-1))];
  site.write("plan.txt", SECRET);
  await site.user("then", `@${month(-1)}-15 12:00:00`)`sign -k ${expired} -o plan.sig plan.txt`;
  const app = await visit(t, `${url}/#sign`, { timezoneId: "Asia/Tokyo" });
  for (const [count, key] of [valid, expired].entries()) {
    await app.useKey(key);
    await expect(app.page.getByRole("radio")).toHaveCount(count + 1);
  }
  await expect(app.page.getByRole("radio", { name: month() })).toBeChecked();
  await app.page.getByRole("radio", { name: month(-1) }).check();
  await app.choose(SECRET);
  await app.button("Sign").click();
  await app.says("This key has expired");

  await app.tab("Verify");
  await app.choose(SECRET, app.page.locator("#signed"));
  await app.choose({ path: path("plan.sig") }, app.page.locator("#signature"));
  await app.page.getByLabel("Expected signer").fill(KIM);
  await app.button("Verify").click();
  await app.says("Signed with a key that has expired");
  await expect(app.outcome).toContainText(/Signed by kim@example.org.* on 15 \w+ \d+, 21:00/);
});

test("Open shows a signed file's sender, or why no sender is proved", async (t) => {
  const { site, url, keyOf, encrypted } = await company(t);
  const [revoked, app] = [await keyOf("eve"), await visit(t, url)];
  await site.byname`revoke eve`;
  await site.byname`setup other`;
  await site.byname`extract -m other/authority.key ${LEE} -o other.key`;
  const signedBy = (key) => encrypted(KIM, ["--sign", key, "--force"]);

  const file = await signedBy(await keyOf(LEE));
  await app.open(file);
  await app.useKey(await keyOf(KIM));
  await expect(app.outcome).toContainText(`Signed by ${LEE}`);
  assert.equal((await app.save("Save")).buffer.toString(), SECRET);

  for (const [key, why] of Object.entries({
    [revoked]: "is revoked",
    "other.key": "not this page's",
  })) {
    await app.choose(await signedBy(key));
    await expect(app.outcome).toContainText(new RegExp(`No sender is proved.*${why}`));
    await expect(app.outcome).not.toContainText("Signed by");
    assert.equal((await app.save("Save")).buffer.toString(), SECRET);
  }
  await app.choose({ ...file, buffer: file.buffer.subarray(0, -1) });
  await app.says("This file is damaged or incomplete");
});
