// Every screen, at two widths and in two colour schemes. SCREENSHOTS names a folder for pictures of them.

import assert from "node:assert/strict";
import { test } from "node:test";

import AxeBuilder from "@axe-core/playwright";

import { expect, NEEDS_CHROMIUM, visit } from "./support/browser.js";
import { company, KIM, LEE, SECRET } from "./support/company.js";

const WIDTHS = { phone: 360, desktop: 1280 };
const LONG = "a.very.long.address.that.has.no.place.to.break.it@subsidiary.example.org";

test("every screen passes axe, and fits its width", NEEDS_CHROMIUM, async (t) => {
  const { site, url, keyOf, encrypted } = await company(t, "--period", "month");
  const app = await visit(t, url);
  const { page } = app;
  async function look(screen) {
    for (const [device, width] of Object.entries(WIDTHS)) {
      for (const colorScheme of ["light", "dark"]) {
        const name = `${screen}-${device}-${colorScheme}`;
        await page.setViewportSize({ width, height: 800 });
        await page.emulateMedia({ colorScheme });
        const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
        const found = violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
        assert.deepEqual(found, [], name);
        assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, name);
        const folder = process.env.SCREENSHOTS;
        if (folder) await page.screenshot({ path: `${folder}/${name}.png`, fullPage: true });
      }
    }
  }

  await app.tab("Encrypt");
  await look("start");
  await app.prepare(
    { name: "Board minutes.pdf", buffer: Buffer.alloc(284_000) },
    `Kim Park <${KIM}>`,
  );
  await app.button("Encrypt").click();
  await app.says("Encrypted");
  await look("encrypted");
  await page
    .getByLabel("Recipients")
    .fill(`${LONG}\n{"id":"${LEE}","dept":"audit","notes":["${"long ".repeat(99)}"]}\n{"id": 5}`);
  await app.choose(SECRET);
  await page.getByText("Unlock time, expiry").click();
  await app.button("Encrypt").click();
  await app.says("A recipient cannot be used");
  await look("refused");

  await page.goto(await site.invite(KIM, "--link", url));
  await app.choose(await encrypted(KIM, ["--after", "2026-01-01", "--to", LONG]));
  await app.panel.getByLabel("Your email address").fill("guest@example.com");
  await app.button("Send me a code").click();
  await app.button("Get my key").waitFor();
  await look("key");
  const [popup] = await Promise.all([page.waitForEvent("popup"), app.button("Log in").click()]);
  await app.button("Cancel").waitFor();
  await look("busy");
  await Promise.all([popup.waitForEvent("close"), app.button("Cancel").click()]);
  site.write("note.txt", SECRET);
  await site.byname`encrypt --to ${KIM} --sign ${await keyOf(LEE)} -o files.zip.age note.txt plan.txt`;
  await app.choose({ name: "files.zip.age", buffer: site.read("files.zip.age") });
  await app.button("Use my invitation").click();
  await app.says("Opened");
  for (const name of ["Save my key", "Reply"])
    await expect(app.button(name)).toBeInViewport({ ratio: 1 });
  await look("opened");
  await app.button("Reply").click();
  await look("reply");

  await app.tab("Sign");
  await app.choose(SECRET);
  await page.getByRole("radio").waitFor();
  await app.button("Sign").click();
  const signature = await app.save(app.button("Download").last());
  await look("signed");
  await app.tab("Verify");
  await app.choose(SECRET, page.locator("#signed"));
  await app.choose(signature, page.locator("#signature"));
  await app.button("Verify").click();
  await app.says("Is this the signer that you expect?");
  await look("question");
  await app.button("Yes, that is the signer I expect").click();
  await look("verified");
});

test("a note is encrypted with the keyboard alone", async (t) => {
  const app = await visit(t, (await company(t)).url);
  const { keyboard } = app.page;
  const press = async (keys) => {
    for (const key of keys.split(" ")) await keyboard.press(key);
  };
  await app.page.getByRole("tablist").waitFor();
  await press("Tab ArrowLeft");
  await expect(app.page.getByRole("tab", { selected: true })).toHaveText("Verify");
  await press("Home Tab Tab Tab h i Tab k i m Tab Tab Tab Enter");
  await expect(app.outcome).toBeFocused();
  await press("Tab");
  await expect(app.button("Download")).toBeFocused();
});
