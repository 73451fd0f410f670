// The store when its process is killed or its disk is full. crates/server/tests has the other cases.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { deployment, eventually, KIM, LEE, NO_LIMITS } from "./support/deployment.js";
import { listeningPostgres, startPostgres } from "./support/postgres.js";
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
  await refused(ask(kim), 503, "unavailable", /try again later/);
  await refused(ask({ invitation }), 503, "unavailable");
  assert.equal(await health(server), 503);

  limit("unlimited");
  await granted(ask({ invitation }));
  await eventually(async () => (await health(server)) === 200);
  const events = (await site.audit()).map(({ event }) => event);
  assert.deepEqual(events, ["invited", "issued", "issued"]);
});

test("a copy of the whole folder is noticed when it is put back, even after a kill", async (t) => {
  const { site, serve, kim } = await company(t, "SQLite");
  const [folder, backup] = ["acme", "backup"].map((name) => join(site.folder, name));
  await (await serve("--init")).stop();
  const invitation = await site.invite(LEE);
  cpSync(folder, backup, { recursive: true });
  const server = await serve();
  await site.byname`revoke ${KIM}`;
  await server.stop("SIGKILL");

  rmSync(folder, { recursive: true });
  cpSync(backup, folder, { recursive: true });
  await site.fails(/is older[^]*--restored/)`serve -m acme/authority.key --listen 127.0.0.1:0`;
  await site.fails(/is older/)`invite ${LEE}`;
  assert.match((await site.byname`revoke ${LEE}`).stderr, /no checkpoint was saved: .* is older/);
  const ask = await clientOf(await serve("--restored"));
  await refused(ask(kim), 403, "revoked");
  await refused(ask({ invitation }), 401, "unauthenticated");
});

test("a backup is noticed even under the write-ahead log that a crash has left", async (t) => {
  const { site, serve, kim } = await company(t, "SQLite");
  await (await serve("--init")).stop();
  const backup = site.read("acme/byname.db");
  const server = await serve();
  await site.byname`revoke ${KIM}`;
  // This puts the newest page of the audit in the log, but not that of the revocations.
  await refused((await clientOf(server))(kim), 403, "revoked");
  await server.stop("SIGKILL");

  site.write("acme/byname.db", backup);
  for (let time = 0; time < 2; time++) {
    await site.fails(/is older/)`serve -m acme/authority.key --listen 127.0.0.1:0`;
  }
  const restored = await serve("--restored");
  await refused((await clientOf(restored))(kim), 403, "revoked");
  await restored.stop();
  await serve();
});

// 0.0.0.0 leads to this machine, but is no loopback address.
test("PostgreSQL on another host needs TLS, under the roots that are named and no others", async (t) => {
  const site = deployment(t);
  await site.byname`setup acme`;
  for (const name of ["ca", "other"]) site.certify(name);
  site.certify("db", "ca", "0.0.0.0");
  const tls = { "server.crt": site.read("db.pem"), "server.key": site.read("db.key") };
  const [plain, secure] = [await listeningPostgres(t), await listeningPostgres(t, tls)];
  const at = (port, query = "", host = "0.0.0.0") =>
    `postgres://byname@${host}:${port}/postgres${query}`;
  const connects = (url) => site.fails(/there is no store here/)`audit --database ${url}`;
  const isRefused = (url) =>
    site.fails(/sslrootcert=FILE.*sslmode=disable/)`audit --database ${url}`;

  await isRefused(at(plain));
  await isRefused(at(plain, "?host=0.0.0.0", "localhost"));
  await connects(at(plain, "?sslmode=disable"));
  await connects(at(plain, "", "127.0.0.1"));
  await isRefused(at(secure));
  await connects(at(secure, "?sslrootcert=ca.pem"));
  await isRefused(at(secure, "?sslrootcert=ca.pem", "127.0.0.1"));

  await isRefused(at(secure, "?sslmode=verify-ca&sslrootcert=ca.pem", "127.0.0.1"));

  site.env.SSL_CERT_FILE = "ca.pem";
  await connects(at(secure));
  await isRefused(at(secure, "?sslrootcert=other.pem"));
  await isRefused(at(secure, "?sslmode=require&sslrootcert=other.pem"));
});
