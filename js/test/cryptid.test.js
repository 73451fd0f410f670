import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import Original from "@cryptid/cryptid-js";
import { getInstance, SecurityLevel } from "byname/cryptid";

import { failure, ROOT, seededBytes, utf8 } from "../../tests/system/support/index.js";

const json = (path) => JSON.parse(readFileSync(join(ROOT, path)));
const [ours, theirs] = [await getInstance(), await Original.getInstance()];
const { publicParameters: pp, masterSecret } = ours.setup(SecurityLevel.LOWEST);
const { privateKey } = ours.extract(pp, masterSecret, "kim");
const { ciphertext } = ours.encrypt(pp, "kim", "hello");

function assertFails(result, code, cause) {
  assert.equal(result.success, false);
  failure(code, cause)(result.error);
}

test("it has CryptID's exports, methods and shapes", () => {
  const shape = (value) =>
    JSON.stringify(value, (_, item) => (typeof item === "string" ? "" : item));
  const stranger = ours.extract(pp, masterSecret, "eve").privateKey;
  assert.deepEqual(SecurityLevel, Original.SecurityLevel);
  assert.deepEqual(Object.keys(ours).sort(), [...Object.keys(theirs), "sign", "verify"].sort());
  for (const [method, ...args] of [
    ["setup", 0],
    ["extract", pp, masterSecret, "kim"],
    ["encrypt", pp, "kim", "hello"],
    ["decrypt", pp, privateKey, ciphertext],
    ["decrypt", pp, stranger, ciphertext],
  ]) {
    assert.equal(shape(ours[method](...args)), shape(theirs[method](...args)));
  }
});

for (const [name, maker, level] of [
  ["CryptID", theirs, 0],
  ["CryptID", theirs, 1],
  ["Byname", ours, 0],
  ["Byname", ours, 1],
  ["Byname", ours, 2],
]) {
  test(`keys and messages cross both ways, on a curve of ${name}'s at level ${level}`, () => {
    const { publicParameters, masterSecret } = maker.setup(level);
    const [identity, message] = [{ email: "kim@example.org", level }, "Grüße, 世界 😀"];
    const key = theirs.extract(publicParameters, masterSecret, identity);
    assert.deepEqual(ours.extract(publicParameters, masterSecret, identity), key);
    // One message in about eight meets the blanks in CryptID's encoding.
    for (let round = 0; round < (level === 0 ? 24 : 1); round++) {
      for (const [sender, reader] of [
        [ours, theirs],
        [theirs, ours],
      ]) {
        const { ciphertext } = sender.encrypt(publicParameters, identity, message);
        assert.deepEqual(reader.decrypt(publicParameters, key.privateKey, ciphertext), {
          plaintext: message,
          success: true,
        });
      }
    }
  });
}

test("what CryptID stored opens", () => {
  const { stored } = json("js/test/vectors/cryptid.json");
  assert.equal(stored.length, 8);
  for (const {
    publicParameters,
    masterSecret,
    identity,
    privateKey,
    message,
    ciphertext,
  } of stored) {
    assert.deepEqual(ours.extract(publicParameters, masterSecret, identity).privateKey, privateKey);
    assert.equal(ours.decrypt(publicParameters, privateKey, ciphertext).plaintext, message);
  }
});

test("so does what it stored after a setup with a level that is no number", () => {
  for (const level of ["HIGH", undefined, "0"]) {
    const { publicParameters, masterSecret } = JSON.parse(JSON.stringify(theirs.setup(level)));
    const { privateKey } = ours.extract(publicParameters, `${masterSecret}\r\n`, "kim");
    const { ciphertext } = theirs.encrypt(publicParameters, "kim", "???>>>???>>>");
    ciphertext.cipherW = Buffer.from(ciphertext.cipherW, "base64").toString("base64url");
    assert.equal(ours.decrypt(publicParameters, privateKey, ciphertext).plaintext, "???>>>???>>>");
  }
});

