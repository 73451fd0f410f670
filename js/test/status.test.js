// Parameters that follow a status. tests/system/server/package-status.test.js fetches one.

import assert from "node:assert/strict";
import { test } from "node:test";

import {
  Authority,
  Channel,
  decrypt,
  encrypt,
  IdentityKey,
  inspect,
  Keyring,
  open,
  PublicParams,
  recover,
  seal,
  sign,
  Status,
  verify,
} from "byname";

import { failure, kim, textOf, watchInstances } from "../../tests/system/support/index.js";

const [KIM, since, DAY] = ["kim@example.org", "2026-03-01T00:00:00Z", 86_400_000];
const CHANGES = {
  reissued: [{ id: "Kim <Kim@Example.org>", generation: 1, since }],
  revoked: [{ id: "lee", since }],
};
const instances = watchInstances();

/** Kim's first key is stolen, and Lee has left. */
async function afterTheft(options) {
  const { authority, params, key: stolen } = await kim(options);
  const status = await authority.signStatus(CHANGES);
  const current = await params.withStatus(status);
  const key = await authority.extract(KIM, { params: current });
  return { authority, params, stolen, status, current, key };
}

async function shakeHands(caller, listener) {
  await listener.receive(caller.takeOutput()).catch(() => {});
  await caller.receive(listener.takeOutput());
  await listener.receive(caller.takeOutput());
  return listener.peer;
}

for (const options of [{}, { encryption: "hybrid", signature: "hybrid", period: "month" }]) {
  test(`the stolen key opens nothing new, under ${JSON.stringify(options)}`, async () => {
    const { params, stolen, current, key } = await afterTheft(options);
    assert.deepEqual(key.identity, { ...stolen.identity, $generation: 1 });
    assert.deepEqual(current.resolve(KIM), key.identity);
    assert.deepEqual([stolen.identity.generation, key.identity.generation], [0, 1]);

    const oldString = await params.recipient(KIM);
    for (const file of [
      await encrypt(current, KIM, "new"),
      await encrypt(current, KIM, "new", { hideRecipients: true }),
      await encrypt(current, [oldString, KIM], "new"),
      await encrypt(current, "max", "new", { backup: KIM }),
      await encrypt(null, await current.recipient(KIM), "new"),
    ]) {
      assert.equal(textOf(await decrypt(key, file)), "new");
      await assert.rejects(decrypt(stolen, file), failure("no-matching-key"));
    }
    const sealed = await seal(current, KIM, "new");
    assert.equal(textOf(await open(key, sealed)), "new");
    await assert.rejects(open(stolen, sealed));
    assert.equal(textOf(await decrypt(stolen, await encrypt(params, KIM, "old"))), "old");
  });
}

test("a revoked id, an ended generation and a retired authority are refused", async () => {
  const { authority, params, current } = await afterTheft();
  const reissued = [1, 2].map((generation) => ({ id: KIM, generation, since, newOwner: true }));
  const twice = await params.withStatus(await authority.signStatus({ reissued }));
  const retired = await params.withStatus(await authority.signStatus({ retired: true }));
  for (const use of [
    (params, to) => encrypt(params, to, ""),
    (params, to) => seal(params, to, ""),
    (params, to) => params.recipient(to),
  ]) {
    await assert.rejects(use(current, "lee"), failure("revoked", /lee/));
    await assert.rejects(use(twice, { id: KIM, $generation: 1 }), failure("revoked", /tion 2/));
    await assert.rejects(use(retired, KIM), failure("retired"));
  }
  await assert.rejects(encrypt(current, await params.recipient("lee"), ""), failure("revoked"));
  await assert.rejects(authority.extract("lee", { params: current }), failure("revoked"));

  assert.deepEqual(twice.standing(KIM), { generation: 2, ownedSince: 2, reissuedAt: since });
  assert.deepEqual(current.standing("lee"), { generation: 0, ownedSince: 0, revokedAt: since });
  assert.deepEqual(params.standing("lee"), { generation: 0, ownedSince: 0 });
});

