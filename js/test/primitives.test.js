import assert from "node:assert/strict";
import { createECDH, createHash, createHmac } from "node:crypto";
import { Readable } from "node:stream";
import { test } from "node:test";

import { cham, ecdhP256, hmacSha256, sha256 } from "byname/primitives";

import { failure, seededBytes, watchInstances } from "../../tests/system/support/index.js";

const instances = watchInstances();
const hex = (bytes) => Buffer.from(bytes).toString("hex");
const unhex = (text) => Buffer.from(text, "hex");
const words = (text) => Buffer.concat(text.split(" ").map((word) => unhex(word).reverse()));

// From Roh and others, "Revised Version of Block Cipher CHAM".
const KEY = "03020100 07060504 0b0a0908 0f0e0d0c f3f2f1f0 f7f6f5f4 fbfaf9f8 fffefdfc";
const BLOCK = "33221100 77665544 bbaa9988 ffeeddcc";
const VECTORS = [
  ["cham-64/128", 16, "6579 1204 123f e5a9"],
  ["cham-128/128", 16, "d05419ee 9f118f4c 99e36469 1c885ec1"],
  ["cham-128/256", 32, "027377dc 120b5651 8f839b95 5e5ec075"],
];

// The first test, so that its first round finds the module still loading.
test("a caller may change its buffers as soon as a call returns", async () => {
  const publicKey = createECDH("prime256v1").generateKeys();
  const calls = (key, iv, long) => [
    cham.ctr("cham-128/256", key, iv, long),
    cham.createCtr("cham-128/256", key, iv).then((keystream) => keystream.update("data")),
    cham.encryptBlock("cham-128/256", key, iv),
    hmacSha256(key, iv),
    hmacSha256(key, long),
    hmacSha256(key, new Blob(["data"])),
    hmacSha256.create(key).then((hasher) => hasher.digest()),
    ecdhP256.publicKey(key),
    ecdhP256.sharedSecret(key, publicKey),
  ];
  const buffers = () => [Buffer.alloc(32, 1), Buffer.alloc(16, 2), Buffer.alloc(600_000, 3)];
  const hastily = () => {
    const own = buffers();
    const results = Promise.all(calls(...own));
    for (const buffer of own) buffer.fill(0);
    return results;
  };
  const [cold, warm] = [await hastily(), await hastily()];
  const expected = await Promise.all(calls(...buffers()));
  assert.deepEqual([cold, warm], [expected, expected]);
});

for (const [variant, keyLength, answer] of VECTORS) {
  const [key, expected] = [words(KEY).subarray(0, keyLength), words(answer)];
  const block = words(BLOCK).subarray(0, expected.length);
  const counterBlock = (counter) => {
    const iv = Buffer.from(block);
    iv.writeUInt32BE(counter, iv.length - 4);
    return iv;
  };

  test(`${variant} gives its designers' vector`, async () => {
    assert.equal(hex(await cham.encryptBlock(variant, key, block)), hex(expected));
    assert.equal(hex(await cham.decryptBlock(variant, key, expected)), hex(block));
  });

  test(`${variant} in counter mode is its blocks, at every length and in any pieces`, async () => {
    const blocks = Array.from({ length: 80 }, (_, index) =>
      cham.encryptBlock(variant, key, counterBlock(0xffe0 + index)),
    );
    const [keystream, iv] = [Buffer.concat(await Promise.all(blocks)), counterBlock(0xffe0)];
    for (let length = 0; length <= keystream.length; length++) {
      const data = seededBytes(length, length);
      const sum = data.map((byte, place) => byte ^ keystream[place]);
      assert.deepEqual(await cham.ctr(variant, key, iv, data), sum);
    }

    const [data, stream] = [seededBytes("long", 1_200_000), await cham.createCtr(variant, key, iv)];
    const cuts = [0, 1, 1, 21, 200_003, data.length];
    const pieces = cuts.slice(1).map((end, index) => stream.update(data.slice(cuts[index], end)));
    assert.ok(Buffer.concat(pieces).equals(await cham.ctr(variant, key, iv, data)));
  });

  test(`${variant} refuses to wrap, and wrong lengths`, async () => {
    const last = await cham.createCtr(variant, key, counterBlock(2 ** 32 - 1));
    assert.equal(last.update(block).length, block.length);
    assert.throws(() => last.update("x"), failure("too-large", /would wrap/));
    assert.throws(() => last.update("x"), failure("disposed"));
    await assert.rejects(
      cham.ctr(variant, key.subarray(1), block, ""),
      failure("invalid-key", new RegExp(`has ${keyLength} bytes, not ${keyLength - 1}`)),
    );
    await assert.rejects(cham.ctr(variant, key, "", ""), failure("malformed", /counter block/));
    await assert.rejects(cham.encryptBlock(variant, key, "x"), failure("malformed", /not 1$/));
  });
}