test("identities are CryptID's, quirks and all", () => {
  const person = new (class {
    name = "Kim";
  })();
  const nested = {
    b: [{ z: 1, a: undefined }, undefined, NaN],
    10: 0,
    9: null,
    a: "e\u0301\ud800",
    "": () => 1,
  };
  for (const identity of [
    "Kim",
    "",
    7,
    null,
    true,
    [],
    {},
    nested,
    person,
    JSON.parse('{"__proto__":1}'),
    { x: Uint8Array.of(1) },
  ]) {
    assert.deepEqual(
      ours.extract(pp, masterSecret, identity),
      theirs.extract(pp, masterSecret, identity),
    );
  }
  assert.deepEqual(ours.extract(pp, masterSecret, utf8('"kim"')).privateKey, privateKey);

  const buffer = Buffer.from("kim");
  assert.deepEqual(
    ours.extract(pp, masterSecret, { ...buffer }),
    theirs.extract(pp, masterSecret, buffer),
  );

  for (const value of [new Date(), new Map([[1, 2]]), /a/]) {
    assert.throws(() => ours.encrypt(pp, { value }, "a"), failure("invalid-identity", /\{\}/));
    assert.deepEqual(
      ours.extract(pp, masterSecret, { value: {} }),
      theirs.extract(pp, masterSecret, { value }),
    );
  }
});

const decimal = (hex) => BigInt(`0x${hex}`).toString();
const point = ([x, y]) => ({ x: decimal(x), y: decimal(y) });
const bytes = (hex) => Buffer.from(hex, "hex");
const parametersOf = ({ p, q, P, P_pub, level }) => ({
  fieldOrder: decimal(p),
  subgroupOrder: decimal(q),
  pointP: point(P),
  pointPpublic: point(P_pub),
  securityLevel: level,
});

test("the dialect rfc5091 gives the RFC's values", async (t) => {
  const [rfc, vector] = [
    await getInstance({ dialect: "rfc5091" }),
    json("crates/schemes/tests/vectors/rfc5091.json"),
  ];
  const [parameters, identity] = [parametersOf(vector), bytes(vector.id)];
  t.mock.method(crypto, "getRandomValues", (rho) => rho.set(bytes(vector.rho)));
  const { ciphertext } = rfc.encrypt(parameters, identity, bytes(vector.m));
  const [cipherV, cipherW] = [vector.V, vector.W].map((hex) => bytes(hex).toString("base64"));
  assert.deepEqual(ciphertext, { cipherU: point(vector.U), cipherV, cipherW });
  assert.deepEqual(
    rfc.extract(parameters, decimal(vector.s), identity).privateKey,
    point(vector.S_id),
  );
  assert.equal(rfc.decrypt(parameters, point(vector.S_id), ciphertext).plaintext, "Hi there!");
  assertFails(
    ours.decrypt(parameters, point(vector.S_id), ciphertext),
    "decryption-failed",
    /dialect/,
  );
});

test("signatures are those of CryptID's C library", () => {
  const signed = json("crates/schemes/tests/vectors/cryptid.json").filter(({ u }) => u);
  assert.equal(signed.length, 5);
  for (const vector of signed) {
    const signature = { u: point(vector.u), v: decimal(vector.v) };
    assert.deepEqual(
      ours.verify(parametersOf(vector), bytes(vector.id), bytes(vector.m), signature),
      { success: true },
    );
  }
  const { signature } = ours.sign(pp, privateKey, "kim", "report");
  assert.deepEqual(ours.verify(pp, "kim", utf8("report"), signature), { success: true });
  assertFails(ours.verify(pp, "eve", "report", signature), "bad-signature");
  assertFails(ours.verify(pp, "kim", "other", signature), "bad-signature");
});

