// Logging in at oidc-provider, and opening files with nothing but that.

import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { decrypt, fetchKey, IdentityKey, Keyring } from "byname";

import { failure, textOf } from "../support/index.js";
import { deployment, KIM, LEE, month, NO_LIMITS } from "./support/deployment.js";
import { clientOf, granted, refused } from "./support/protocol.js";
import { attend, startProvider } from "./support/provider.js";

async function company(t, ...setup) {
  const [site, provider] = [deployment(t), await startProvider(t)];
  site.write("server.toml", NO_LIMITS + provider.policy());
  site.write("note", "hello");
  site.write("token", await provider.token(KIM));
  await site.byname`setup acme ${setup}`;
  const server = await site.serve`-m acme/authority.key --config server.toml --init`;
  return { site, provider, server, url: server.url };
}

for (const flags of [[], ["--device"]]) {
  test(`fetch --login ${flags} gets the key of whoever logs in`, async (t) => {
    const { site, url } = await company(t);
    const command = site.start`fetch --server ${url} --login ${flags} --use both -o kim.key`;
    assert.deepEqual([await attend(command, KIM), command.status], [1, 0], command.stderr);
    const { identity, use } = await IdentityKey.parse(site.read("kim.key"));
    assert.deepEqual([identity, use], [{ id: KIM }, "both"]);
    if (flags.length === 0) assert.match(command.stderr, /code_challenge_method=S256/);
  });
}

test("a login is kept, until another is asked for", async (t) => {
  const { site, url } = await company(t);
  const first = site.start`fetch --server ${url} --login`;
  await attend(first, "unverified@example.org");
  assert.match(first.stderr, /not verified[^]*--new-login/);
  assert.equal(await attend(site.start`fetch --server ${url} --login --new-login`, LEE), 1);
  assert.match((await site.byname`fetch --server ${url} --login`).stdout, /lee@example.org/);
  await site.fails(/no such login[^]*--provider staff/)`fetch --server ${url} --login --audience x`;
});

test("a token file is read as providers and shells save it", async (t) => {
  const { site, url } = await company(t);
  const token = site.read("token").toString();
  const forms = [
    Buffer.from(`\ufeff${token}\r\n`, "utf16le"),
    `Bearer ${token}`,
    token.replace(/.{64}/g, "$&\n"),
    JSON.stringify({ access_token: "opaque", id_token: token }, null, 2),
    JSON.stringify({ value: token }),
  ];
  for (const form of forms) {
    site.write("saved", form);
    await site.byname`fetch --server ${url} --token-file saved`;
  }
  await site.fails(/note: not an ID token/)`fetch --server ${url} --token-file note`;
});

test("decrypt --server reads from a file which key it needs", async (t) => {
  const { site, url } = await company(t);
  const client = ["--server", url, "--token-file", "token"];
  const opens = async (...flags) =>
    assert.equal((await site.byname`decrypt ${client} ${flags} file`).stdout, "hello");

  await site.byname`encrypt --to ${LEE} --to ${KIM} --until 1h -o file note`;
  await opens();
  assert.equal((await site.audit()).length, 1);
  const params = await site.params();
  const credential = site.read("token").toString();
  const find = (recipients) =>
    fetchKey({ servers: url, params, identity: recipients.at(-1).identity, credential });
  assert.equal(textOf(await decrypt(find, site.read("file"))), "hello");
  await site.fails(/does not name lee/)`decrypt ${client} --as ${LEE} file`;

  await site.byname`encrypt --to ${KIM} --hide-recipients -o file note`;
  await opens();
  await opens("--as", KIM);
  await site.byname`encrypt --to ${LEE} --hide-recipients -o file note`;
  await site.fails(/hides its recipients[^]*--as/)`decrypt ${client} file`;
  await site.byname`encrypt --to ${KIM} --after 2999-03-01 -o file note`;
  await site.fails(/unlocks at 2999-03-01T00:00:00Z/)`decrypt ${client} file`;
  await assert.rejects(decrypt(find, site.read("file")), failure("not-yet-valid"));
});

