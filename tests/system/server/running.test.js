// Keeping a server running: checks, reloads, crowds, and a database that changes under it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";

import { BUILD, ROOT } from "../support/index.js";
import { deployment, eventually, KIM } from "./support/deployment.js";
import { behindPgBouncer, postgres } from "./support/postgres.js";
import { clientOf, granted } from "./support/protocol.js";
import { startProvider } from "./support/provider.js";

const MASTER = ["-m", "acme/authority.key", "--config", "server.toml"];

async function prepared(t, config = "") {
  const site = deployment(t);
  site.write("server.toml", config);
  await site.byname`setup acme`;
  return site;
}

test("--check finds what a start would, and creates the store only with --init", async (t) => {
  const [site, provider] = [await prepared(t), await startProvider(t)];
  const hasStore = () => existsSync(join(site.folder, "acme/byname.db"));
  for (const [config, cause] of [
    ["lisen = 1", /line 1.*lisen/],
    ['tls = { certificate = "none.pem", key = "none.key" }', /none.pem/],
    [provider.policy("keys", 'jwks = "none.json"'), /none.json/],
    [
      `listen = "0.0.0.0:1"\ntrusted_proxies = ["10.0.0.1"]\n${provider.policy()}`,
      /set public_url/,
    ],
  ]) {
    site.write("server.toml", config);
    await site.fails(cause)`serve ${MASTER} --check`;
  }
  site.write("server.toml", provider.policy());
  await site.byname`serve ${MASTER} --check`;
  assert.ok(!hasStore());
  await site.byname`serve ${MASTER} --check --init`;
  await site.serve`${MASTER}`;
});

test("SIGHUP loads new rules and certificates, and keeps the old ones if the new are bad", async (t) => {
  const tls = 'tls = { certificate = "leaf.pem", key = "leaf.key" }\n';
  const [site, provider] = [await prepared(t, tls), await startProvider(t)];
  for (const name of ["old", "new"]) site.certify(name);
  site.certify("leaf", "old");
  site.write("token", await provider.token(KIM));
  const server = await site.serve`${MASTER} --init`;
  const fetching = ["fetch", "--server", server.url, "--token-file", "token"];
  async function reload(config, outcome) {
    site.write("server.toml", config);
    const before = server.stderr.length;
    server.child.kill("SIGHUP");
    await eventually(() => outcome.test(server.stderr.slice(before)));
  }

  site.env.SSL_CERT_FILE = "old.pem";
  await site.fails(/issuer is not trusted/)`${fetching}`;
  site.certify("leaf", "new");
  await reload(tls + provider.policy(), /"reloaded"/);
  await site.fails(/SSL_CERT_FILE/)`${fetching}`;
  site.env.SSL_CERT_FILE = "new.pem";
  await site.byname`${fetching}`;

  await reload("[[allow", /cannot reload.*line 1/);
  site.write("leaf.key", site.read("old.key"));
  await reload(tls, /cannot reload/);
  await site.byname`${fetching}`;
});

test("each -m has its own passphrase file", async (t) => {
  const site = deployment(t);
  for (const name of ["acme", "old"]) {
    site.write(`${name}.txt`, `the passphrase of ${name}\n`);
    await site.byname`setup ${name} --new-passphrase-file ${`${name}.txt`}`;
  }
  await site.byname`serve --check -m acme/authority.key --passphrase-file acme.txt
    -m old/authority.key --passphrase-file old.txt`;
});

test("one client's slow connections shut nobody else out", async (t) => {
  const site = await prepared(t);
  const { url } = await site.serveUnder(["prlimit", "--nofile=1024:8192"], [...MASTER, "--init"]);
  const port = new URL(url).port;
  let closed = 0;
  for (let count = 0; count < 1100; count++) {
    const socket = connect({ port, host: "127.0.0.1", localAddress: "127.0.0.2" });
    t.after(() => socket.destroy());
    await once(socket, "connect");
    socket
      .on("error", () => {})
      .on("close", () => closed++)
      .resume()
      .write("GET /");
  }
  assert.equal((await fetch(`${url}/healthz`)).status, 200);
  await eventually(() => closed >= 1100 - 256);
  assert.equal(closed, 1100 - 256);
});

test("a client waits when the server's description is rate-limited", async (t) => {
  const site = await prepared(t, "limits.client_per_minute = 60");
  const { url } = await site.serve`${MASTER} --init`;
  await site.byname`invite ${KIM} -o code`;
  while ((await fetch(`${url}/.well-known/byname`)).ok);
  await site.byname`fetch --server ${url} --invite-file code`;
});

test("after a failover, no read-only connection stays in the pool", async (t) => {
  const [site, database] = [await prepared(t), await postgres(t)];
  const [url, provider] = [
    `postgres://byname@/postgres?host=${database.folder}`,
    await startProvider(t),
  ];
  site.write("server.toml", provider.policy());
  const ask = await clientOf(await site.serve`${MASTER} --init --database ${url}`);
  const token = await provider.token(KIM);
  const askMany = () => Promise.all(Array.from({ length: 10 }, () => ask({ token })));
  await askMany();

  // Connections keep the setting that they began with, as they would keep a demoted server.
  const set = (value) =>
    database.sql(`ALTER DATABASE postgres SET default_transaction_read_only = ${value}`);
  await set("on");
  await database.sql(
    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'postgres'",
  );
  assert.ok((await askMany()).every(({ status }) => status === 503));
  await set("off");
  for (let round = 0; round < 3; round++) await Promise.all((await askMany()).map(granted));
});

test("behind PgBouncer it works, or says at the start what does", async (t) => {
  const [site, database] = [await prepared(t), await postgres(t)];
  const tolerant = "ignore_startup_parameters = extra_float_digits";
  for (const settings of ["", `${tolerant}\npool_mode = transaction`]) {
    const url = await behindPgBouncer(t, database, settings);
    await site.fails(/pool_mode = session/)`serve ${MASTER} --init --database ${url}`;
  }
  site.env.BYNAME_DATABASE_URL = await behindPgBouncer(t, database, tolerant);
  const ask = await clientOf(await site.serve`${MASTER} --init`);
  for (const id of ["a", "b", "c"]) await granted(ask({ invitation: await site.invite(id) }));
});

test("systemd accepts the unit, and finds it well confined", (t) => {
  const site = deployment(t);
  const unit = readFileSync(join(ROOT, "deploy/byname.service"), "utf8");
  site.write("byname.service", unit.replaceAll("/usr/local/bin", BUILD));
  const analyze = (...args) =>
    execFileSync("sh", ["-c", 'systemd-analyze "$@" ./byname.service 2>&1', "", ...args], {
      cwd: site.folder,
      encoding: "utf8",
    });
  assert.equal(analyze("verify"), "");
  assert.match(analyze("security", "--offline=true", "--threshold=20"), /exposure level.* OK/);
});
