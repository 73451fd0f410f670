// What happens inside the modules, seen through their memories.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import {
  Authority,
  decrypt,
  encrypt,
  IdentityKey,
  inspect,
  Keyring,
  open,
  PublicParams,
  schemes,
  seal,
  sign,
} from "byname";
import { getInstance } from "byname/cryptid";

import {
  failure,
  kim,
  readAll,
  seededBytes,
  textOf,
  watchInstances,
} from "../../tests/system/support/index.js";

const instances = watchInstances();
const TYPE1 = { encryption: "bf-ss1024", signature: "hess-ss1024" };
const sizes = () => instances.map(({ memory }) => memory.buffer.byteLength);
const holds = (bytes) =>
  instances.some(({ memory }) => Buffer.from(memory.buffer).includes(Buffer.from(bytes)));

setFlagsFromString("--expose-gc");
async function collectGarbage() {
  for (let round = 0; round < 3; round++) await setTimeout(20, runInNewContext("gc")());
}

/** The two master secrets, which are the last fields of authority.key. */
function masterSecrets(authority) {
  let rest = Buffer.from(authority.serialize().replace(/-----.*/g, ""), "base64").subarray(2);
  const field = () => {
    const whole = rest.subarray(4, 4 + rest.readUInt32BE());
    rest = rest.subarray(4 + whole.length);
    return whole;
  };
  return [field(), field(), field()].slice(1).map((secret) => secret.subarray(-64));
}

/** The end of a key's binary form, which is its signing key, and the part before it. */
function keySecrets(key) {
  const symbols = [...key.serialize().match(/^AGE-PLUGIN-BYNAME-1(.*).{6}$/m)[1]];
  const bits = symbols.map((symbol) =>
    "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L".indexOf(symbol).toString(2).padStart(5, "0"),
  );
  const bytes = Buffer.from(
    bits
      .join("")
      .match(/.{8}/g)
      .map((byte) => parseInt(byte, 2)),
  );
  const decryptionKey = bytes.subarray(bytes.indexOf('example.org"}') + 17);
  return [decryptionKey.subarray(0, 32), bytes.subarray(-25, -1)];
}

test("a module is loaded when it is first needed", async () => {
  await schemes();
  assert.equal(instances.length, 0);
  await kim();
  assert.equal(instances.length, 1);
  await Promise.all([kim(TYPE1), kim(TYPE1)]);
  assert.equal(instances.length, 2);
  await kim({ encryption: "lattice-1024" });
  assert.equal(instances.length, 3);
});

test("keys of different modules work in one call", async () => {
  const all = [await kim(), await kim({ encryption: "lattice-1024" }), await kim(TYPE1)];
  const keys = await Keyring.parse(all.map(({ key }) => key.serialize()).join(""));
  for (const { params, key } of all) {
    const file = await encrypt(params, key.identity, "hello", { armor: true });
    assert.equal(textOf(await decrypt(keys, file)), "hello");
    assert.equal(textOf(await readAll(await decrypt(() => key, new Blob([file])))), "hello");
    assert.equal(textOf(await open(keys, await seal(params, key.identity, "hello"))), "hello");
  }
});

const SIGNING = ["vbnn-p384", "tso-bls12381", "shamir-2048"].map((signature) => ({ signature }));
for (const options of [{}, TYPE1, { encryption: "hybrid" }, ...SIGNING]) {
  test(`no secret stays in a module: ${JSON.stringify(options)}`, async () => {
    const { authority, params, key } = await kim(options);
    const [again, plaintext] = [
      await IdentityKey.parse(key.serialize()),
      seededBytes("plaintext", 100_000),
    ];
    await decrypt(again, await encrypt(params, key.identity, plaintext));
    await open(key, await seal(params, key.identity, plaintext));
    await sign(key, plaintext);
    await (await decrypt(key, new Blob([await encrypt(params, key.identity, plaintext)]))).cancel();
    for (const start of [0, 70_000, 99_984])
      assert.ok(!holds(plaintext.subarray(start, start + 16)));

    const secrets = [...masterSecrets(authority), ...keySecrets(key)];
    assert.ok(secrets.every(holds), "the search finds what is loaded");
    const texts = [authority, key].map((holder) =>
      holder
        .serialize()
        .replace(/\n-----END.*/, "")
        .slice(-40, -10),
    );
    for (const holder of [authority, key, again]) holder.dispose();
    for (const secret of [...secrets, ...texts])
      assert.ok(!holds(secret) && !holds(Buffer.from(secret).reverse()));
    for (const { memory, __stack_high: top } of instances) {
      assert.ok(new Uint8Array(memory.buffer, 0, top.value).every((byte) => byte === 0));
    }
  });
}

test("what is dropped without being disposed of is wiped too", async () => {
  const plaintext = seededBytes("abandoned", 200_000);
  const heldBack = plaintext.subarray(131_000, 131_032);
  const secrets = await (async () => {
    const { authority, params, key } = await kim();
    await sign(key, "");
    await (await encrypt(params, "kim", new Blob([plaintext]))).getReader().read();
    const loaded = [...masterSecrets(authority), ...keySecrets(key), heldBack];
    assert.ok(loaded.every(holds));
    return loaded;
  })();
  await collectGarbage();
  assert.ok(!secrets.some(holds));
});

