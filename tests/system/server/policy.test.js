// Who gets which key with a token, and the status and the reason of each refusal.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";

import { exportSPKI, generateKeyPair, UnsecuredJWT } from "jose";

import { deployment, inSeconds, KIM, LEE, month, NO_LIMITS } from "./support/deployment.js";
import { clientOf, granted, refused, transportKey } from "./support/protocol.js";
import { startProvider } from "./support/provider.js";

const RULES = `
  attributes = { dept = "departments" }
  free = ["topic"]

  [[allow]]
  provider = "staff"
  claim = "aliases"
  ids = { domain = "example.org" }
  use = "decrypt"

  [[allow]]
  provider = "staff"
  claim = "groups"
  ids = { prefix = "team:" }
  use = "decrypt"
  require = { mfa = true }

  [[recover]]
  provider = "staff"
  claim = "email"
  people = ["legal@example.org"]
  ids = { domain = "example.org" }
`;

test("a server with a policy", async (t) => {
  const [site, provider] = [deployment(t), await startProvider(t)];
  site.write("server.toml", NO_LIMITS + provider.policy() + RULES);
  await site.byname`setup acme --period month`;
  const server = await site.serve`-m acme/authority.key --config server.toml --init`;
  const [ask, tokens] = [await clientOf(server), []];
  const as = async (...details) => {
    tokens.push(await provider.token(...details));
    return { token: tokens.at(-1) };
  };
  const kim = await as(KIM);
  const forbidden = (reply, cause) => refused(reply, 403, "forbidden", cause);
  const unauthenticated = (reply, cause) => refused(reply, 401, "unauthenticated", cause);

  await t.test("gives people their own keys, for the transport key alone", async () => {
    const transport = transportKey();
    const { wrapped_key, ...rest } = await granted(ask(kim, undefined, { transport }));
    const identity = JSON.stringify({ epoch: month(), id: KIM });
    assert.deepEqual(rest, { identity, use: "decrypt", recovery: false });
    const key = transport.unwrap(wrapped_key);
    assert.ok(key[0] === 0xb3 && key.includes(identity));
    assert.throws(() => transportKey().unwrap(wrapped_key), /authenticate/);

    await granted(ask(kim, "Kim Lee <KIM@example.org>", { use: "both" }));
    await granted(ask(await as("Kim@Example.ORG"), KIM));
    await granted(ask(await as(KIM, { email_verified: "true", aud: ["keys"] }), KIM));
    await granted(ask(await as(KIM, {}, provider.keys[1]), KIM));
  });

  await t.test("refuses another person's identity, and an unverified address", async () => {
    await forbidden(ask(kim, LEE), /claim email does not name lee@example.org/);
    for (const email_verified of [false, "false", 1, undefined, [true]]) {
      await forbidden(ask(await as(KIM, { email_verified }), KIM), /not verified/);
    }
  });

  await t.test("refuses domains that look alike, or only end alike", async () => {
    const domains = ["ex\u0430mple.org", "notexample.org", "mail.example.org", "example.org.test"];
    for (const email of [...domains, "example.org."].map((domain) => `kim@${domain}`)) {
      await forbidden(ask(await as(email), email), /no rule lets staff vouch for/);
      await forbidden(ask(await as(email), KIM), /does not name/);
    }
  });

  await t.test("refuses a claim that only the canonical form makes a name", async () => {
    const claims = ["\u212aim@example.org", ` ${KIM}`, `Eve <${KIM}>`, `mailto:${KIM}`];
    for (const email of claims) {
      for (const identity of [KIM, email, undefined]) {
        await forbidden(ask(await as(email), identity), /only resembles kim@example.org/);
      }
    }
    await forbidden(ask(await as(JSON.stringify({ id: KIM })), KIM), /does not name/);
  });

  await t.test("refuses a wrong issuer, audience, algorithm, signature or time", async () => {
    const now = Math.floor(Date.now() / 1000);
    const cases = [
      [{ iss: `${provider.issuer}/` }, /issuer is not trusted/],
      [{ aud: "share-1" }, /audience/],
      [{ aud: ["keys", "share-1"] }, /audience/],
      [{ exp: now - 90 }, /has expired/],
      [{ exp: undefined }, /claim exp is missing/],
      [{ sub: undefined }, /claim sub is missing/],
      [{ nbf: now + 300 }, /not valid yet/],
      [{ iat: now + 300 }, /issued in the future/],
    ];
    for (const [claims, cause] of cases) await unauthenticated(ask(await as(KIM, claims)), cause);
    await granted(ask(await as(KIM, { iat: now + 1, nbf: now + 1 })));
    await granted(ask(await as(KIM, { exp: now - 1 })));

    const [own] = provider.keys;
    const publicText = Buffer.from(await exportSPKI(own.publicKey));
    const symmetric = { ...own, alg: "HS256", privateKey: publicText };
    await unauthenticated(ask(await as(KIM, {}, symmetric)), /algorithm is refused/);
    const unsigned = new UnsecuredJWT({ iss: provider.issuer, aud: "keys", email: KIM }).encode();
    await unauthenticated(ask({ token: unsigned }), /algorithm is refused/);
    await unauthenticated(ask(await as(KIM, {}, { ...own, alg: "PS256" })), /no such signing key/);
    const stranger = { ...own, ...(await generateKeyPair("RS256")) };
    await unauthenticated(ask(await as(KIM, {}, stranger)), /signature does not hold/);
    await unauthenticated(ask({ token: "opaque" }), /no JWT/);
  });

  await t.test("matches each attribute to a claim, unless it is free", async () => {
    const auditor = await as(KIM, { departments: ["audit", "7"] });
    await granted(ask(auditor, { id: KIM, dept: "audit" }, { use: "both" }));
    for (const dept of ["Audit", "sales", 7, ["audit"]]) {
      await forbidden(ask(auditor, { id: KIM, dept }), /departments does not have this dept/);
    }
    await forbidden(ask(auditor, { id: KIM, role: "root" }), /no rule covers the attribute role/);
    await granted(ask(kim, { id: KIM, topic: { any: "thing" } }));
    await forbidden(ask(kim, { id: KIM, topic: "x" }, { use: "sign" }), /cannot be in a signing/);
  });

  await t.test("takes aliases and groups from arrays, for their own use", async () => {
    const claims = { aliases: ["info@example.org"], groups: ["team:red", `team:${KIM}`] };
    const member = await as(KIM, { ...claims, mfa: true });
    for (const id of ["info@example.org", "team:red"]) {
      await granted(ask(member, id));
      await forbidden(ask(member, id, { use: "sign" }), /only a key to decrypt/);
    }
    await forbidden(ask(member, "team:Red"), /does not name/);
    await forbidden(ask(await as(KIM, claims), "team:red"), /claim mfa lacks/);
  });

  await t.test("enforces epochs, time locks and deadlines", async () => {
    const [past, future] = [-1, 1].map((offset) => ({ id: KIM, epoch: month(offset) }));
    await granted(ask(kim, past));
    await refused(ask(kim, past, { use: "sign" }), 403, "expired", /only its decryption key/);
    const early = await refused(ask(kim, future), 403, "not-yet-valid", /has not begun/);
    assert.equal(early.unlocks_at, `${month(1)}-01T00:00:00Z`);
    await refused(ask(kim, { id: KIM, epoch: "2020" }), 400, "wrong-period", /month/);

    // Well within a token's leeway, of which a time lock gets none.
    const after = inSeconds(30);
    const locked = await refused(ask(kim, { id: KIM, after }), 403, "not-yet-valid", RegExp(after));
    assert.equal(locked.unlocks_at, after);
    await granted(ask(kim, { id: KIM, after: inSeconds(0), until: inSeconds(60) }));
    await refused(ask(kim, { id: KIM, until: inSeconds(-2) }), 403, "expired", /only until/);
  });

  await t.test("repeats a one-time key only for its requester and transport key", async () => {
    const identity = { id: "info@example.org", once: randomBytes(16).toString("base64url") };
    const [first, second] = await Promise.all([KIM, LEE].map((who) => as(who, aliasOf(identity))));
    const transport = transportKey();
    await forbidden(ask(kim, identity), /does not name/);
    const replies = [];
    for (let time = 0; time < 2; time++) {
      replies.push(await granted(ask(first, identity, { transport })));
    }
    assert.deepEqual(...replies.map(({ wrapped_key }) => transport.unwrap(wrapped_key)));
    await refused(ask(first, identity), 410, "spent", /only once/);
    await refused(ask(second, identity, { transport }), 410, "spent");

    await site.byname`revoke ${identity.id}`;
    await refused(ask(first, identity, { transport }), 403, "revoked");
    await site.byname`revoke --undo ${identity.id}`;
  });

  await t.test("revokes an id, and all that its owner asks for", async () => {
    const lee = await as(LEE, aliasOf({ id: "info@example.org" }));
    await site.byname`revoke ${"Lee <LEE@example.org>"}`;
    for (const identity of [LEE, { id: LEE, epoch: month(-3) }, "info@example.org"]) {
      await refused(ask(lee, identity), 403, "revoked", /lee@example.org is revoked/);
    }
    await refused(ask(await as(KIM, aliasOf({ id: LEE })), LEE), 403, "revoked");
    assert.match((await site.byname`revoke --list`).stdout, /^lee@example.org\t20/);
  });

  await t.test("lets named people recover a leaver's decryption keys, on record", async () => {
    const legal = await as("legal@example.org");
    assert.equal((await granted(ask(legal, LEE))).recovery, true);
    const { event, requester, identity } = (await site.audit("--id", LEE)).at(-1);
    assert.deepEqual([event, requester, identity.id], ["recovered", "legal@example.org", LEE]);
    assert.equal((await granted(ask(legal))).recovery, false);

    await forbidden(ask(legal, LEE, { use: "sign" }));
    await forbidden(ask(legal, "lee@example.com"));
    await forbidden(ask(await as("legal@example.org", { email_verified: false }), LEE));
    await refused(ask(legal, { id: LEE, after: inSeconds(60) }), 403, "not-yet-valid");
    await site.byname`revoke legal@example.org`;
    await refused(ask(legal, LEE), 403, "revoked", /legal@example.org/);
  });

  await t.test("audits a refusal only if the credential holds, and as text", async () => {
    const before = (await site.audit()).length;
    await unauthenticated(ask({ token: "opaque" }, KIM));
    await unauthenticated(ask({ invitation: `byn-${"0".repeat(32)}` }, KIM));
    await forbidden(ask(await as("\x1b[2J\0<b>@example.org"), { id: KIM, note: "\x1b[2J\u202e" }));
    const [record, ...others] = (await site.audit()).slice(before);
    assert.deepEqual(others, []);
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

function aliasOf({ id }) {
  return { aliases: [id] };
}

test("strangers fill no audit and learn nothing, and a leaver cannot hide", async (t) => {
  const [site, provider] = [deployment(t), await startProvider(t)];
  site.write("server.toml", `limits.audited_strangers_per_minute = 1${provider.policy()}${RULES}`);
  await site.byname`setup acme`;
  const ask = await clientOf(await site.serve`-m acme/authority.key --config server.toml --init`);
  const as = async (...details) => ({ token: await provider.token(...details) });
  await site.byname`revoke ${KIM}`;

  for (const name of ["a", "b", "c"]) {
    await refused(ask(await as(`${name}@example.net`)), 403, "forbidden");
  }
  await refused(ask(await as(LEE), KIM), 403, "forbidden");
  const requesters = (await site.audit()).slice(1).map(({ requester }) => requester);
  assert.deepEqual(requesters, ["a@example.net", LEE]);
  await refused(ask(await as(KIM, { email_verified: false })), 403, "forbidden", /not verified/);

  const member = { groups: ["team:red"], mfa: true };
  await granted(ask(await as(LEE, member), "team:red"));
  await refused(ask(await as(KIM, member), "team:red"), 403, "revoked");
  for (const disguise of [{ email: undefined }, { email: LEE, email_verified: false }]) {
    await refused(ask(await as(KIM, { ...member, ...disguise }), "team:red"), 403, "forbidden");
  }
});
