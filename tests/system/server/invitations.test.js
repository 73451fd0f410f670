// Invitations and renewals: keys without an identity provider.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { fetchKey, IdentityKey, Keyring, sign } from "byname";

import { failure } from "../support/index.js";
import { deployment, KIM, LEE, month } from "./support/deployment.js";
import { clientOf, granted, post, refused, transportKey } from "./support/protocol.js";
import { relay } from "./support/relay.js";

test("with no configuration, an invitation gets one key", async (t) => {
  const site = deployment(t);
  await site.byname`setup acme`;
  const server = await site.serve`-m acme/authority.key --init`;
  const [ask, code] = [await clientOf(server), await site.invite(KIM)];

  await refused(ask({ invitation: code }, LEE), 403, "forbidden", /is for .*kim@example.org/);
  await refused(ask({ invitation: code }, { id: KIM, role: "root" }), 403, "forbidden");
  site.write("code", `\ufeff# for Kim\r\n  ${code.toUpperCase()} \r\n`);
  await site.byname`fetch --server ${server.url} --invite-file code -o kim.key`;
  assert.equal(statSync(join(site.folder, "kim.key")).mode & 0o777, 0o600);
  const extracted = await site.byname`extract -m acme/authority.key ${KIM}`;
  assert.equal(site.read("kim.key").toString(), extracted.stdout);

  await site.fails(/invitation was spent at 20/)`fetch --server ${server.url} --invite ${code}`;
  await refused(ask({ invitation: code }), 410, "spent");
  const events = (await site.audit()).map(({ event }) => event);
  assert.deepEqual(events, ["invited", "refused", "refused", "issued", "refused", "refused"]);

  const limited = await site.invite(LEE, "--use", "decrypt");
  await refused(ask({ invitation: limited }, LEE, { use: "both" }), 403, "forbidden", /to decrypt/);
  await site.byname`revoke ${LEE}`;
  await refused(ask({ invitation: limited }), 403, "revoked");
  await site.fails(/is revoked/)`invite ${LEE}`;
  await site.byname`revoke --undo ${LEE}`;
  assert.equal((await granted(ask({ invitation: limited }))).use, "decrypt");

  const brief = await site.invite(LEE, "--expires", "1s");
  await sleep(2100);
  await refused(ask({ invitation: brief }), 403, "expired", /invitation expired at/);

  await server.stop();
  const kept = server.stderr + site.read("acme/byname.db").toString("latin1");
  assert.ok(kept.includes(KIM));
  for (const part of code.split("-").slice(1)) assert.ok(!kept.includes(part));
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
  await site.fails(/was spent[^]*revoke its id/)`revoke ${kept}`;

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
  await site.fails(/only until 2020/)`invite ${'{"id":"kim","until":"2020-01-01T00:00:00Z"}'}`;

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
    async extract(id, offset = 0) {
      const identity = JSON.stringify({ id, epoch: month(offset) });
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
  await assert.rejects(fetch(next), failure("not-yet-valid", /renews once that begins/));
  await assert.rejects(asking({ epoch: month(2) }), failure("forbidden", /a renewal is for/));
  await assert.rejects(asking({ epoch: month(-1) }), failure("forbidden", /a renewal is for/));
  await assert.rejects(asking({ site: "Rome" }), failure("forbidden", /every attribute/));
  await assert.rejects(asking({ id: "sensor-2" }), failure("forbidden", /keeps the name/));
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

test("a renewal needs a rule and a recent key, and gains no use", async (t) => {
  const { site, fetch, extract } = await renewing(t);
  await assert.rejects(fetch(await extract("printer")), failure("forbidden", /no rule lets/));
  await assert.rejects(fetch(await extract("sensor-1", -2)), failure("expired", /too old/));
  await assert.rejects(fetch(await extract("factory-1", -1)), failure("expired", /too old/));
  const late = await fetch(await extract("sensor-1", -1));
  assert.deepEqual([late.identity.epoch, late.use], [month(), "sign"]);
  assert.equal((await fetch(await extract("factory-1"))).use, "both");

  const signer = await fetch(await site.invite("factory-2", "--use", "sign"));
  await assert.rejects(fetch(signer, { use: "both" }), failure("forbidden", /only to sign/));
  assert.equal((await fetch(signer)).use, "sign");
});

test("a renewal serves once, for its transport key, and no other signature is one", async (t) => {
  const { server, params, extract } = await renewing(t);
  const [key, ask, sent] = [await extract("sensor-1"), await clientOf(server), []];
  const listening = await relay(t, server, { request: (body) => sent.push(body) });
  await fetchKey({ servers: listening.url, params, credential: key });
  const recorded = sent.at(-1);
  await refused(post(`${server.url}/v1/keys`, recorded), 410, "spent", /replay/);
  await refused(ask(recorded.credential), 401, "unauthenticated", /no renewal of this key/);

  const { nonce } = (await post(`${server.url}/v1/nonces`, {})).body;
  const transport = transportKey();
  const message = Buffer.concat([Buffer.from(nonce, "base64url"), transport.bytes]);
  const signature = Buffer.from(await sign(key, message, { compact: true })).toString("base64url");
  const renewal = { signer: JSON.stringify(key.identity), nonce, signature };
  await refused(ask({ renewal }, undefined, { transport }), 401, "unauthenticated", /no renewal/);
  const invented = { ...renewal, nonce: "A".repeat(nonce.length) };
  await refused(ask({ renewal: invented }), 401, "unauthenticated", /not this server's/);
});

test("a post-quantum decryption key needs ML-KEM, and no signature gets one", async (t) => {
  const { site, server, fetch } = await renewing(t, "--encryption", "hybrid");
  const [ask, invitation] = [await clientOf(server), await site.invite("sensor-1")];
  await refused(ask({ invitation }), 400, "malformed", /needs a transport key with ML-KEM/);
  const key = await fetch(invitation);
  const { stdout } = await site.byname`fetch --server ${server.url}
    --invite ${await site.invite("sensor-1")}`;
  assert.deepEqual([key.use, key.serialize()], ["both", stdout]);

  await assert.rejects(fetch(key, { use: "decrypt" }), failure("forbidden", /classical/));
  assert.equal((await fetch(key)).use, "sign");
});
