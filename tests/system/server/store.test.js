// The store when its process is killed or its disk is full. crates/server/tests has the other cases.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

import { deployment, eventually, KIM, LEE, NO_LIMITS } from "./support/deployment.js";
import { startPostgres } from "./support/postgres.js";
import { clientOf, granted, refused } from "./support/protocol.js";
import { startProvider } from "./support/provider.js";

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const health = async ({ url }) => (await fetch(`${url}/healthz`)).status;

async function company(t, kind) {
  const [site, provider] = [deployment(t), await startProvider(t)];
  if (kind === "PostgreSQL") site.env.BYNAME_DATABASE_URL = await startPostgres(t);
  site.write("server.toml", `${NO_LIMITS}${provider.policy()}free = ["serial"]`);
  await site.byname`setup acme`;
  const serve = (...flags) => site.serve`-m acme/authority.key --config server.toml ${flags}`;
  return { site, serve, kim: { token: await provider.token(KIM) } };
}

for (const kind of ["SQLite", "PostgreSQL"]) {
  test(`${kind}: a kill under load loses no record of a key that was received`, async (t) => {
    const { site, serve, kim } = await company(t, kind);
    const received = [];
    for (let [round, serial] = [0, 0]; round < 3; round++) {
      const server = await serve(...(round === 0 ? ["--init"] : []));
      const [ask, enough] = [await clientOf(server), received.length + 150];
      const load = async () => {
        for (;;) {
          const reply = await ask(kim, { id: KIM, serial: serial++ }).catch(() => undefined);
          if (!reply) return;
          received.push(JSON.parse((await granted(reply)).identity).serial);
          if (received.length === enough) server.child.kill("SIGKILL");
        }
      };
      await Promise.all(times(32, load));
      assert.doesNotMatch((await server.ended).stderr, /password-of-the-test/);
    }
    assert.doesNotMatch((await site.byname`revoke --list`).stderr, /password-of-the-test/);
    const recorded = new Set((await site.audit()).map(({ identity }) => identity.serial));
    assert.ok(received.length >= 450);
    assert.deepEqual(
      received.filter((serial) => !recorded.has(serial)),
      [],
    );
  });
}

test("with SQLite's disk full, no key is issued and nothing is spent until there is room", async (t) => {
  const { site, serve, kim } = await company(t, "SQLite");
  const server = await serve("--init");
  const [ask, invitation] = [await clientOf(server), await site.invite(LEE)];
  const limit = (bytes) =>
    execFileSync("prlimit", [`--pid=${server.child.pid}`, `--fsize=${bytes}:`]);
  await granted(ask(kim));

  limit(1);
  await refused(ask(kim), 503, "unavailable", /cannot issue keys/);
  await refused(ask({ invitation }), 503, "unavailable");
  assert.equal(await health(server), 503);

  limit("unlimited");
  await granted(ask({ invitation }));
  await eventually(async () => (await health(server)) === 200);
  const events = (await site.audit()).map(({ event }) => event);
  assert.deepEqual(events, ["invited", "issued", "issued"]);
});
