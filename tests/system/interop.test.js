// JavaScript and the command line read each other's work. interop.slow.test.js has the slow cases.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { mock, test } from "node:test";

import * as age from "age-encryption";
import * as byname from "byname";

import { kim, textOf, workspace } from "./support/index.js";
import { isSlow, listed, message, STORED, testSchemes } from "./support/interop.js";

const { decrypt, encrypt, IdentityKey, inspect, Keyring } = byname;
const warn = mock.method(console, "warn", () => {});

function camelCased(json) {
  const camel = (_, letter) => letter.toUpperCase();
  return JSON.parse(JSON.stringify(json).replace(/_(\w)(?=\w*":)/g, camel));
}

test("the package has every scheme that the command line has", async () => {
  const byName = (list) => Object.fromEntries(list.map((scheme) => [scheme.name, scheme]));
  const [ours, theirs] = [await byname.schemes(), camelCased(listed)];
  assert.deepEqual(byName(ours.encryption), byName(theirs.encryption));
  assert.deepEqual(byName(ours.signature), byName(theirs.signature));
});

testSchemes((schemes) => !isSlow(schemes));

test("each weak scheme was warned of, once", () => {
  const weak = [...listed.encryption, ...listed.signature].filter((scheme) => scheme.weak);
  assert.deepEqual(
    warn.mock.calls.map((call) => call.arguments[0]).sort(),
    weak.map(({ name }) => `byname: ${name} is too weak to protect real data`).sort(),
  );
});

test("inspect says what the command line says", async () => {
  const [cli, folder] = [workspace(), join(STORED, "bf-bls12381+vbnn-ristretto255")];
  const described = readdirSync(folder).filter(
    (name) => !/^(message|passphrase|compact\.sig|device\.bundle|.*json)$/.test(name),
  );
  assert.equal(described.length, 16);
  for (const name of described) {
    const expected = camelCased(JSON.parse(cli.byname("inspect", "--json", join(folder, name))));
    // The identity tells the time lock, and the package adds the file's one authority.
    for (const each of expected.recipients ?? expected.keys ?? []) delete each.unlocksAt;
    const authority = expected.recipients?.[0].authority;
    assert.deepEqual(await inspect(readFileSync(join(folder, name))), {
      ...expected,
      ...(authority && { authority }),
    });
  }
});

test("passphrases cross in both directions", async () => {
  const [cli, { authority, key }] = [workspace(), await kim()];
  cli.write("passphrase", "señor battery\n");
  cli.write("authority.key", await authority.protect("señor battery"));
  const flags = ["--passphrase-file", "passphrase", "--new-passphrase-file", "passphrase"];
  const file = cli.byname("extract", "-m", "authority.key", ...flags, "kim@example.org");

  assert.equal(
    (await IdentityKey.parse(file, { passphrase: "señor battery" })).serialize(),
    key.serialize(),
  );
  assert.equal((await inspect(file, { passphrase: "señor battery" })).type, "key-file");
  await assert.rejects(IdentityKey.parse(file), { code: "passphrase-required" });
  await assert.rejects(IdentityKey.parse(file, { passphrase: "senor" }), {
    code: "wrong-passphrase",
  });
  await IdentityKey.parse(key.serialize(), { passphrase: "not needed" });
});

test("recipient strings are those of the command line", async () => {
  const [cli, { params }] = [workspace(), await kim({ period: "day" })];
  cli.write("authority.pub", params.serialize());
  const expected = cli.byname("recipient", "-a", "authority.pub", "--hidden", "kim");
  assert.equal(`${await params.recipient("kim", { hidden: true })}\n`, textOf(expected));
});

test("files for X25519 keys cross with age-encryption, at each length around the cipher's blocks", async () => {
  const secret = await age.generateX25519Identity();
  const [recipient, keyring] = [await age.identityToRecipient(secret), await Keyring.parse(secret)];
  const [encrypter, decrypter] = [new age.Encrypter(), new age.Decrypter()];
  encrypter.addRecipient(recipient);
  decrypter.addIdentity(secret);
  for (const length of [
    0, 1, 15, 16, 17, 63, 64, 65, 127, 128, 255, 256, 257, 700, 65_536, 70_000,
  ]) {
    const plaintext = message.slice(0, length);
    assert.deepEqual(await decrypter.decrypt(await encrypt(null, recipient, plaintext)), plaintext);
    assert.deepEqual(await decrypt(keyring, await encrypter.encrypt(plaintext)), plaintext);
  }
});
