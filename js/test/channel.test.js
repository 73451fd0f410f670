// The state machine, with its bytes carried by hand.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Authority, Channel } from "byname";

import { failure, seededBytes, textOf } from "../../tests/system/support/index.js";

async function keys(options, ...names) {
  const authority = await Authority.generate(options);
  return Promise.all(names.map((name) => authority.extract(name, { ignoreTimeLock: true })));
}

const pass = (from, to) => to.receive(from.takeOutput());

async function shakeHands(a, b) {
  await pass(a, b);
  assert.equal(b.peer, undefined, "a hello proves nothing");
  await pass(b, a);
  await pass(a, b);
  return [a, b];
}

const [kim, lee, eve] = await keys({}, "kim", "lee", "eve");
const opened = async () =>
  shakeHands(await Channel.connect(kim, "lee"), await Channel.accept(lee, "kim"));

for (const encryption of ["bf-bls12381", "bf-ss1536", "lattice-2048", "hybrid"]) {
  for (const cipher of ["chacha20-poly1305", "cham-hmac-sha256"]) {
    test(`a whole conversation under ${encryption} and ${cipher}`, async () => {
      const [first, second, third] = await keys({ encryption, period: "year" }, "a", "b", "c");
      const [a, b] = await shakeHands(
        await Channel.connect(first, "b", { cipher }),
        await Channel.accept([third, second], ["nobody", "a"]),
      );
      assert.deepEqual([a.peer, b.peer], [second.identity, first.identity]);

      const data = seededBytes("data", 200_000);
      a.send(data);
      a.close();
      assert.deepEqual(await pass(a, b), data);
      assert.ok(b.peerHasClosed && !a.peerHasClosed);
      b.send("after your close");
      b.close();
      assert.equal(textOf(await pass(b, a)), "after your close");
      await pass(a, b);
      for (const side of [a, b]) side.end();
      assert.deepEqual([a.state, b.state], ["ended", "ended"]);
    });
  }
}

test("bytes may come one at a time, in one buffer, with no waiting between them", async () => {
  const [a, b] = [await Channel.connect(kim, "lee"), await Channel.accept(lee, null)];
  const buffer = Buffer.alloc(1);
  const trickle = async (from, to) =>
    Buffer.concat(
      await Promise.all([...from.takeOutput()].map((it) => to.receive(buffer.fill(it)))),
    );
  await trickle(a, b);
  await trickle(b, a);
  a.send("with the proof");
  assert.equal(textOf(await trickle(a, b)), "with the proof");
});

test("a time-locked caller is allowed only by its own name", async () => {
  const locked = { id: "kim", after: "2020-01-01" };
  const [caller, callee] = await keys({}, locked, "lee");
  const call = async (allowed) =>
    shakeHands(await Channel.connect(caller, "lee"), await Channel.accept(callee, allowed));
  for (const allowed of ["kim", null])
    await assert.rejects(call(allowed), failure("wrong-peer", /time-locked/));
  await call(["kim", locked]);
});

test("a refusal reaches the caller", async () => {
  const expired = { id: "kim", until: "2020-01-01" };
  const [old, callee] = await keys({}, expired, "lee");
  for (const [caller, key, code] of [
    [eve, lee, "wrong-peer"],
    [old, callee, "expired"],
  ]) {
    const [a, b] = [await Channel.connect(caller, "lee"), await Channel.accept(key, "kim")];
    await assert.rejects(pass(a, b), failure(code));
    await assert.rejects(pass(b, a), failure(code));
    assert.deepEqual(
      [a.state, a.peer, b.state, b.peer],
      ["failed", undefined, "failed", undefined],
    );
  }
  await assert.rejects(Channel.connect(callee, expired), failure("expired"));
});

test("a hello for another name, a replayed handshake and a stranger's bytes fail", async () => {
  const a = await Channel.connect(kim, "lee");
  const [hello, b] = [a.takeOutput(), await Channel.accept(lee, null)];
  await assert.rejects(
    (await Channel.accept(eve, null)).receive(hello),
    failure("handshake-failed"),
  );
  await b.receive(hello);
  await pass(b, a);

  const again = await Channel.accept(lee, null);
  await again.receive(hello);
  await assert.rejects(pass(a, again), failure("handshake-failed", /not proved its name/));
  assert.equal(again.peer, undefined);
  await assert.rejects((await Channel.accept(lee, null)).receive("GET /"), failure("malformed"));
});

