// Renewals, through the command line and the npm package.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { fetchKey, IdentityKey, Keyring } from "byname";

import { failure } from "../support/index.js";
import { deployment, month } from "./support/deployment.js";
import { relay } from "./support/relay.js";

const RENEWALS = `
  [[renew]]
  ids = { prefix = "sensor-" }
  missed_epochs = 1
`;

async function renewing(t, ...setup) {
  const site = deployment(t);
  site.write("server.toml", RENEWALS);
  await site.byname`setup acme --period month ${setup}`;
  const server = await site.serve`-m acme/authority.key --config server.toml --init`;
  const params = await site.params();
  return {
    ...{ site, server, params },
    fetch: (credential, more) => fetchKey({ servers: server.url, params, credential, ...more }),
    async extract(id, use = "both") {
      const identity = JSON.stringify({ id, epoch: month() });
      const { stdout } = await site.byname`extract -m acme/authority.key ${identity} --use ${use}`;
      return IdentityKey.parse(stdout);
    },
  };
}

test("a device renews its key, and keeps the old one beside it", async (t) => {
  const { site, server, fetch } = await renewing(t);
  const code = await site.invite('{"id":"sensor-1","site":"Oslo"}');
  await site.byname`fetch --server ${server.url} --invite ${code} -o own.key`;
  for (let time = 0; time < 2; time++) {
    await site.byname`fetch --server ${server.url} --renew own.key -o own.key`;
  }
  const { identityKeys } = await Keyring.parse(site.read("own.key"));
  const expected = (offset) => [{ epoch: month(offset), id: "sensor-1", site: "Oslo" }, "both"];
  assert.deepEqual(
    identityKeys.map(({ identity, use }) => [identity, use]),
    [0, 1].map(expected),
  );

  const [current, next] = identityKeys;
  const asking = (changes) => fetch(current, { identity: { ...current.identity, ...changes } });
  await assert.rejects(fetch(next), failure("not-yet-valid", /before its epoch begins/));
  await assert.rejects(asking({ epoch: month(2) }), failure("forbidden", /must be for the epoch/));
  await site.byname`revoke sensor-1`;
  await assert.rejects(fetch(current), failure("revoked"));
});

test("a renewal that brings another key is refused, by both clients", async (t) => {
  const { site, server, params, extract } = await renewing(t);
  const own = await extract("sensor-1", "sign");
  site.write("own.key", own.serialize());
  for (const id of ["sensor-1", "sensor-2"]) {
    const credential = { invitation: await site.invite(id) };
    const spare = [{ invitation: await site.invite(id) }, credential];
    const request = (body) => body.credential && (body.credential = spare.pop());
    const { url } = await relay(t, server, { request });
    await site.fails(/it sent the key of/)`fetch --server ${url} --renew own.key -o own.key`;
    const fetched = fetchKey({ servers: url, params, credential: own });
    await assert.rejects(fetched, failure("wrong-answer", /it sent the key of/));
  }
});

test("both clients fetch a post-quantum key, and renew it", async (t) => {
  const { site, server, fetch } = await renewing(t, "--encryption", "hybrid");
  const key = await fetch(await site.invite("sensor-1"));
  const { stdout } = await site.byname`fetch --server ${server.url}
    --invite ${await site.invite("sensor-1")}`;
  assert.deepEqual([key.use, key.serialize()], ["both", stdout]);

  assert.equal((await fetch(key)).use, "both");
  site.write("own.key", stdout);
  assert.match(
    (await site.byname`fetch --server ${server.url} --renew own.key`).stdout,
    /use: both/,
  );
});

test("a renewal keeps the uses of its key, and gains none", async (t) => {
  const { site, server, fetch, extract } = await renewing(t);
  const [signer, reader] = [
    await extract("sensor-1", "sign"),
    await extract("sensor-1", "decrypt"),
  ];
  const both = await fetch(await site.invite("sensor-1"));
  assert.equal((await fetch(signer)).use, "sign");
  await assert.rejects(fetch(signer, { use: "both" }), failure("forbidden", /use sign/));
  assert.equal((await fetch(both, { use: "sign" })).use, "sign");
  assert.equal((await fetch(both)).use, "both");

  site.write("halves.key", signer.serialize() + reader.serialize());
  assert.match(
    (await site.byname`fetch --server ${server.url} --renew halves.key`).stdout,
    /use: both/,
  );
});

test("two renewals of one file at once both add their key", async (t) => {
  const { site, server } = await renewing(t);
  const { url } = await relay(t, server, { request: () => sleep(500) });
  await site.byname`extract -m acme/authority.key sensor-1 --epoch ${month(-1)} -o own.key`;
  const renew = (offset) =>
    site.byname`fetch --server ${url} --renew own.key -o own.key --epoch ${month(offset)}`;
  await Promise.all([0, 1].map(renew));
  const { identityKeys } = await Keyring.parse(site.read("own.key"));
  assert.deepEqual(
    identityKeys.map(({ identity }) => identity.epoch).sort(),
    [-1, 0, 1].map(month),
  );
});

test("a renewed key keeps its passphrase", async (t) => {
  const { site, server } = await renewing(t);
  site.write("secret", "a passphrase");
  await site.byname`extract -m acme/authority.key sensor-1 --new-passphrase-file secret -o own.key`;
  const renew = [
    "fetch",
    "--server",
    server.url,
    "--renew",
    "own.key",
    "--passphrase-file",
    "secret",
  ];
  for (const [file, count] of [
    ["next.key", 1],
    ["own.key", 2],
  ]) {
    await site.byname`${renew} -o ${file}`;
    await assert.rejects(Keyring.parse(site.read(file)), failure("passphrase-required"));
    const keyring = await Keyring.parse(site.read(file), { passphrase: "a passphrase" });
    assert.equal(keyring.identityKeys.length, count);
  }
  await IdentityKey.parse((await site.byname`${renew} --no-passphrase`).stdout);
});

test("two holders of one key are flagged, and one who asks again is not", async (t) => {
  const { site, server, extract } = await renewing(t, "--post-quantum");
  for (const name of ["own.key", "copy.key"])
    site.write(name, (await extract("sensor-1")).serialize());
  const renew = (file) => site.byname`fetch --server ${server.url} --renew ${file} -o ${file}`;
  async function flagged() {
    const metrics = await (await fetch(`${server.url}/metrics`)).text();
    const records = (await site.audit()).filter(({ event }) => event === "cloned");
    assert.match(metrics, RegExp(`^byname_clones_total ${records.length}$`, "m"));
    return records.map(({ identity, reason }) => [identity.id, reason]);
  }
  for (let time = 0; time < 2; time++) await renew("own.key");
  assert.deepEqual(await flagged(), []);
  await renew("copy.key");
  assert.deepEqual(
    (await site.audit()).slice(-2).map(({ event }) => event),
    ["issued", "cloned"],
  );
  assert.deepEqual(await flagged(), [
    ["sensor-1", "this key was already renewed with another transport key"],
  ]);
});
