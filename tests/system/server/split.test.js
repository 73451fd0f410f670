// An authority in three shares, of which two issue a key.

import assert from "node:assert/strict";
import { test } from "node:test";

import { decrypt, encrypt, fetchKey, sign, verify } from "byname";

import { failure, textOf } from "../support/index.js";
import { deployment, KIM, LEE, month } from "./support/deployment.js";
import { clientOf, granted, refused, transportKey } from "./support/protocol.js";
import { attend, startProvider } from "./support/provider.js";
import { relay } from "./support/relay.js";

const NUMBERS = [1, 2, 3];
const each = (flag, values) => values.flatMap((value) => [flag, value]);

test("two of three shares", async (t) => {
  const [site, provider] = [deployment(t), await startProvider(t)];
  await site.byname`setup acme --shares 3 --threshold 2 --period month`;
  const serve = (number, folder = "acme") => {
    const renewals = '[[renew]]\nids = { domain = "example.org" }';
    site.write(`${number}.toml`, provider.policy(`share-${number}`) + renewals);
    return site.serve`-m ${`${folder}/share-${number}.key`} --config ${`${number}.toml`}
      --database ${`${folder}-${number}.db`} --init`;
  };
  const [servers, params] = [
    await Promise.all(NUMBERS.map((it) => serve(it))),
    await site.params(),
  ];
  const urls = servers.map(({ url }) => url);
  const tokens = await Promise.all(
    NUMBERS.map((it) => provider.token(KIM, { aud: `share-${it}` })),
  );
  tokens.forEach((token, index) => site.write(`token-${index}`, token));
  const tokenFiles = each("--token-file", ["token-0", "token-1", "token-2"]);
  const whole = (await site.byname`extract -m acme/share-1.key -m acme/share-3.key ${KIM}`).stdout;

  /** Both clients get the right key, and blame just this server. */
  async function bothFetch(servers, blamed, code, cause) {
    const seen = await site.byname`fetch ${each("--server", servers)} ${tokenFiles} --use both`;
    const warnings = seen.stderr.split("\n").filter((line) => line.includes("warning"));
    const errors = [];
    const key = await fetchKey({
      ...{ servers, params, use: "both" },
      credential: async (server) => tokens[servers.indexOf(server)],
      onServerError: (server, error) => errors.push([server, error.code]),
    });
    assert.deepEqual([seen.stdout, key.serialize()], [whole, whole]);
    assert.deepEqual(errors, blamed ? [[blamed, code]] : []);
    assert.equal(warnings.length, errors.length, seen.stderr);
    if (blamed) assert.match(warnings[0], RegExp(`${blamed}: ${cause}`));
    return key;
  }

  await t.test("make the key that the whole authority would", async () => {
    const key = await bothFetch(urls);
    assert.equal(textOf(await decrypt(key, await encrypt(params, KIM, "hello"))), "hello");
    await verify(params, KIM, "hello", await sign(key, "hello"));
    const renewed = await fetchKey({ servers: urls, params, credential: key });
    assert.deepEqual([renewed.identity.epoch, renewed.use], [month(1), "both"]);
  });

  await t.test("do not wait for a server that stalls", async () => {
    const { url } = await relay(t, servers[2], { request: () => new Promise(() => {}) });
    await bothFetch(urls.with(2, url), url, "unavailable", "no answer in time");
  });

  await t.test("let no single server choose a login, and no token go astray", async () => {
    await site.fails(/a key takes 2 servers/, 2)`fetch --server ${urls[0]} --login`;
    const audiences = each("--audience", ["share-2", "share-1", "share-3"]);
    await site.fails(/none was sent/)`fetch ${each("--server", urls)} ${tokenFiles} ${audiences}`;
  });

  await t.test("name a server that lies, wherever it stands", async () => {
    // A share of the same authority from another dealing is well formed, and of no use.
    await site.byname`setup again -m acme/share-1.key -m acme/share-2.key --shares 3 --threshold 2`;
    for (const [index, number] of NUMBERS.entries()) {
      const { url } = await serve(number, "again");
      await bothFetch(urls.with(index, url), url, "wrong-answer", "the server answered wrongly");
    }
    const lies = [
      { reply: (body) => ({ ...body, wrapped_key: body.wrapped_key.slice(0, 120) }) },
      { request: (body) => (body.use = "decrypt") },
    ];
    for (const lie of lies) {
      const { url } = await relay(t, servers[0], lie);
      await bothFetch(urls.with(0, url), url, "wrong-answer", "the server answered wrongly");
    }
    const request = (body) => (body.identity = JSON.stringify({ id: KIM, until: "2999-01-01" }));
    const { url } = await relay(t, servers[0], { request });
    await bothFetch(urls.with(0, url), url, "wrong-answer", "unlike another");
  });

  await t.test("give nothing alone", async () => {
    const [ask, transport] = [await clientOf(servers[0]), transportKey()];
    const { wrapped_key } = await granted(ask({ token: tokens[0] }, KIM, { transport }));
    assert.equal(transport.unwrap(wrapped_key)[0], 0xb8);
    await site.fails(/only share 1/)`fetch --server ${urls[0]} --token-file token-0 -a ${""}`;
    const alone = fetchKey({ servers: urls[0], params, credential: tokens[0] });
    await assert.rejects(alone, failure("too-few-shares"));

    const twin = await relay(t, servers[0], { request: (it) => (it.credential.token = tokens[0]) });
    await site.fails(/the same share[^]*takes 2 shares, but the servers gave 1/)`fetch
      --server ${urls[0]} --server ${twin.url} --token-file token-0 --token-file token-1`;
  });

  await t.test("are never shown one another's credentials", async () => {
    const [ask, all] = [await clientOf(servers[1]), each("--server", urls)];
    await refused(ask({ token: tokens[0] }), 401, "unauthenticated", /audience/);
    await site.fails(/one credential for each/, 2)`fetch ${all} --token-file token-0`;
    await site.fails(/audience of its own; none was sent/)`fetch ${all}
      ${tokenFiles.with(3, "token-0")}`;
    await site.fails(/a different --audience for each/, 2)`fetch ${all} --login`;
    const shared = fetchKey({ servers: urls, params, credential: tokens[0] });
    await assert.rejects(shared, failure("invalid-argument", /none was sent/));
    await site.fails(/server of another share/)`serve -m acme/share-2.key --database acme-1.db
      --listen 127.0.0.1:0`;
  });

  await t.test("take logins, and invitations", async () => {
    const audiences = each("--audience", ["share-1", "share-2", "share-3"]);
    const command = site.start`fetch ${each("--server", urls)} --login --use both
      --issuer ${provider.issuer} ${audiences}`;
    assert.deepEqual([await attend(command, KIM), command.stdout], [2, whole], command.stderr);

    const codes = [];
    for (const it of NUMBERS) codes.push(await site.invite(LEE, "--database", `acme-${it}.db`));
    site.write("note", "hello");
    await site.byname`encrypt --to ${LEE} --once -o file note`;
    const opened =
      await site.byname`decrypt ${each("--server", urls)} ${each("--invite", codes)} file`;
    assert.equal(opened.stdout, "hello");
  });

  await t.test("work with one server down, and not with a revocation at another", async () => {
    await servers[1].stop();
    await bothFetch(urls, urls[1], "unavailable", "no answer");
    await site.byname`revoke ${KIM} --database acme-3.db`;
    await site.fails(/is revoked[^]*servers gave 1/)`fetch ${each("--server", urls)} ${tokenFiles}`;
  });
});