test("a one-time file still opens after the first try ran out of disk", async (t) => {
  const { site, url } = await company(t);
  const client = ["--server", url, "--token-file", "token"];
  const saved = () => readdirSync(join(site.folder, ".local/state/byname/transport-keys"));
  await site.byname`encrypt --to ${KIM} --once -o file note`;

  await site.fails(/No space left[^]*the key is not lost/)`decrypt ${client} -o /dev/full file`;
  assert.equal(saved().length, 1);
  await site.byname`decrypt ${client} -o out file`;
  assert.deepEqual([site.read("out").toString(), saved()], ["hello", []]);
  await site.fails(/one-time key was already issued/)`decrypt ${client} -o again file`;
  assert.ok(!existsSync(join(site.folder, "again")));

  // If the transport key cannot be saved, nothing is spent.
  await site.byname`encrypt --to ${KIM} --once -o file note`;
  site.env.XDG_STATE_HOME = join(site.folder, "note");
  await site.fails(/cannot save the transport key/)`decrypt ${client} file`;
  delete site.env.XDG_STATE_HOME;
  await site.byname`decrypt ${client} file`;
});

test("a year of monthly files, from before and after a rotation, opens with one login", async (t) => {
  const { site, provider, server, url } = await company(t, "--period", "month");
  await site.byname`revoke ${LEE}`;
  await server.stop();
  await site.byname`setup new --period month --encryption hybrid`;
  const months = Array.from({ length: 12 }, (_, index) => month(index - 11));
  for (const [index, epoch] of months.entries()) {
    const authority = `${index < 6 ? "acme" : "new"}/authority.pub`;
    await site.byname`encrypt -a ${authority} --to ${KIM} --epoch ${epoch} -o ${epoch} note`;
  }
  await site.serve`-m new/authority.key -m acme/authority.key --config server.toml
    --listen ${server.address}`;

  site.env.BYNAME_AUTHORITY = "new/authority.pub";
  let logins = 0;
  for (const epoch of months) {
    const command = site.start`decrypt --server ${url} --login ${epoch}`;
    logins += await attend(command, KIM);
    assert.equal(command.stdout, "hello", command.stderr);
  }
  assert.deepEqual([logins, provider.count("/token")], [1, 1]);

  await site.byname`fetch --server ${url} --login --since ${months[0]} -o archive.key`;
  assert.equal((await Keyring.parse(site.read("archive.key"))).identityKeys.length, 24);
  for (const epoch of months) await site.byname`decrypt -k archive.key ${epoch}`;

  // The old authority signs no more, and a revocation holds under both.
  const [old, current] = [await site.params("acme"), await site.params("new")];
  const ask = async (params, who, use) =>
    fetchKey({ servers: url, params, use, credential: await provider.token(who) });
  await assert.rejects(ask(old, KIM, "sign"), failure("forbidden", /was replaced/));
  assert.equal((await ask(current, KIM, "sign")).use, "sign");
  for (const params of [old, current]) await assert.rejects(ask(params, LEE), failure("revoked"));
  assert.match((await site.byname`revoke --list`).stdout, /^lee@example.org/);
});

test("the authority is pinned by -a, or on first use", async (t) => {
  const { site, server, url } = await company(t);
  const client = ["--server", url, "--token-file", "token"];
  const { fingerprint } = await site.params();
  await site.byname`setup other`;
  await site.fails(/but \w+ is pinned/)`fetch ${client} -a other/authority.pub`;
  assert.deepEqual(await site.audit(), []);

  delete site.env.BYNAME_AUTHORITY;
  assert.match((await site.byname`fetch ${client}`).stderr, RegExp(`first use.*${fingerprint}`));
  assert.doesNotMatch((await site.byname`fetch ${client}`).stderr, /first use/);
  await server.stop();
  rmSync(join(site.folder, "acme/byname.db"));
  const second =
    await site.serve`-m other/authority.key --config server.toml --init --listen ${server.address}`;
  await site.fails(RegExp(`but ${fingerprint} is pinned`))`fetch ${client}`;
  await site.byname`fetch ${client} -a other/authority.pub`;
  await site.byname`fetch ${client}`;

  // What a server merely lists beside the pinned authority gains no trust.
  const restart = async (old, ...masters) => {
    await old.stop();
    return site.serve`${masters} --config server.toml --listen ${server.address} --database other/byname.db`;
  };
  const both = await restart(second, "-m", "other/authority.key", "-m", "acme/authority.key");
  await site.byname`fetch ${client} -a other/authority.pub`;
  await restart(both, "-m", "acme/authority.key");
  await site.fails(/is pinned/)`fetch ${client}`;
});

test("a server starts while its provider is down, and a running one keeps the keys", async (t) => {
  const { site, provider, server } = await company(t);
  const [ask, token] = [await clientOf(server), await provider.token(KIM)];
  await granted(ask({ token }));
  provider.stop();
  await granted(ask({ token }));
  const latecomer = await clientOf(await site.serve`-m acme/authority.key --config server.toml`);
  await refused(latecomer({ token }), 503, "unavailable", /provider's signing keys/);
});