test("a changed, replayed or reflected record ends the channel", async () => {
  for (const meddle of [
    (record, _, b) => b.receive(record.with(5, record[5] ^ 1)),
    async (record, _, b) => b.receive((await b.receive(record)) && record),
    (record, a) => a.receive(record),
  ]) {
    const [a, b] = await opened();
    a.send("pay 5");
    await assert.rejects(meddle(a.takeOutput(), a, b), failure("decryption-failed"));
    const victim = [a, b].find((side) => side.state === "failed");
    assert.throws(() => victim.send("more"), failure("decryption-failed"));
    assert.throws(() => victim.end(), failure("decryption-failed"));
  }
});

test("what came before a fault is given, however the bytes were cut", async () => {
  const [a, b] = await opened();
  a.send("good");
  assert.equal(
    textOf(await b.receive(Buffer.concat([a.takeOutput(), Buffer.from("junk")]))),
    "good",
  );
  assert.equal(b.state, "failed");
  await assert.rejects(b.receive(""), failure("malformed"));
});

test("an ended channel takes nothing more, even once it is disposed of", async () => {
  const [a, b] = await opened();
  for (const side of [a, b]) side.close();
  const close = a.takeOutput();
  await b.receive(close);
  await pass(b, a);
  a.dispose();
  assert.throws(() => a.send("late"), failure("out-of-turn"));
  await assert.rejects(a.receive(close), failure("malformed", /after the channel's end/));
});

test("it takes decryption keys, and of only one authority", async () => {
  const [foreign] = await keys({}, "lee");
  await assert.rejects(Channel.accept([lee, foreign], "kim"), failure("wrong-authority"));
  await assert.rejects(Channel.accept([], "kim"), failure("no-matching-key"));
});

test("no cut is a clean end", async () => {
  const whole = 4 + 16 + 2 * 20 + "reply".length;
  for (let length = 0; length <= whole; length++) {
    const [a, b] = await opened();
    a.close();
    await pass(a, b);
    b.send("reply");
    b.close();
    await a.receive(b.takeOutput().subarray(0, length));
    if (length === whole) a.end();
    else assert.throws(() => a.end(), failure("cut"));
  }
  const calling = await Channel.connect(kim, "lee");
  assert.throws(() => calling.end(), failure("cut", /during the handshake/));
});

test("wrong calls are named", async () => {
  const [calling, [a]] = [await Channel.connect(kim, "lee"), await opened()];
  assert.throws(() => calling.send("early"), failure("out-of-turn"));
  a.close();
  for (const late of [() => a.send("late"), () => a.close()])
    assert.throws(late, failure("out-of-turn"));
  a.dispose();
  await assert.rejects(a.receive(""), failure("disposed"));

  const boss = { id: "kim", role: "boss" };
  await assert.rejects(Channel.accept(lee, boss), failure("invalid-identity", /only id, epoch/));
  await assert.rejects(Channel.connect(lee, boss), failure("invalid-identity", /only id, epoch/));
  for (const allowed of [[], undefined])
    await assert.rejects(Channel.accept(lee, allowed), failure("invalid-argument"));
  await assert.rejects(Channel.connect(kim, "lee", { cipher: "rc4" }), failure("invalid-argument"));
});

test("a predicate decides who is answered", async () => {
  const isKim = async ({ id }) => id === "kim";
  const [, accepted] = await shakeHands(
    await Channel.connect(kim, "lee"),
    await Channel.accept(lee, isKim),
  );
  assert.deepEqual(accepted.peer, kim.identity);
  for (const predicate of [isKim, () => "yes"]) {
    const [a, b] = [await Channel.connect(eve, "lee"), await Channel.accept(lee, predicate)];
    await assert.rejects(pass(a, b), failure("wrong-peer"));
    await assert.rejects(pass(b, a), failure("wrong-peer"));
  }
  const broken = await Channel.accept(lee, () => assert.fail("no database"));
  await assert.rejects(pass(await Channel.connect(kim, "lee"), broken), /no database/);
  assert.deepEqual([broken.state, broken.takeOutput().length], ["failed", 0]);
});
