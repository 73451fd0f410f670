// The main path in WebKitGTK, which Playwright cannot drive. This speaks WebDriver itself.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";

import { eventually, freeAddress } from "../../tests/system/server/support/deployment.js";
import { company, GUEST, KIM, SECRET } from "./support/company.js";

async function startWebKit(t, home) {
  const address = await freeAddress();
  // Its sandbox cannot start in a container.
  const env = { PATH: process.env.PATH, HOME: home, WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS: "1" };
  const flags = ["-a", "WebKitWebDriver", "--host=127.0.0.1", `--port=${address.split(":")[1]}`];
  const child = spawn("xvfb-run", flags, { env, stdio: "ignore", detached: true });
  const ended = once(child, "close");
  t.after(() => (process.kill(-child.pid), ended));
  await eventually(() => fetch(`http://${address}/status`).catch(() => false));

  async function post(path, body = {}) {
    const response = await fetch(`http://${address}/session${path}`, {
      method: "POST",
      body: JSON.stringify(body),
    });
    const { value } = await response.json();
    assert.ok(response.ok, `${path}: ${JSON.stringify(value)}`);
    return value;
  }
  const { sessionId } = await post("", { capabilities: {} });
  const command = (path, body) => post(`/${sessionId}/${path}`, body);
  const run = (script, ...args) => command("execute/sync", { script, args });
  const SHOWN = `return [...document.querySelectorAll("section:not([hidden]) " + arguments[0])]
    .find((it) => it.offsetParent && it.textContent.includes(arguments[1]))`;
  const find = (selector, text = "") => eventually(() => run(SHOWN, selector, text));
  const act = async (element, action, body) =>
    command(`element/${Object.values(await element)[0]}/${action}`, body);
  return {
    find,
    go: (url) => command("url", { url }),
    type: (selector, text) => act(find(selector), "value", { text }),
    press: (label) => act(find("button", label), "click"),
    valueOf: async (selector) => run("return arguments[0].value", await find(selector)),
    run,
  };
}

test("in WebKit, a stranger opens a signed file and replies", async (t) => {
  const { site, url, mailpit, path, keyOf, encrypted } = await company(t);
  const key = await keyOf(KIM);
  await encrypted(GUEST, ["--sign", key]);
  const page = await startWebKit(t, site.folder);
  await page.go(`${url}/#open`);
  await page.type(".drop input", path("plan.txt.age"));
  await page.press("Send me a code");
  await page.type(".code input", await mailpit.codeFor(GUEST));
  await page.press("Get my key");
  await page.find(".good", `Signed by ${KIM}`);
  assert.equal(await page.valueOf(".good textarea"), SECRET);

  await page.press("Reply");
  await page.type(".typed textarea", "Thanks");
  await page.type(".drop input", path("plan.txt"));
  await page.press("Encrypt");
  await page.run("delete Navigator.prototype.clipboard");
  await page.press("Copy as text");
  site.write("reply", await page.valueOf(".good textarea"));
  await site.byname`decrypt -k ${key} --from ${GUEST} -o reply.zip reply`;
  for (const text of ["Thanks", SECRET]) assert.ok(site.read("reply.zip").includes(text));
});
