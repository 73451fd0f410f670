// The store under races, crashes, outages and moves.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { fetchKey } from "byname";

import { deployment, eventually, KIM, LEE, NO_LIMITS } from "./support/deployment.js";
import { startPostgres } from "./support/postgres.js";
import { clientOf, granted, post, refused, transportKey } from "./support/protocol.js";
import { startProvider } from "./support/provider.js";
import { relay } from "./support/relay.js";

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const health = async ({ url }) => (await fetch(`${url}/healthz`)).status;

async function company(t, kind, ...setup) {
  const [site, provider] = [deployment(t), await startProvider(t)];
  const postgres = kind === "PostgreSQL" ? await startPostgres(t) : undefined;
  if (postgres) site.env.BYNAME_DATABASE_URL = postgres.url;
  const rules = 'free = ["serial"]\n[[renew]]\nids = { domain = "example.org" }';
  site.write("server.toml", NO_LIMITS + provider.policy() + rules);
  await site.byname`setup acme ${setup}`;
  const serve = (...flags) => site.serve`-m acme/authority.key --config server.toml ${flags}`;
  return { site, postgres, serve, kim: { token: await provider.token(KIM) } };
}

for (const kind of ["SQLite", "PostgreSQL"]) {
  test(`${kind}: of 100 requests to two instances, one gets a one-time key`, async (t) => {
    const { site, serve, kim } = await company(t, kind);
    const clients = await Promise.all(times(2, () => serve("--init").then(clientOf)));
    for (let round = 0; round < 3; round++) {
      const invitation = await site.invite(KIM);
      const once = randomBytes(16).toString("base64url");
      for (const request of [
        [{ invitation }, KIM],
        [kim, { id: KIM, once }],
      ]) {
        const transports = times(100, transportKey);
        const send = (index, instance = index % 2) =>
          clients[instance](...request, { transport: transports[index] });
        const statuses = (await Promise.all(times(100, send))).map(({ status }) => status);
        assert.deepEqual(statuses.toSorted(), [200, ...times(99, () => 410)]);
        const winner = statuses.indexOf(200);
        await granted(send(winner, 1 - (winner % 2)));
      }
    }
    const count = (records, name) => records.filter(({ event }) => event === name).length;
    const records = await site.audit();
    assert.deepEqual(
      ["issued", "repeated", "refused"].map((it) => count(records, it)),
      [6, 6, 594],
    );
  });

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
      await server.ended;
    }
    const recorded = new Set((await site.audit()).map(({ identity }) => identity.serial));
    assert.ok(received.length >= 450);
    assert.deepEqual(
      received.filter((serial) => !recorded.has(serial)),
      [],
    );
  });
}

/** No key is issued and nothing is spent between `fail` and `mend`, and then all is as before. */
async function survives(site, server, kim, fail, mend) {
  const [ask, invitation] = [await clientOf(server), await site.invite(LEE)];
  await granted(ask(kim));
  await fail();
  await refused(ask(kim), 503, "unavailable", /cannot issue keys/);
  await refused(ask({ invitation }), 503, "unavailable");
  await eventually(async () => (await health(server)) === 503);
  await mend();
  await eventually(async () => (await health(server)) === 200);
  await granted(ask({ invitation }));
  const events = (await site.audit()).map(({ event }) => event);
  assert.deepEqual(events.slice(-3), ["invited", "issued", "issued"]);
}

test("with PostgreSQL down or refusing writes, no key is issued until it is back", async (t) => {
  const { site, postgres, serve, kim } = await company(t, "PostgreSQL");
  const server = await serve("--init");
  await survives(site, server, kim, postgres.crash, postgres.start);

  // This is what hosted databases do when their disk is full.
  const setReadOnly = (value) => async () => {
    await postgres.sql(`ALTER SYSTEM SET default_transaction_read_only = ${value}`);
    await postgres.crash().then(postgres.start);
  };
  await survives(site, server, kim, setReadOnly("on"), setReadOnly("off"));
  const { stderr } = await site.byname`revoke --list`;
  assert.match(server.stderr, /read-only transaction/);
  assert.doesNotMatch(server.stderr + stderr, /password-of-the-test/);
});

