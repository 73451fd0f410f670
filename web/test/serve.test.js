import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";

import { eventually } from "../../tests/system/server/support/deployment.js";
import { BUILD, ROOT } from "../../tests/system/support/index.js";
import { expect, visit } from "./support/browser.js";

test("the link of `make serve` works at once, and its server ends with it", async (t) => {
  const child = spawn(`${ROOT}/scripts/serve.sh`, [BUILD], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => child.kill());
  let printed = "";
  child.stdout.on("data", (text) => (printed += text));
  const [, message, link] = await eventually(() => /(-----.*-----).*(http\S+)\n/s.exec(printed));

  const app = await visit(t, link);
  await app.choose(message);
  await app.button("Use my invitation").click();
  await expect(app.page.getByLabel("Decrypted text")).toHaveValue(/^It works/);

  await app.prepare("For a stranger", "guest@example.com");
  await app.button("Encrypt").click();
  await app.open(await app.save("Download"));
  await app.says("This file is not for you@example.org");
  await app.button("Send me a code").click();
  const [, code] = await eventually(() => /To: guest@example.com.* {4}(\S{17})/s.exec(printed));
  await app.panel.getByLabel("The code in the email").fill(code);
  await app.button("Get my key").click();
  await expect(app.page.getByLabel("Decrypted text")).toHaveValue("For a stranger");
  await once((child.kill(), child), "exit");
  await assert.rejects(fetch(link));
});
