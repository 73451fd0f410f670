// What a release's server stored must open in every later one. See tests/compat/README.md.

import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT } from "../support/index.js";
import { deployment, KIM, LEE } from "./support/deployment.js";
import { startPostgres } from "./support/postgres.js";
import { clientOf, granted, refused } from "./support/protocol.js";

function stored(t) {
  const site = deployment(t);
  cpSync(join(ROOT, "tests/compat/server-v1"), site.folder, { recursive: true });
  return site;
}

for (const kind of ["SQLite", "PostgreSQL"]) {
  test(`a ${kind} store of version 1 has forgotten nothing`, async (t) => {
    const site = stored(t);
    if (kind === "PostgreSQL") {
      const postgres = await startPostgres(t);
      await postgres.sql(site.read("postgres.sql").toString());
      site.env.BYNAME_DATABASE_URL = postgres.url;
      rmSync(join(site.folder, "acme/byname.db"));
    }
    const ask = await clientOf(await site.serve`-m acme/authority.key`);
    const records = site.read("audit.json").toString().trim().split("\n").map(JSON.parse);
    assert.deepEqual(await site.audit(), records);

    const [spent, fresh] = ["spent", "fresh"].map((name) => ({
      invitation: site.read(`${name}.code`).toString(),
    }));
    await refused(ask(spent), 410, "spent", /invitation/);
    await refused(ask(fresh, { id: KIM, once: "AAECAwQFBgcICQoLDA0ODw" }), 410, "spent", /once/);
    await granted(ask(fresh));
    await site.fails(/is revoked/)`invite ${LEE}`;
  });
}

test("its configuration loads, and its shares issue the same key", async (t) => {
  const site = stored(t);
  await site.byname`audit --config server.toml --database acme/byname.db`;
  const { stdout } = await site.byname`extract -m split/share-2.key -m split/share-3.key ${KIM}`;
  const secretOf = (file) => /^AGE-.*/m.exec(file)[0];
  assert.equal(secretOf(stdout), secretOf(site.read("split/kim.key")));
});