test("a thousand round trips of 1 MiB leave memory flat", async () => {
  const [{ params, key }, data] = [await kim(), seededBytes("data", 2 ** 20)];
  const usage = async (rounds) => {
    for (let round = 0; round < rounds; round++) {
      const file = await encrypt(params, key.identity, round % 2 ? data : new Blob([data]));
      const plaintext = await decrypt(key, file);
      assert.equal(Buffer.compare(round % 2 ? plaintext : await readAll(plaintext), data), 0);
    }
    await collectGarbage();
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    return { modules: sizes(), javascript: heapUsed + arrayBuffers };
  };
  const [before, after] = [await usage(10), await usage(1000)];
  assert.deepEqual(after.modules, before.modules);
  assert.ok(
    after.javascript - before.javascript < 4 * 2 ** 20,
    `${after.javascript - before.javascript}`,
  );
});

test("so do failures, and objects that are never disposed of", async () => {
  const kept = [];
  const usage = async (rounds) => {
    for (let round = 0; round < rounds; round++) {
      const { params, key } = await kim(round % 4 ? {} : TYPE1);
      const file = await encrypt(params, key.identity, "hello");
      kept.push(key, await PublicParams.parse(params.serialize()), await inspect(file));
      await assert.rejects(decrypt(key, file.subarray(0, -1)), failure("decryption-failed"));
      await assert.rejects(decrypt([], file), failure("no-matching-key"));
    }
    return sizes().reduce((sum, size) => sum + size);
  };
  // Were they kept, the stream buffers alone would take 7 MiB.
  const [before, after] = [await usage(60), await usage(120)];
  assert.ok(after - before < 2 ** 19, `${after - before}`);
});

test("scrypt's memory is not kept", async () => {
  const [{ key }, count] = [await kim(), instances.length];
  await key.protect("correct horse");
  const [apart] = instances.splice(count);
  assert.ok(
    apart.memory.buffer.byteLength > 2 ** 28 &&
      !Buffer.from(apart.memory.buffer).includes("correct horse"),
  );
  assert.ok(Math.max(...sizes()) < 2 ** 25);
});

test("after a trap in any module, the same objects work in a new instance", async (t) => {
  for (const options of [{}, { encryption: "lattice-1024" }, TYPE1]) {
    const { authority, params, key } = await kim(options);
    const stream = await encrypt(params, key.identity, new Blob(["cut off"]));
    const [old, trapped] = [[...instances], []];
    for (const exports of old) {
      t.mock.method(exports, "operation.seal", () => {
        trapped.push(exports);
        exports.prepare(2 ** 31);
      });
    }
    await assert.rejects(seal(params, key.identity, ""), failure("internal"));
    t.mock.restoreAll();
    assert.equal(trapped.length, 1);
    assert.ok(new Uint8Array(trapped[0].memory.buffer).every((byte) => byte === 0));
    await assert.rejects(readAll(stream), failure("internal"));

    assert.equal((await open(key, await seal(params, key.identity, "again"))).length, 5);
    assert.equal((await authority.extract(key.identity)).serialize(), key.serialize());
    assert.equal(instances.length, old.length + 1);
  }
});

test("a failing random source is an error, in every module", async (t) => {
  const { params, key } = await kim(TYPE1);
  t.mock.method(crypto, "getRandomValues", () => {
    throw new Error("no entropy");
  });
  for (const call of [
    Authority.generate,
    () => encrypt(params, "kim", ""),
    () => seal(params, "kim", ""),
    () => sign(key, ""),
  ]) {
    await assert.rejects(call(), failure("random"));
  }
});

test("byname/cryptid keeps neither messages nor, once disposed of, keys", async () => {
  const cryptid = await getInstance();
  const { publicParameters, masterSecret } = cryptid.setup(0);
  const { privateKey } = cryptid.extract(publicParameters, masterSecret, "kim");
  const message = seededBytes("message", 2 ** 20);
  const { ciphertext } = cryptid.encrypt(publicParameters, "kim", message);
  const usage = (rounds) => {
    for (let round = 0; round < rounds; round++)
      assert.ok(cryptid.decrypt(publicParameters, privateKey, ciphertext).success);
    return sizes();
  };
  assert.deepEqual(usage(3), usage(20));

  const bytesOf = (decimal) =>
    Buffer.from(BigInt(decimal).toString(16).padStart(200, "0"), "hex").subarray(-16);
  assert.ok(holds(bytesOf(privateKey.x)));
  cryptid.dispose();
  for (const secret of [
    message.subarray(0, 16),
    masterSecret,
    privateKey.x,
    bytesOf(masterSecret),
    bytesOf(privateKey.x),
  ]) {
    assert.ok(!holds(secret) && !holds(Buffer.from(secret).reverse()));
  }
});

test("the memory of a crowd of streams is wiped and left with the last of them", async () => {
  const { params, key } = await kim();
  const [data, before] = [new Blob([seededBytes("crowd", 100_000)]), instances.length];
  const streams = await Promise.all(
    Array.from({ length: 150 }, () => encrypt(params, key.identity, data)),
  );
  const files = await Promise.all(streams.map(readAll));
  assert.deepEqual(await decrypt(key, files[0]), new Uint8Array(await data.arrayBuffer()));
  assert.equal(instances.length, before + 1);
  assert.ok(sizes().at(-1) < 4 * 2 ** 20);
});
