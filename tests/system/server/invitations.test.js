// Invitations, through the command line and the npm package.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { fetchKey, IdentityKey } from "byname";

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

test("a list that cannot be handed over, or is interrupted, invites nobody", async (t) => {
  const site = deployment(t);
  await site.byname`setup acme`;
  await site.serve`-m acme/authority.key --init`;
  site.write("list", Array.from({ length: 5000 }, (_, index) => `sensor-${index}`).join("\n"));
  await site.fails(/No space left/)`invite --batch list -o /dev/full`;

  // The codes do not fit in the pipe, so the command is still writing when it is killed.
  const { child, ended } = site.start`invite --batch list`;
  child.stdout.once("data", () => child.kill("SIGKILL"));
  assert.match((await ended).stdout, /^byn-/);
  assert.deepEqual(await site.audit(), []);
});
