// Runs a piece of JavaScript from the documentation.

import assert from "node:assert/strict";

import * as byname from "byname";
import * as cryptid from "byname/cryptid";
import * as primitives from "byname/primitives";
import { zip } from "byname/zip";
import { transformSync } from "esbuild";

import { deployment, KIM } from "../server/support/deployment.js";
import { BY_MAIL, startMailpit } from "../server/support/mailpit.js";
import { kim } from "./index.js";

const CLAIM = /^(.+); \/\/ => (.+)$/gm;
const SERVER = "https://keys.example.org";
const AsyncFunction = (async () => {}).constructor;

const { getInstance, SecurityLevel } = cryptid;
const EXPORTS = { ...byname, ...primitives, getInstance, SecurityLevel, zip };
const NAMES = Object.entries(EXPORTS).filter(([name]) => name !== "default");

async function serve(t, authority, usesMail) {
  const site = deployment(t);
  site.write("authority.key", authority.serialize());
  site.write("authority.pub", authority.publicParams.serialize());
  const mailpit = usesMail && (await startMailpit(t));
  site.write("server.toml", mailpit ? mailpit.config() + BY_MAIL : "");
  const { url } = await site.serve`-m authority.key --config server.toml --init`;
  if (mailpit) return { url, readCodeFromMail: () => mailpit.codeFor(KIM) };
  return { url, invitation: await site.invite(KIM, "-a", "authority.pub") };
}

/**
 * The code sees the package's exports, `given`, and a fresh `authority`, `params` and `key`. If it names
 * the key server, one is started, with an `invitation` for Kim, or with `readCodeFromMail`.
 *
 * A line `actual; // => expected` is checked, and there must be one.
 */
export async function runExample(t, code, given = {}) {
  const { authority, params, key } = await kim();
  const { url, ...ways } = code.includes(SERVER)
    ? await serve(t, authority, /MailCode/.test(code))
    : {};
  let claims = 0;
  const check = (actual, expected) => (claims++, assert.deepEqual(actual, expected));
  const scope = { ...Object.fromEntries(NAMES), authority, params, key, ...ways, ...given };

  const body = code
    .replace(/^import (.+) from (".+");$/gm, "const $1 = await load($2);")
    .replaceAll(SERVER, url)
    .replace(CLAIM, "check($1, $2);");
  // Node 20 lacks `using`.
  const source = transformSync(`return (async () => {${body}\n})()`, { target: "node20" }).code;
  const run = new AsyncFunction("check", "load", ...Object.keys(scope), source);
  await run(check, (name) => import(name), ...Object.values(scope));
  assert.ok(claims > 0, "the example claims nothing");
  assert.equal(claims, code.split("// =>").length - 1, "a claim was not checked");
}
