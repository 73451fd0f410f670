// Debian's Chromium under Playwright, or its Firefox with APP_BROWSER=firefox, and the app as a person uses it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

import { chromium, firefox, expect as hastyExpect } from "@playwright/test";

import { eventually } from "../../../tests/system/server/support/deployment.js";
import { CHROMIUM_OFFLINE, FIREFOX_PREFERENCES } from "../../../tests/system/support/browser.js";
import { workspace } from "../../../tests/system/support/index.js";

const PATIENCE = Number(process.env.PATIENCE ?? 60_000);
export const expect = hastyExpect.configure({ timeout: PATIENCE });

export const IS_FIREFOX = process.env.APP_BROWSER === "firefox";
/** The options of a test that needs Chromium's own protocol. */
export const NEEDS_CHROMIUM = { skip: IS_FIREFOX && "it runs in Chromium" };

const pathOf = (program) =>
  execFileSync("sh", ["-c", 'command -v "$0"', program]).toString().trim();

export function launch(downloadsPath) {
  if (!IS_FIREFOX)
    return chromium.launch({
      executablePath: pathOf(process.env.CHROMIUM ?? "chromium"),
      args: CHROMIUM_OFFLINE,
    });
  const executablePath = pathOf(process.env.FIREFOX ?? "firefox-esr");
  return firefox.launch({
    channel: "moz-firefox",
    executablePath,
    downloadsPath,
    firefoxUserPrefs: FIREFOX_PREFERENCES,
  });
}

/** A page in a browser of its own. An uncaught error or a breach of its policy fails the test. */
export async function visit(t, url, options = {}) {
  const downloads = workspace().folder;
  const [browser, requests, faults] = [await launch(downloads), [], []];
  t.after(async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });
  const context = await browser.newContext({ locale: "en-GB", timezoneId: "UTC", ...options });
  context.setDefaultTimeout(PATIENCE);
  context.on("request", (request) => requests.push(request));
  const page = await context.newPage();
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => dialog.accept().catch(() => {}));
  page.on("console", (message) => {
    if (/Content.Security.Policy|Trusted/.test(message.text())) faults.push(message.text());
  });
  await page.goto(url);
  return { browser, context, requests, faults, ...appOn(page, downloads) };
}

/** Playwright hears of no download in Firefox, which writes an empty file first, and a .part beside it. */
async function takeDownload(folder) {
  const name = await eventually(() => {
    const [only, other] = readdirSync(folder);
    return (
      !other &&
      only &&
      !only.endsWith(".part") &&
      statSync(join(folder, only), { throwIfNoEntry: false })?.size &&
      only
    );
  });
  const buffer = readFileSync(join(folder, name));
  rmSync(join(folder, name));
  return { name, buffer };
}

export function appOn(page, downloads) {
  const panel = page.getByRole("tabpanel");
  const button = (name) => page.getByRole("button", { name, exact: true });
  const tab = (name) => page.getByRole("tab", { name }).click();
  const outcome = panel.locator("> .outcome");

  /** Text is typed, and anything else is `{ path }` or `{ name, buffer }`. */
  async function choose(what, picker = panel.locator(".picker")) {
    if (typeof what === "string") return picker.locator("textarea").fill(what);
    const file = (it) => it.path ?? { mimeType: "application/octet-stream", ...it };
    await picker.locator("input").first().setInputFiles([what].flat().map(file));
  }

  async function download(from) {
    const [started] = await Promise.all([page.waitForEvent("download"), from.click()]);
    return started;
  }

  return {
    ...{ page, panel, button, tab, outcome, choose, download },
    text: page.getByLabel("Decrypted text"),

    /** Also checks that the card is in plain words. */
    async says(heading) {
      await expect(outcome.getByRole("heading")).toHaveText(heading);
      assert.doesNotMatch(await outcome.innerText(), /[{}`]| --\w/);
    },

    wouldWarn: () =>
      page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true }))),

    /** Each is a name and a content. */
    async drop(files, picker = panel.locator(".picker").first()) {
      await picker.evaluate((target, files) => {
        const dataTransfer = new DataTransfer();
        for (const [name, content] of files) dataTransfer.items.add(new File([content], name));
        target.dispatchEvent(
          Object.defineProperty(new Event("drop"), "dataTransfer", { value: dataTransfer }),
        );
      }, files);
    },

    async useKey(path) {
      await panel.getByText("Use a key file", { exact: true }).waitFor();
      await panel.getByLabel("Use a key file").setInputFiles(path);
    },

    async save(from) {
      const source = typeof from === "string" ? button(from) : from;
      if (IS_FIREFOX) return source.click().then(() => takeDownload(downloads));
      const started = await download(source);
      return { name: started.suggestedFilename(), buffer: readFileSync(await started.path()) };
    },

    async prepare(what, to) {
      await tab("Encrypt");
      await choose(what);
      await page.getByLabel("Recipients").fill(to);
    },

    async open(what) {
      await tab("Open");
      await choose(what);
    },

    async logInByMail(address, mailpit) {
      await panel.getByLabel("Your email address").fill(address);
      await button("Send me a code").click();
      await panel.getByLabel("The code in the email").fill(await mailpit.codeFor(address));
      await button("Get my key").click();
    },

    /** At the pages that oidc-provider has for development. */
    async logIn(address) {
      const [popup] = await Promise.all([page.waitForEvent("popup"), button("Log in").click()]);
      const closed = popup.waitForEvent("close");
      await popup.locator("[name=login]").fill(address);
      await popup.locator("[name=password]").fill("any");
      await popup.getByRole("button", { name: "Sign-in" }).click();
      await popup.getByRole("button", { name: "Continue" }).click({ noWaitAfter: true });
      await closed;
    },
  };
}
