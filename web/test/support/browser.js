// Debian's Chromium under Playwright, and the app as a person uses it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

import { chromium, expect as hastyExpect } from "@playwright/test";

import { CHROMIUM_OFFLINE } from "../../../tests/system/support/browser.js";

const PATIENCE = 60_000;
export const expect = hastyExpect.configure({ timeout: PATIENCE });

export function launch() {
  const program = process.env.CHROMIUM ?? "chromium";
  const executablePath = execFileSync("sh", ["-c", 'command -v "$0"', program]).toString().trim();
  return chromium.launch({ executablePath, args: CHROMIUM_OFFLINE });
}

/** A page in a browser of its own. An uncaught error or a breach of its policy fails the test. */
export async function visit(t, url, options = {}) {
  const [browser, requests, faults] = [await launch(), [], []];
  t.after(async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });
  const context = await browser.newContext({ locale: "en-GB", timezoneId: "UTC", ...options });
  context.setDefaultTimeout(PATIENCE);
  context.on("request", (request) => requests.push(request));
  const page = await context.newPage();
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (/Content.Security.Policy|Trusted/.test(message.text())) faults.push(message.text());
  });
  await page.goto(url);
  return { browser, context, requests, faults, ...appOn(page) };
}

export function appOn(page) {
  const panel = page.getByRole("tabpanel");
  const button = (name) => page.getByRole("button", { name, exact: true });
  const tab = (name) => page.getByRole("tab", { name }).click();
  const outcome = panel.locator(".outcome").first();

  /** Text is typed, and anything else is `{ path }` or `{ name, buffer }`. */
  async function choose(what, picker = panel.locator(".picker")) {
    if (typeof what === "string") return picker.locator("textarea").fill(what);
    const file = (it) => it.path ?? { mimeType: "application/octet-stream", ...it };
    await picker.locator("input").setInputFiles([what].flat().map(file));
  }

  async function download(from) {
    const [started] = await Promise.all([page.waitForEvent("download"), from.click()]);
    return started;
  }

  return {
    ...{ page, panel, button, tab, outcome, choose, download },
    says: (heading) => expect(outcome.getByRole("heading")).toHaveText(heading),

    async useKey(path) {
      await panel.getByText("Use a key file", { exact: true }).waitFor();
      await panel.getByLabel("Use a key file").setInputFiles(path);
    },

    async save(from) {
      const started = await download(typeof from === "string" ? button(from) : from);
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