test("with SQLite's disk full, no key is issued until there is room", async (t) => {
  const { site, serve, kim } = await company(t, "SQLite");
  const server = await serve("--init");
  const limit = (bytes) =>
    execFileSync("prlimit", [`--pid=${server.child.pid}`, `--fsize=${bytes}:`]);
  await survives(
    site,
    server,
    kim,
    () => limit(1),
    () => limit("unlimited"),
  );
});

test("a nonce of one instance is spent at any, and then at all", async (t) => {
  const { site, serve, kim } = await company(t, "PostgreSQL", "--period", "day");
  const [first, second] = [await serve("--init"), await serve()];
  const params = await site.params();
  const key = await fetchKey({ servers: first.url, params, use: "both", credential: kim.token });
  const request = (body) => granted(post(`${second.url}/v1/keys`, body));
  const { url } = await relay(t, first, { request });
  await assert.rejects(fetchKey({ servers: url, params, credential: key }), /replay/);
});

test("only --init creates a store", async (t) => {
  const { site, serve } = await company(t, "SQLite");
  const refusal = site.fails(/there is no store here[^]*--init/);
  await refusal`serve -m acme/authority.key --listen 127.0.0.1:0`;
  await refusal`invite ${KIM}`;
  await (await serve("--init")).stop();
  assert.equal(statSync(join(site.folder, "acme/byname.db")).mode & 0o777, 0o600);
  assert.match((await site.byname`revoke ${KIM}`).stderr, /using the store acme.byname.db/);
  assert.match((await (await serve("--init")).stop()).stderr, /leave out --init/);
  assert.match((await site.byname`revoke --list`).stdout, /^kim@example.org/);

  await site.byname`setup other`;
  const stranger = site.fails(/served none of these|no server of this authority/);
  await stranger`serve -m other/authority.key --database acme/byname.db --listen 127.0.0.1:0`;
  await stranger`revoke ${LEE} -a other/authority.pub --database acme/byname.db`;

  site.write("acme/byname.db", "");
  await refusal`serve -m acme/authority.key --listen 127.0.0.1:0`;
  rmSync(join(site.folder, "acme/byname.db"));
  await refusal`serve -m acme/authority.key --listen 127.0.0.1:0`;
});

test("a move to PostgreSQL takes everything along, and the old store refuses", async (t) => {
  const [{ site, serve, kim }, postgres] = [await company(t, "SQLite"), await startPostgres(t)];
  const stayed = await clientOf(await serve("--init"));
  const [spent, fresh] = [await site.invite(LEE), await site.invite(LEE)];
  await granted(stayed({ invitation: spent }));
  await site.byname`revoke ${KIM}`;
  const before = await site.audit();

  const ask = await clientOf(await serve("--init", "--database", postgres.url));
  assert.deepEqual(await site.audit("--database", postgres.url), before);
  await refused(stayed({ invitation: fresh }), 503, "unavailable");
  await refused(ask(kim), 403, "revoked");
  await refused(ask({ invitation: spent }), 410, "spent");
  await granted(ask({ invitation: fresh }));

  const moved = site.fails(/has moved from this store to postgres:..localhost.postgres\n/);
  await moved`revoke ${LEE}`;
  await moved`serve -m acme/authority.key --listen 127.0.0.1:0`;
  await moved`serve -m acme/authority.key --database acme/byname.db --listen 127.0.0.1:0`;
});

test("no sequence of moves readmits someone who was revoked", async (t) => {
  const { site, serve, kim } = await company(t, "SQLite");
  const start = (cause, ...flags) =>
    site.fails(cause)`serve -m acme/authority.key --listen 127.0.0.1:0 ${flags}`;
  await (await serve("--init")).stop();
  site.write("copy.db", site.read("acme/byname.db"));
  await start(/both acme.byname.db and copy.db are stores in use/, "--database", "copy.db");

  await (await serve("--init", "--database", "second.db")).stop();
  await site.byname`revoke ${KIM} --database second.db`;
  await start(/store is \S+second.db, and a new one/, "--init", "--database", "third.db");

  site.write("server.toml", `database = "second.db"\n${site.read("server.toml")}`);
  const third = await serve("--init", "--database", "third.db");
  await refused((await clientOf(third))(kim), 403, "revoked");
  await third.stop();
  await start(/moved from this store to \S+third.db/, "--config", "server.toml");

  await start(/both second.db and acme|moved from/, "--database", "acme/byname.db");
  const back = await (await serve("--init", "--database", "second.db")).stop();
  assert.match(back.stderr, /back in an earlier store/);
});