test("CHAM-64 stops at its limit", async () => {
  const encrypt = (length) =>
    cham.ctr("cham-64/128", new Uint8Array(16), new Uint8Array(8), new Uint8Array(length));
  assert.equal((await encrypt(2 ** 23)).length, 2 ** 23);
  await assert.rejects(encrypt(2 ** 23 + 1), failure("too-large", /at most 8 MiB/));
  await assert.rejects(cham.ctr("aes", "", "", ""), failure("invalid-argument", /cham-64\/128/));
});

test("hashes and tags are Node's, whole and in pieces", async () => {
  for (const length of [...Array(200).keys(), 2 ** 19, 2 ** 19 + 1, 1_500_000]) {
    const [key, data] = [seededBytes("key", length % 150), seededBytes("data", length)];
    const pieces = [data.subarray(0, length / 3), data.subarray(length / 3)];
    const keyed = Object.assign((input) => hmacSha256(key, input), {
      create: () => hmacSha256.create(key),
    });
    for (const [ours, theirs] of [
      [sha256, createHash("sha256")],
      [keyed, createHmac("sha256", key)],
    ]) {
      const expected = theirs.update(data).digest("hex");
      for (const input of [data, Buffer.from(data), new Blob(pieces), Readable.from(pieces)])
        assert.equal(hex(await ours(input)), expected);
      const hasher = await ours.create();
      assert.equal(hex(hasher.update(pieces[0]).update(pieces[1]).digest()), expected);
      assert.throws(() => hasher.digest(), failure("disposed"));
    }
  }
  assert.equal(hex(await sha256("é")), createHash("sha256").update("é").digest("hex"));
  await assert.rejects(sha256(7), failure("invalid-argument"));
  await assert.rejects(sha256(Readable.from(["text"])), failure("invalid-argument"));
});

test("only the whole of the right tag verifies", async () => {
  for (const data of ["short", new Uint8Array(600_000)]) {
    const tag = await hmacSha256("key", data);
    await hmacSha256.verify("key", data, tag);
    for (const wrong of [tag.with(31, tag[31] ^ 1), tag.subarray(0, 16), ""])
      await assert.rejects(hmacSha256.verify("key", data, wrong), failure("bad-signature"));
    await assert.rejects(hmacSha256.verify("key", data), failure("invalid-argument"));
  }
});

const CURVE = { name: "ECDH", namedCurve: "P-256" };
for (const method of ["fixed-time", "vartime-atomic"]) {
  test(`ECDH by the ${method} method agrees with WebCrypto`, async () => {
    const { subtle } = crypto;
    for (let round = 0; round < 20; round++) {
      const ours = await ecdhP256.generateKeyPair();
      const theirs = await subtle.generateKey(CURVE, true, ["deriveBits"]);
      const peer = await subtle.importKey("raw", ours.publicKey, CURVE, false, []);
      const raw = await subtle.exportKey("raw", theirs.publicKey);
      assert.equal(
        hex(await ecdhP256.sharedSecret(ours.secretKey, raw, { method })),
        hex(await subtle.deriveBits({ name: "ECDH", public: peer }, theirs.privateKey, 256)),
      );
      const { d } = await subtle.exportKey("jwk", theirs.privateKey);
      assert.equal(hex(await ecdhP256.publicKey(Buffer.from(d, "base64url"))), hex(raw));
    }
  });

  test(`it takes a compressed point, and no invalid key: ${method}`, async () => {
    const [{ secretKey, publicKey }, peer] = [
      await ecdhP256.generateKeyPair(),
      createECDH("prime256v1"),
    ];
    const agree = (secret, point) => ecdhP256.sharedSecret(secret, point, { method });
    const compressed = peer.generateKeys(undefined, "compressed");
    assert.equal(hex(await agree(secretKey, compressed)), hex(peer.computeSecret(publicKey)));
    for (const point of [publicKey.with(64, publicKey[64] ^ 1), new Uint8Array(65), "\0"])
      await assert.rejects(agree(secretKey, point), failure("invalid-key", /public key/));
    for (const secret of [new Uint8Array(32), new Uint8Array(32).fill(255), secretKey.subarray(1)])
      await assert.rejects(agree(secret, publicKey), failure("invalid-key", /secret key/));
  });
}

test("they have one module, in which no secret stays", async () => {
  const [key, data] = [seededBytes("secret key", 32), seededBytes("secret data", 40)];
  const holds = (bytes) => Buffer.from(instances[0].memory.buffer).includes(Buffer.from(bytes));
  const hasher = (await hmacSha256.create(key)).update(data);
  assert.ok(holds(data), "the search finds what is held");
  hasher.dispose();
  await cham.ctr("cham-128/256", key, new Uint8Array(16), data);
  const shared = await ecdhP256.sharedSecret(key, await ecdhP256.publicKey(key));
  for (const secret of [key, data, shared])
    assert.ok(!holds(secret) && !holds(secret.toReversed()));
  assert.equal(instances.length, 1);
});
