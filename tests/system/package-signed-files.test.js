// The npm package's signed files, beside the command line's.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Authority, decrypt, encrypt, inspect, schemes, TrustList } from "byname";

import {
  failure,
  kim,
  readAll,
  seededBytes,
  textOf,
  watchInstances,
  workspace,
} from "./support/index.js";

const instances = watchInstances();
/** Their keys take seconds, and they share their code with smaller schemes. */
const SLOW = /ss(3840|7680)|shamir-3072/;
const { read, write, byname } = workspace();
const { authority, params, key } = await kim();
const [KIM, LEE, MIB] = ["kim@example.org", "lee@example.org", 2 ** 20];
const [lee, authorities] = [await authority.extract(LEE), params];
const signed = (data, options) => encrypt(params, KIM, data, { sign: lee, ...options });
write("authority.pub", params.serialize());
write("kim.key", key.serialize());
write("lee.key", lee.serialize());

/** What a stream gives before it fails. */
async function released(stream, expected) {
  let length = 0;
  const sink = new WritableStream({ write: (piece) => void (length += piece.length) });
  await assert.rejects(stream.pipeTo(sink), expected);
  return length;
}

test("each side reads the other's files, at lengths around a chunk's and a segment's end", async () => {
  const reader = (
    await decrypt(key, await signed(new Blob([new Uint8Array(2 * MIB)])), { authorities })
  ).getReader();
  const first = (await reader.read()).value.length;
  await reader.cancel();
  const ends = [first - MIB + 2 ** 16, first, first + MIB - 64];
  for (const length of [0, ...ends.flatMap((end) => [end - 1, end, end + 1])]) {
    const [data, armor] = [seededBytes(length, length), length % 2 === 1];
    write("plain", data);
    write("ours", await signed(data, { armor }));
    assert.ok(
      byname("decrypt", "-k", "kim.key", "-a", "authority.pub", "--from", LEE, "ours").equals(data),
    );
    const flags = ["--to", KIM, "--sign", "lee.key", "--force", ...(armor ? ["--armor"] : [])];
    byname("encrypt", "-a", "authority.pub", ...flags, "-o", "theirs", "plain");
    assert.deepEqual(await decrypt(key, read("theirs"), { authorities, from: LEE }), data);
    assert.deepEqual(
      await readAll(await decrypt(key, new Blob([read("theirs")]), { authorities })),
      data,
    );
  }
});

test("the sender is given only when it is proved", async () => {
  const [file, plain] = [
    await signed("hello", { hideRecipients: true }),
    await encrypt(params, KIM, "hello"),
  ];
  assert.deepEqual([(await inspect(file)).signed, (await inspect(plain)).signed], [true, false]);
  const { data, sender } = await decrypt(() => key, file, {
    authorities,
    from: null,
    details: true,
  });
  const { claimedTime, ...rest } = sender;
  assert.deepEqual(
    [textOf(data), rest],
    ["hello", { signer: { id: LEE }, authority: params.fingerprint }],
  );
  assert.ok(Math.abs(Date.parse(claimedTime) - Date.now()) < 60_000);

  for (const [each, options, expected] of [
    [file, { authorities }, sender],
    [file, { unverified: true }],
    [plain, { unverified: true }],
    [plain, { authorities }],
  ]) {
    assert.deepEqual(await decrypt(key, each, { ...options, details: true }), {
      data,
      sender: expected,
    });
    const streamed = await decrypt(key, new Blob([each]), { ...options, details: true });
    assert.deepEqual([await readAll(streamed.data), await streamed.sender], [data, expected]);
  }
  const cancelled = await decrypt(key, new Blob([file]), { authorities, details: true });
  await cancelled.data.cancel();
  await assert.rejects(cancelled.sender, failure("cut"));
});