test("a signer who is known from earlier calls is judged by each call's own status", async () => {
  const { params, stolen, current, key } = await afterTheft({ signature: "tso-bls12381" });
  const [detached, embedded] = [await sign(stolen, "a"), await sign(stolen, "a", { embed: true })];
  for (let round = 0; round < 3; round++) {
    await verify(params, KIM, "a", detached);
    for (const at of [undefined, "signed", "2020-01-01"]) {
      await assert.rejects(verify(current, KIM, "a", detached, { at }), failure("revoked"));
      await assert.rejects(recover(current, KIM, embedded, { at }), failure("revoked"));
    }
  }
  assert.deepEqual(await verify(current, KIM, "a", await sign(key, "a"), { details: true }), {
    signer: key.identity,
  });

  const compact = (by, embed) => sign(by, "a", { compact: true, embed });
  assert.deepEqual(await verify(current, KIM, "a", await compact(key)), key.identity);
  assert.deepEqual((await recover(current, KIM, await compact(key, true))).signer, key.identity);
  await assert.rejects(verify(current, KIM, "a", await compact(stolen)), failure("bad-signature"));
});

test("a status under which a signer was known does not outlast its call", async () => {
  const { authority, params, key } = await kim();
  const [clean, signature] = [await authority.signStatus(), await sign(key, "a")];
  const [before, after] = [clean, await authority.signStatus(CHANGES)];
  for (let round = 0; round < 3; round++) {
    await verify(await params.withStatus(before), KIM, "a", signature);
    await assert.rejects(
      verify(await params.withStatus(after), KIM, "a", signature),
      failure("revoked"),
    );
  }
});

test("both ends of a channel follow a status", async () => {
  const { authority, stolen, current, key } = await afterTheft();
  const [gateway, options] = [await authority.extract("gateway"), { params: current }];
  const call = async (from) =>
    shakeHands(await Channel.connect(from, "gateway"), await Channel.accept(gateway, KIM, options));
  assert.deepEqual(await call(key), key.identity);
  await assert.rejects(call(stolen), failure("revoked"));

  const caller = await Channel.connect(gateway, KIM, options);
  await shakeHands(caller, await Channel.accept([stolen, key], null));
  assert.deepEqual(caller.peer, key.identity);
  await assert.rejects(Channel.connect(gateway, "lee", options), failure("revoked"));
  const foreign = { params: (await kim()).params };
  await assert.rejects(Channel.accept(gateway, null, foreign), failure("wrong-authority"));
});

test("every use fails once the status has expired, unless that is waived", async (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: Date.parse("2027-01-01") });
  const { authority, params, status, current, key } = await afterTheft();
  const signature = await sign(key, "a");
  const hello = (await Channel.connect(key, key.identity)).takeOutput();
  const uses = [
    (params) => encrypt(params, KIM, ""),
    async (params) => encrypt(params, await key.publicParams.recipient(KIM), ""),
    (params) => seal(params, KIM, ""),
    (params) => params.recipient(KIM),
    async (params) => params.standing(KIM),
    (params) => verify(params, KIM, "a", signature, { at: "signed" }),
    (params) => verify(params, KIM, "a", signature, { at: "2027-01-01" }),
    (params) => authority.extract(KIM, { params, ignoreTimeLock: true }),
    (params) => Channel.connect(key, "max", { params }),
    async (params) => (await Channel.accept(key, null, { params })).receive(hello),
  ];
  t.mock.timers.tick(7 * DAY);
  for (const use of uses) await use(current);
  t.mock.timers.tick(1000);
  const lenient = await params.withStatus(status, { ignoreExpiry: true });
  for (const use of uses) await use(lenient);
  for (const use of [...uses, () => params.withStatus(status)])
    await assert.rejects(use(current), failure("stale-status", /expired at 2027-01-08/));
  await assert.rejects(encrypt(lenient, "lee", ""), failure("revoked"));
});

