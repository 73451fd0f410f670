// Invitations and renewals, through the command line and the npm package.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { fetchKey, IdentityKey, Keyring } from "byname";

import { failure } from "../support/index.js";
import { deployment, KIM, LEE, month } from "./support/deployment.js";
import { clientOf, granted, refused } from "./support/protocol.js";
import { relay } from "./support/relay.js";

test("with no configuration, an invitation gets one key", async (t) => {
  const site = deployment(t);
  await site.byname`setup acme`;
  const server = await site.serve`-m acme/authority.key --init`;
  const code = await site.invite(KIM);
  site.write("code", `\ufeff# for Kim\r\n  ${code.toUpperCase()} \r\n`);
  await site.byname`fetch --server ${server.url} --invite-file code -o kim.key`;
  assert.equal(statSync(join(site.folder, "kim.key")).mode & 0o777, 0o600);
  const extracted = await site.byname`extract -m acme/authority.key ${KIM}`;
  assert.equal(site.read("kim.key").toString(), extracted.stdout);

  await site.fails(
    /invitation was already used at 20/,
  )`fetch --server ${server.url} --invite ${code}`;
  const events = (await site.audit()).map(({ event }) => event);
  assert.deepEqual(events, ["invited", "issued", "refused"]);

  const { stderr } = await site.byname`invite ${LEE} --use decrypt --expires 2999-01-01 -o limited`;
  assert.match(stderr, /until 2999-01-01T/);
  const limited = await site.byname`fetch --server ${server.url} --invite-file limited`;
  assert.equal((await IdentityKey.parse(limited.stdout)).use, "decrypt");
});

test("a list gets a code for each device, and each line serves as a file", async (t) => {
  const site = deployment(t);
  await site.byname`setup acme --period month`;
  const { url } = await site.serve`-m acme/authority.key --init`;
  site.write("devices.csv", "ID;site\r\nAA-BB-CC-00-11-22;Oslo\r\nsensor-2;Rome\r\nsensor-2;Rome");
  const lines = (await site.invite("--batch", "devices.csv", "--columns", "site")).split("\n");
  assert.equal(lines.length, 2);
  site.write("line", lines[0]);
  const { stdout } = await site.byname`fetch --server ${url} --invite-file line`;
  const { identity } = await IdentityKey.parse(stdout);
  assert.deepEqual(identity, { epoch: month(), id: "aa:bb:cc:00:11:22", site: "Oslo" });
});

test("a reply that is lost is asked for again, by both clients", async (t) => {
  const site = deployment(t);
  await site.byname`setup acme`;
  const server = await site.serve`-m acme/authority.key --init`;
  let losses = Infinity;
  const lossy = await relay(t, server, { reply: (body) => (losses-- > 0 ? null : body) });

  const code = await site.invite(KIM);
  await site.fails(
    /no answer[^]*the key is not lost/,
  )`fetch --server ${lossy.url} --invite ${code} -o kim.key`;
  losses = 0;
  await site.byname`fetch --server ${lossy.url} --invite ${code} -o kim.key`;

  losses = 1;
  const [params, credential] = [await site.params(), await site.invite(LEE)];
  assert.equal((await fetchKey({ servers: lossy.url, params, credential })).identity.id, LEE);
  const events = (await site.audit("--id", LEE)).map(({ event }) => event);
  assert.deepEqual(events, ["invited", "issued", "repeated"]);
});

test("an invitation is cancelled by its code, which is stored nowhere", async (t) => {
  const site = deployment(t);
  await site.byname`setup acme`;
  const ask = await clientOf(await site.serve`-m acme/authority.key --init`);
  const [leaked, kept] = [await site.invite(KIM), await site.invite(KIM)];
  assert.match((await site.byname`revoke ${leaked}`).stderr, /cancelled an invitation for .*kim@/);
  await refused(ask({ invitation: leaked }), 401, "unauthenticated");
  await granted(ask({ invitation: kept }));
  await site.fails(/no such invitation/)`revoke ${leaked}`;
  await site.fails(/was already used[^]*revoke the id/)`revoke ${kept}`;

  const records = await site.audit();
  assert.equal(records[2].event, "cancelled");
  assert.doesNotMatch(JSON.stringify(records) + (await site.byname`revoke --list`).stdout, /byn-/);
});

test("no invitation is made that could get nothing", async (t) => {
  const site = deployment(t);
  await site.byname`setup acme --period month`;
  await site.byname`setup next --period month`;
  await (await site.serve`-m acme/authority.key --init`).stop();
  const past = JSON.stringify({ id: KIM, epoch: month(-1) });
  await site.fails(/is over[^]*--use decrypt/)`invite ${past}`;
  await site.fails(
    /deadline to fetch this key was 2020/,
  )`invite ${'{"id":"kim","until":"2020-01-01T00:00:00Z"}'}`;

  await site.serve`-m next/authority.key -m acme/authority.key`;
  await site.fails(/was replaced/)`invite ${KIM}`;
  await site.invite(past, "--use", "decrypt");
});

test("a key that only opened a file can still be kept", async (t) => {
  const site = deployment(t);
  await site.byname`setup acme`;
  const { url } = await site.serve`-m acme/authority.key --init`;
  const code = await site.invite(KIM);
  site.write("note", "hello");
  await site.byname`encrypt --to ${KIM} -o note.age note`;
  const { stdout, stderr } = await site.byname`decrypt --server ${url} --invite ${code} note.age`;
  assert.equal(stdout, "hello");
  assert.match(stderr, /its key is not stored/);
  await site.byname`fetch --server ${url} --invite ${code} --use decrypt ${KIM} -o kim.key`;

  // Nor is it lost if it does not open the file.
  const second = await site.invite(LEE);
  await site.byname`encrypt --to ${KIM} --hide-recipients -o note.age note`;
  await site.fails(/its key is not stored[^]*for a hidden identity/)`decrypt --server ${url}
    --invite ${second} --as ${LEE} note.age`;
  await site.byname`fetch --server ${url} --invite ${second} --use decrypt ${LEE} -o lee.key`;
});

const RENEWALS = `
  [[renew]]
  ids = { prefix = "sensor-" }
  missed_epochs = 1

  [[renew]]
  ids = { prefix = "factory-" }
  extracted_keys_decrypt = true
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
    async extract(id) {
      const identity = JSON.stringify({ id, epoch: month() });
      const { stdout } = await site.byname`extract -m acme/authority.key ${identity}`;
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
  const own = await extract("sensor-1");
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

test("both clients fetch a post-quantum key, whose renewal only signs", async (t) => {
  const { site, server, fetch } = await renewing(t, "--encryption", "hybrid");
  const key = await fetch(await site.invite("sensor-1"));
  const { stdout } = await site.byname`fetch --server ${server.url}
    --invite ${await site.invite("sensor-1")}`;
  assert.deepEqual([key.use, key.serialize()], ["both", stdout]);

  await assert.rejects(fetch(key, { use: "decrypt" }), failure("forbidden", /classical/));
  assert.equal((await fetch(key)).use, "sign");
});
