// The limits of docs/limits.md that take gigabytes of memory to reach.

import assert from "node:assert/strict";
import { test } from "node:test";

import { getInstance, SecurityLevel } from "byname/cryptid";

import { failure } from "./support/index.js";
import { capThisProcess, HUGE, MIB } from "./support/limits.js";

test("a message of byname/cryptid has 256 MiB", async (t) => {
  // Its API holds a message several times over, as bytes and as text.
  capThisProcess(t, 3072);
  const cryptid = await getInstance();
  const { publicParameters, masterSecret } = cryptid.setup(SecurityLevel.LOWEST);
  const { privateKey } = cryptid.extract(publicParameters, masterSecret, "kim");
  const encrypted = (length) => cryptid.encrypt(publicParameters, "kim", HUGE.subarray(0, length));
  for (const length of [256 * MIB + 1, HUGE.length]) {
    failure("too-large", /256 MiB/)(encrypted(length).error);
  }
  const { bytes } = cryptid.decrypt(publicParameters, privateKey, encrypted(256 * MIB).ciphertext);
  assert.equal(Buffer.compare(bytes, HUGE.subarray(0, 256 * MIB)), 0);
});
