// What is issued once can be had again until the result is safe, and then never.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { fetchKey, finishFetch } from "byname";

import { BUILD, failure, ROOT } from "../support/index.js";
import { deployment, KIM, NO_LIMITS } from "./support/deployment.js";
import { startProvider } from "./support/provider.js";
import { relay } from "./support/relay.js";

async function oneTimeFile(t) {
  const [site, provider] = [deployment(t), await startProvider(t)];
  site.write("server.toml", NO_LIMITS + provider.policy());
  site.write("token", await provider.token(KIM));
  site.write("note", "hello");
  await site.byname`setup acme`;
  await site.byname`encrypt --to ${KIM} --once -o once.age note`;
  const server = await site.serve`-m acme/authority.key --config server.toml --init`;
  const [params, file, credential] = [
    await site.params(),
    site.read("once.age"),
    String(site.read("token")),
  ];
  return { site, server, options: { servers: server.url, params, file, credential } };
}

test("output to a pipe does not end the retries, and output to a file does", async (t) => {
  const { site, server } = await oneTimeFile(t);
  const decrypt = `"$0" decrypt --server ${server.url} --token-file token once.age`;
  const shell = (line) =>
    promisify(execFile)("sh", ["-c", line, join(BUILD, "byname")], {
      cwd: site.folder,
      env: site.env,
    });
  await assert.rejects(shell(`${decrypt} | cat > /dev/full`), /you can repeat this command/);
  await shell(`${decrypt} > /dev/null`);
  await shell(`${decrypt} > opened`);
  assert.equal(String(site.read("opened")), "hello");
  await assert.rejects(shell(decrypt), /already issued/);
});

test("fetchKey's transport key outlives a cut and the process, until finishFetch", async (t) => {
  const { site, server, options } = await oneTimeFile(t);
  const cut = await relay(t, server, { reply: () => null });
  await assert.rejects(
    fetchKey({ ...options, servers: cut.url }),
    failure("unavailable", /not lost/),
  );

  const program = `
    const { fetchKey, PublicParams } = require("byname"), { readFileSync } = require("fs");
    const read = (name) => readFileSync(process.argv[1] + "/" + name);
    PublicParams.parse(read("acme/authority.pub")).then((params) =>
      fetchKey({ servers: process.argv[2], params, file: read("once.age"), credential: String(read("token")) }));`;
  await promisify(execFile)(process.execPath, ["-e", program, site.folder, server.url], {
    cwd: ROOT,
  });

  const folder = join(process.env.XDG_STATE_HOME, "byname/node-transport-keys");
  assert.deepEqual(
    readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777),
    [0o600],
  );
  await finishFetch(await fetchKey(options));
  assert.deepEqual(readdirSync(folder), []);
  await assert.rejects(fetchKey(options), failure("spent"));

  // The refused request's transport key goes when it is stale.
  const [stale] = readdirSync(folder);
  utimesSync(join(folder, stale), 0, 0);
  await finishFetch(
    await fetchKey({ ...options, file: undefined, credential: await site.invite(KIM) }),
  );
  assert.deepEqual(readdirSync(folder), []);
});

test("fetchKey spends nothing if the caller's storage fails, and uses memory if its own does", async (t) => {
  const { site, options } = await oneTimeFile(t);
  const storage = { loadOrSave: () => Promise.reject(new RangeError()), remove() {} };
  await assert.rejects(fetchKey({ ...options, storage }), RangeError);
  storage.loadOrSave = () => {};
  await assert.rejects(
    fetchKey({ ...options, storage }),
    failure("invalid-argument", /loadOrSave/),
  );
  assert.deepEqual(await site.audit(), []);

  const [warn, state] = [t.mock.method(console, "warn", () => {}), process.env.XDG_STATE_HOME];
  t.after(() => (process.env.XDG_STATE_HOME = state));
  process.env.XDG_STATE_HOME = join(site.folder, "note");
  await fetchKey(options);
  await finishFetch(await fetchKey(options));
  assert.equal(warn.mock.callCount(), 1);
  await assert.rejects(fetchKey(options), failure("spent"));
});

test("the servers of 2 of 4 shares issue no one-time key", async (t) => {
  const site = deployment(t);
  await site.byname`setup acme --shares 4 --threshold 2`;
  const pairs = [];
  for (const share of [1, 2]) {
    const store = ["--database", `${share}.db`];
    const { url } = await site.serve`-m ${`acme/share-${share}.key`} --init ${store}`;
    pairs.push("--server", url, "--invite", await site.invite(KIM, ...store));
  }
  const identity = JSON.stringify({ id: KIM, once: "AAECAwQFBgcICQoLDA0ODw" });
  await site.fails(/threshold above half/)`fetch ${pairs} ${identity}`;
  await site.byname`fetch ${pairs} ${KIM}`;
});
