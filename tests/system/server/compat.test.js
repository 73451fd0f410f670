// What a release's server stored must open in every later one. See tests/compat/README.md.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT } from "../support/index.js";
import { deployment, KIM, LEE } from "./support/deployment.js";

function stored(t, name = "server-v1") {
  const site = deployment(t);
  cpSync(join(ROOT, "tests/compat", name), site.folder, { recursive: true });
  return site;
}

// crates/server/tests serves from the store, in both databases.
test("the operator's commands read a store of version 1", async (t) => {
  const site = stored(t);
  const records = site.read("audit.json").toString().trim().split("\n").map(JSON.parse);
  assert.deepEqual(await site.audit(), records);
  await site.fails(/is revoked/)`invite ${LEE}`;
});

test("its configuration loads after the upgrade step, and its shares issue the same key", async (t) => {
  const site = stored(t);
  await site.fails(/line 41: unknown field `extracted_keys_decrypt`/)`audit --config server.toml`;
  site.write(
    "server.toml",
    String(site.read("server.toml")).replace(/^extracted_keys_decrypt.*/m, ""),
  );
  await site.byname`audit --config server.toml --database acme/byname.db`;
  const { stdout } = await site.byname`extract -m split/share-2.key -m split/share-3.key ${KIM}`;
  const secretOf = (file) => /^AGE-.*/m.exec(file)[0];
  assert.equal(secretOf(stdout), secretOf(site.read("split/kim.key")));
});

test("a store of version 4 keeps its reissue, its enrolment and its renewal", async (t) => {
  const site = stored(t, "server-v4");
  assert.deepEqual(
    await site.audit(),
    site.read("audit.json").toString().trim().split("\n").map(JSON.parse),
  );
  await site.fails(/is revoked/)`invite ${LEE}`;
  assert.match(
    (await site.byname`extract -m acme/authority.key ${KIM}`).stdout,
    /"\$generation":1/,
  );

  const { url } = await site.serve`-m acme/authority.key --config server.toml`;
  await site.fails(
    /the device that first used it/,
  )`fetch --server ${url} --invite-file enrolled.code`;
  await site.byname`fetch --server ${url} --renew sensor.key`;
  assert.equal((await site.audit()).at(-1).event, "cloned");
});
