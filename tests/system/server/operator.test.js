// What an operator sees of a running server. crates/server/tests has the tests of the policy itself.

import assert from "node:assert/strict";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { deployment, KIM, LEE, month, NO_LIMITS } from "./support/deployment.js";
import { clientOf, granted, refused, transportKey } from "./support/protocol.js";
import { startProvider } from "./support/provider.js";

const RECOVERY = `
  [[recover]]
  provider = "staff"
  claim = "email"
  people = ["legal@example.org"]
  ids = { domain = "example.org" }
`;

test("a server with a policy", async (t) => {
  const [site, provider] = [deployment(t), await startProvider(t)];
  site.write("server.toml", NO_LIMITS + provider.policy() + RECOVERY);
  await site.byname`setup acme --period month`;
  const server = await site.serve`-m acme/authority.key --config server.toml --init`;
  const [ask, tokens] = [await clientOf(server), []];
  const as = async (...details) => {
    tokens.push(await provider.token(...details));
    return { token: tokens.at(-1) };
  };

  await t.test("serves a client that was written from the manual", async () => {
    const transport = transportKey();
    const { wrapped_key } = await granted(ask(await as(KIM), undefined, { transport }));
    const key = transport.unwrap(wrapped_key);
    assert.ok(key[0] === 0xb3 && key.includes(JSON.stringify({ epoch: month(), id: KIM })));
    assert.throws(() => transportKey().unwrap(wrapped_key), /authenticate/);
    await granted(ask(await as(KIM, {}, provider.keys[1]), KIM));
  });

  await t.test("obeys a revocation at once, and audits a recovery", async () => {
    const { stderr } = await site.byname`revoke ${"Lee <LEE@example.org>"}`;
    assert.match(stderr, /using the store acme.byname.db/);
    await refused(ask(await as(LEE)), 403, "revoked", /lee@example.org is revoked/);
    assert.match((await site.byname`revoke --list`).stdout, /^lee@example.org\t20/);
    await site.fails(/is revoked/)`invite ${LEE}`;

    await granted(ask(await as("legal@example.org"), LEE));
    const { event, requester, identity } = (await site.audit("--id", LEE)).at(-1);
    assert.deepEqual([event, requester, identity.id], ["recovered", "legal@example.org", LEE]);
    await site.byname`revoke --undo ${LEE}`;
    await granted(ask(await as(LEE)));
  });

  await t.test("recovers a key only for someone who names it", async () => {
    site.write("token", (await as("legal@example.org")).token);
    await site.byname`encrypt --to ${LEE} -o file token`;
    const decrypt = ["decrypt", "--server", server.url, "--token-file", "token", "file"];
    const before = await site.audit();
    await site.fails(/not for you[^]*--as/)`${decrypt}`;
    assert.deepEqual(await site.audit(), before);
    await site.byname`${decrypt} --as ${LEE}`;

    site.write("token", (await as("legal@example.org", { manager: LEE })).token);
    assert.equal((await site.fails(/not for you[^]*--as/)`${decrypt}`).stdout, "");
  });

  await t.test("says when a revoked id is new to it", async () => {
    const { stderr } = await site.byname`revoke kim@exmaple.org`;
    assert.match(
      stderr,
      /never seen kim@exmaple.org; the nearest id that it knows is kim@example.org/,
    );
    assert.doesNotMatch((await site.byname`revoke legal@example.org`).stderr, /never seen/);
  });

  await t.test("keeps its metrics from a proxy that adds no header", async () => {
    assert.equal((await fetch(`${server.url}/metrics`)).status, 200);
    const socket = connect(new URL(server.url).port, "127.0.0.1");
    socket.write("GET /metrics HTTP/1.0\r\n\r\n");
    assert.match(await text(socket), /^HTTP\S+ 403/);
  });

  await t.test("prints its audit as text", async () => {
    const token = await as("\x1b[2J\0<b>@example.org");
    await refused(ask(token, { id: KIM, note: "\x1b[2J\u202e" }), 403, "forbidden");
    const record = (await site.audit()).at(-1);
    assert.deepEqual([record.event, record.error], ["refused", "forbidden"]);
    assert.deepEqual([record.identity.note, record.client], ["\x1b[2J\u202e", "127.0.0.1"]);
    for (const flags of [[], ["--json"]]) {
      const { stdout } = await site.byname`audit ${flags}`;
      assert.doesNotMatch(stdout.replaceAll("\n", ""), /[\p{Cc}\p{Cf}]/u);
    }
  });

  await t.test("logs JSON, without a token or a name", async () => {
    const { stderr, status } = await server.stop();
    const events = stderr.trim().split("\n").map(JSON.parse);
    assert.ok(events.some((it) => it.route === "/v1/keys" && it.error === "revoked"));
    assert.deepEqual([events.at(-1).message, status], ["stopped", 0]);
    for (const secret of ["example.org", ...tokens.map((token) => token.split(".")[2])]) {
      assert.ok(!stderr.includes(secret), secret);
    }
  });
});