test("what decrypt and encrypt refuse", async () => {
  const [file, plain, other] = [await signed("a"), await encrypt(params, KIM, "a"), await kim()];
  const status = await authority.signStatus({ revoked: [{ id: LEE, since: "2026-03-01" }] });
  for (const [code, options, each = file] of [
    ["signed-file", {}],
    ["signed-file", { unverified: false, details: true }],
    ["unsigned", { authorities, from: LEE }, plain],
    ["unsigned", { authorities, from: null }, plain],
    ["wrong-signer", { authorities, from: KIM }],
    ["wrong-authority", { authorities: other.params }],
    ["revoked", { authorities: await params.withStatus(status) }],
    ["invalid-argument", { from: LEE }],
    ["invalid-argument", { authorities: [] }],
    ["invalid-argument", { authorities: () => undefined }],
    ["invalid-argument", { authorities, unverified: true }],
    ["invalid-argument", { from: LEE, unverified: true }],
  ]) {
    for (const input of [each, new Blob([each])])
      await assert.rejects(decrypt(key, input, options), failure(code));
  }
  await assert.rejects(decrypt(lee, file, { authorities }), failure("no-matching-key"));

  const reading = await authority.extract(LEE, { use: "decrypt" });
  await assert.rejects(signed("a", { sign: reading }), failure("wrong-key-use"));
  await assert.rejects(
    signed("a", { sign: await authority.extract({ id: LEE, epoch: "2020" }) }),
    failure("expired"),
  );
  for (const sign of [null, true])
    await assert.rejects(signed("a", { sign }), failure("invalid-argument"));
});

test("a sender of another authority, under each kind of signature scheme", async () => {
  for (const { name, weak } of (await schemes()).signature) {
    if (weak || SLOW.test(name)) continue;
    const other = await Authority.generate({ signature: name });
    const [theirs, data] = [other.publicParams, seededBytes(name, 200_000)];
    const file = await signed(data, { sign: await other.extract(LEE) });
    const scopes = [{ names: { domain: "example.org" } }];
    const listed = [{ fingerprint: theirs.fingerprint, scopes, public_file: theirs.serialize() }];
    const list = await TrustList.parse(JSON.stringify({ authorities: listed }));
    assert.deepEqual(
      await decrypt(key, file, { authorities: [params, theirs], from: LEE }),
      data,
      name,
    );
    assert.deepEqual(
      await readAll(await decrypt(key, new Blob([file]), { authorities: list })),
      data,
    );
    assert.deepEqual(await decrypt(key, file, { unverified: true }), data);

    const outOfScope = await signed("a", { sign: await other.extract("lee@example.com") });
    await assert.rejects(
      decrypt(key, outOfScope, { authorities: list }),
      failure("wrong-authority"),
    );
  }
});

test("a recipient under each kind of encryption scheme", async () => {
  for (const { name, weak } of (await schemes()).encryption) {
    if (weak || SLOW.test(name)) continue;
    const to = await kim({ encryption: name });
    const file = await encrypt(to.params, KIM, "hello", { sign: lee });
    assert.equal(textOf(await decrypt(to.key, file, { authorities, from: LEE })), "hello", name);
  }
});

test("a cut or changed file releases only whole segments from before the fault", async () => {
  const file = await signed(new Uint8Array(2.5 * MIB));
  const changed = (at) => file.with(at, file.at(at) ^ 1);
  for (const options of [{ authorities }, { unverified: true }]) {
    for (const [bad, segments] of [
      [changed(MIB / 2), 0],
      [changed(1.5 * MIB), 1],
      [changed(-1), 2],
      [file.subarray(0, -1), 2],
      [file.subarray(0, 1.5 * MIB), 1],
    ]) {
      const expected = failure("decryption-failed");
      await assert.rejects(decrypt(key, bad, options), expected);
      const { data, sender } = await decrypt(key, new Blob([bad]), { ...options, details: true });
      assert.ok((await released(data, expected)) <= segments * MIB);
      await assert.rejects(sender, expected);
    }
  }
});

test("the last segment waits for the second verdict", async () => {
  const status = await authority.signStatus({ revoked: [{ id: LEE, since: "2026-03-01" }] });
  const verdicts = [params, await params.withStatus(status)];
  const file = await signed(new Blob([new Uint8Array(1.5 * MIB)]));
  const data = await decrypt(key, file, { authorities: () => verdicts.shift() });
  assert.ok((await released(data, failure("revoked"))) <= MIB);
});

test("streams take bounded memory", async () => {
  const size = () => instances.reduce((sum, { memory }) => sum + memory.buffer.byteLength, 0);
  async function* zeros() {
    for (let count = 0, piece = new Uint8Array(MIB); count < 64; count++) yield piece;
  }
  await signed("a");
  const before = size();
  await (await decrypt(key, await signed(zeros()), { authorities })).pipeTo(new WritableStream());
  assert.ok(size() - before < 16 * MIB);
});