test("any message comes back whole", () => {
  const roundTrip = (message) =>
    ours.decrypt(pp, privateKey, ours.encrypt(pp, "kim", message).ciphertext);
  for (const text of [
    "",
    "before\0after",
    "\ufeffa byte order mark first",
    "x".repeat(3 * 2 ** 20),
  ]) {
    assert.ok(roundTrip(text).plaintext === text);
  }
  assert.deepEqual(roundTrip(seededBytes("binary", 100)).bytes, seededBytes("binary", 100));
  assert.throws(() => roundTrip("half \ud83d"), failure("invalid-argument", /surrogate/));
});

test("bad values fail with their cause", () => {
  const plus = (number, step) => `${BigInt(number) + BigInt(step)}`;
  for (const change of [
    { cipherW: "" },
    { cipherV: "" },
    { cipherV: "AAAA" },
    { cipherW: "*" },
    { cipherW: "AAAA" },
    { cipherU: { x: "0", y: "0" } },
    { cipherU: pp.pointP },
  ]) {
    assertFails(ours.decrypt(pp, privateKey, { ...ciphertext, ...change }), "decryption-failed");
  }
  for (const junk of [
    "junk",
    "",
    "0",
    "-5",
    "1e3",
    `${masterSecret}:`,
    "9".repeat(5000),
    plus(masterSecret, 1),
    plus(masterSecret, pp.subgroupOrder),
  ]) {
    assertFails(ours.extract(pp, junk, "kim"), "invalid-key", /masterSecret/);
  }
  assertFails(
    ours.decrypt(pp, { ...privateKey, x: plus(privateKey.x, 1) }, ciphertext),
    "invalid-key",
    /privateKey.*curve/,
  );
  for (const change of [
    { securityLevel: 5 },
    { securityLevel: -1 },
    { fieldOrder: "0" },
    { subgroupOrder: "0" },
    { fieldOrder: plus(pp.fieldOrder, 12) },
    { pointP: { x: "0", y: "1" } },
  ]) {
    assertFails(ours.encrypt({ ...pp, ...change }, "kim", "a"), "invalid-key", /publicParameters/);
  }
  assert.equal(ours.decrypt(pp, privateKey, ciphertext).plaintext, "hello");
});

test("a wrong type throws, and so does an instance that was disposed of", async () => {
  for (const level of ["HIGH", undefined, null, 5, 0.5, [0]])
    assert.throws(() => ours.setup(level), failure("invalid-argument"));
  for (const call of [
    () => ours.encrypt(null, "kim", "a"),
    () => ours.encrypt(pp, undefined, "a"),
    () => ours.encrypt(pp, "kim", 5),
    () => ours.extract(pp, 5, "kim"),
    () => ours.decrypt(pp, {}, ciphertext),
    () => ours.decrypt(pp, privateKey, { ...ciphertext, cipherW: null }),
    () => ours.verify(pp, "kim", "a", "signature"),
  ]) {
    assert.throws(call, failure("invalid-argument"));
  }
  const other = await Promise.resolve({ unrelated: 1 }).then(getInstance);
  other.dispose();
  assert.throws(() => other.encrypt(pp, "kim", "a"), failure("disposed"));
  assert.equal(ours.decrypt(pp, privateKey, ciphertext).plaintext, "hello");
});

test("a failing random source is a failure", (t) => {
  t.mock.method(crypto, "getRandomValues", () => {
    throw new Error("no entropy");
  });
  for (const result of [
    ours.setup(0),
    ours.encrypt(pp, "kim", "a"),
    ours.sign(pp, privateKey, "kim", "a"),
  ])
    assertFails(result, "random");
});

test("it installs no handler in the process", () => {
  const count = (name) => {
    const program = `require("${name}").getInstance().then(() => console.log(process.listenerCount("unhandledRejection") + process.listenerCount("uncaughtException")))`;
    return Number(
      execFileSync(process.execPath, ["--input-type=commonjs", "-e", program], {
        cwd: join(ROOT, "js"),
      }),
    );
  };
  assert.deepEqual([count("byname/cryptid"), count("@cryptid/cryptid-js")], [0, 2]);
});