test("a forged, older, future or foreign status is refused", async (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: Date.parse("2027-01-01") });
  const { authority, params, status, current } = await afterTheft();
  const forged = status.serialize();
  forged[70] ^= 1;
  await assert.rejects(params.withStatus(forged), failure("invalid-status"));
  await assert.rejects((await kim()).params.withStatus(status), failure("wrong-authority"));

  const forgetful = await authority.signStatus({ serial: 1 });
  await assert.rejects(current.withStatus(forgetful), failure("invalid-status", /reissue/));
  const newer = await current.withStatus(await authority.signStatus({ ...CHANGES, serial: 1 }));
  await assert.rejects(newer.withStatus(status), failure("stale-status", /older/));
  t.mock.timers.setTime(Date.parse("2026-12-31"));
  await assert.rejects(
    params.withStatus(status, { ignoreExpiry: true }),
    failure("invalid-status", /future/),
  );
});

test("bad input is named", async () => {
  const { authority, params, status } = await afterTheft();
  await assert.rejects(Status.parse(params.serialize()), failure("wrong-object"));
  await assert.rejects(Status.parse(status.serialize().subarray(0, 50)), failure("malformed"));
  await assert.rejects(params.withStatus(undefined), failure("invalid-argument", /Status/));
  await assert.rejects(authority.signStatus({ expires: since }), failure("invalid-time"));
  for (const contents of [
    { revoked: ["lee"] },
    { revoked: [{ id: "lee" }] },
    { revoked: [{ id: "lee", since, generation: 1 }] },
    ...[undefined, 0, 1.5, 65536, "1"].map((generation) => ({
      reissued: [{ id: "lee", since, generation }],
    })),
    { serial: -1 },
  ]) {
    await assert.rejects(authority.signStatus(contents), failure("invalid-argument"));
  }
  for (const server of ["keys.example.org", "http://keys.example.org", "https://a.example?b"])
    await assert.rejects(Authority.generate({ server }), failure("invalid-argument"));
});

test("an authority names its server, but no recipient string does", async () => {
  const { params, key } = await kim({ server: "https://Keys.example.org/" });
  const server = "https://keys.example.org";
  assert.equal((await PublicParams.parse(params.serialize())).server, server);
  assert.equal(key.publicParams.server, server);
  assert.equal((await inspect(params.serialize())).server, server);
  assert.ok(!("server" in (await inspect(await params.recipient(KIM)))));
});

test("a key file with several generations gives the newest, and opens all", async () => {
  const { params, stolen, current, key } = await afterTheft();
  const file = stolen.serialize() + key.serialize();
  const newest = await IdentityKey.parse(file);
  assert.deepEqual(await verify(current, KIM, "a", await sign(newest, "a")), key.identity);
  for (const each of [params, current])
    assert.equal(
      textOf(await decrypt(await Keyring.parse(file), await encrypt(each, KIM, "a"))),
      "a",
    );
});

test("an attribute named generation stays as it is", async () => {
  const identity = { generation: "X", id: "kim" };
  assert.deepEqual((await kim()).params.resolve(identity), identity);
});

test("a large status enters a module once", async () => {
  const { authority, params, key } = await kim();
  const revoked = Array.from({ length: 100_000 }, (_, number) => ({ id: `${number}`, since }));
  const current = await params.withStatus(await authority.signStatus({ revoked }));
  assert.equal((await inspect(current.status.serialize())).entryCount, 100_000);

  const lengths = [];
  for (const exports of instances) {
    const { prepare } = exports;
    exports.prepare = (length) => (lengths.push(length), prepare(length));
  }
  await verify(await params.withStatus(current.status), KIM, "a", await sign(key, "a"));
  await assert.rejects(encrypt(current, [KIM, "99999"], ""), failure("revoked", /99999/));
  assert.ok(lengths.length > 0 && Math.max(...lengths) < 10_000, String(lengths));
});
