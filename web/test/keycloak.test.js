// The manual's recipe for Keycloak, in the browser flow, the device flow and the app.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import {
  deployment,
  eventually,
  freeAddress,
  KIM,
} from "../../tests/system/server/support/deployment.js";
import { ROOT } from "../../tests/system/support/index.js";
import { expect, launch, NEEDS_CHROMIUM, visit } from "./support/browser.js";
import { PASSWORD, startKeycloak } from "./support/keycloak.js";

async function signIn(page) {
  await page.locator("#username").fill(KIM);
  await page.locator("#password").fill(PASSWORD);
  await page.locator("#kc-login").click({ noWaitAfter: true });
}

test("Keycloak", NEEDS_CHROMIUM, async (t) => {
  const [site, address] = [deployment(t), await freeAddress()];
  const issuer = await startKeycloak(t, `http://${address}`, KIM);
  const [, recipe] = /# Keycloak.*?```toml(.*?)```/s.exec(
    readFileSync(`${ROOT}/docs/logins.md`, "utf8"),
  );
  site.write("server.toml", recipe.replace("https://login.example.org/realms/acme", issuer));
  site.write("note", "hello");
  await site.byname`setup acme`;
  await site.byname`encrypt --to /teams/audit -o file note`;
  const { url } =
    await site.serve`-m acme/authority.key --config server.toml --init --listen ${address}`;

  for (const flags of [[], ["--device"]]) {
    await t.test(`decrypt --login ${flags}`, async (t) => {
      const browser = await launch();
      t.after(() => browser.close());
      const command = site.start`decrypt --server ${url} --login --new-login ${flags} file`;
      const asks = /(http:\S+realms\S+)(?: and enter (\S+))?\n/;
      const [, link, code] = await eventually(() => asks.exec(command.stderr));
      const page = await browser.newPage();
      await page.goto(link);
      if (code) {
        await page.locator("[name=device_user_code]").fill(code);
        await page.keyboard.press("Enter");
      }
      await signIn(page);
      if (code) await page.getByRole("button", { name: "Yes" }).click();
      assert.equal((await command.ended).stdout, "hello", command.stderr);
    });
  }

  await t.test("the app", async (t) => {
    await site.byname`encrypt --to ${KIM} -o own.age note`;
    const app = await visit(t, url);
    await app.open({ name: "own.age", buffer: site.read("own.age") });
    const [popup] = await Promise.all([
      app.page.waitForEvent("popup"),
      app.button("Log in").click(),
    ]);
    await signIn(popup);
    await expect(app.page.getByLabel("Decrypted text")).toHaveValue("hello");
  });
});
