// JavaScript and the command line read each other's work, under every scheme.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { mock, test } from "node:test";

import * as age from "age-encryption";
import * as byname from "byname";

import { kim, ROOT, seededBytes, textOf, workspace } from "./support/index.js";

const {
  Authority,
  decrypt,
  encrypt,
  IdentityKey,
  inspect,
  Keyring,
  open,
  PublicParams,
  seal,
  sign,
  verify,
} = byname;
const warn = mock.method(console, "warn", () => {});
const listed = JSON.parse(workspace().byname("schemes", "--json"));
const message = seededBytes("message", 70_000);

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

// The lists have different lengths, so schemes of different families meet.
for (let index = 0; index < Math.max(listed.encryption.length, listed.signature.length); index++) {
  const [encryption, signature] = [listed.encryption, listed.signature].map(
    (list) => list[index % list.length].name,
  );

  test(`${encryption} and ${signature} cross in both directions`, async () => {
    const cli = workspace();
    const { authority, params, key } = await kim({ encryption, signature, allowWeak: true });
    cli.write("message", message);
    cli.write("authority.key", authority.serialize());
    cli.write("authority.pub", params.serialize());
    cli.write("js.key", key.serialize());
    cli.write("js.age", await encrypt(params, "kim@example.org", message));
    cli.write("js.sealed", await seal(params, "kim@example.org", message, { aad: "port 7" }));
    cli.write("js.sig", await sign(key, message, { context: "invoices" }));
    cli.write("js.compact", await sign(key, message, { compact: true }));

    const [to, from] = ["--to", "--from"].map((flag) => [
      "-a",
      "authority.pub",
      flag,
      "kim@example.org",
    ]);
    assert.equal(
      textOf(cli.byname("extract", "-m", "authority.key", "kim@example.org")),
      key.serialize(),
    );
    assert.ok(cli.byname("decrypt", "-k", "js.key", "js.age").equals(message));
    assert.ok(cli.byname("open", "-k", "js.key", "--aad", "port 7", "js.sealed").equals(message));
    for (const flags of [["js.sig", "--context", "invoices"], ["js.compact"]]) {
      assert.deepEqual(
        JSON.parse(cli.byname("verify", ...from, "-s", ...flags, "message")),
        key.identity,
      );
    }

    assert.deepEqual(await decrypt(key, cli.byname("encrypt", ...to, "message")), message);
    for (const cipher of ["chacha20-poly1305", "cham-hmac-sha256"]) {
      const theirs = cli.byname("seal", ...to, "--cipher", cipher, "message");
      assert.deepEqual(await open(key, theirs), message);
      cli.write("cipher.sealed", await seal(params, "kim@example.org", message, { cipher }));
      assert.ok(cli.byname("open", "-k", "js.key", "cipher.sealed").equals(message));
      assert.ok(cli.byname("inspect", "cipher.sealed").includes(cipher));
    }
    for (const flags of [[], ["--compact"]]) {
      const made = cli.byname("sign", "-k", "js.key", ...flags, "message");
      assert.deepEqual(await verify(params, "kim@example.org", message, made), key.identity);
      await assert.rejects(verify(params, "kim@example.org", "other", made), {
        code: "bad-signature",
      });
    }
  });
}

test("each weak scheme was warned of, once", () => {
  const weak = [...listed.encryption, ...listed.signature].filter((scheme) => scheme.weak);
  assert.deepEqual(
    warn.mock.calls.map((call) => call.arguments[0]).sort(),
    weak.map(({ name }) => `byname: ${name} is too weak to protect real data`).sort(),
  );
});

const STORED = join(ROOT, "tests/compat/v1");
for (const set of readdirSync(STORED)) {
  test(`what the command line stored under ${set} opens`, async () => {
    const read = (name) => readFileSync(join(STORED, set, name));
    const [params, keys] = [
      await PublicParams.parse(read("authority.pub")),
      await Keyring.parse(read("both.key")),
    ];
    const issued = await (
      await Authority.parse(read("authority.key"))
    ).extract(textOf(read("rich-as-typed.json")));
    assert.equal(issued.serialize(), textOf(read("rich.key")));

    const plaintexts = [
      await decrypt(issued, read("named.age")),
      await decrypt(keys, read("hidden.age")),
      await decrypt(keys, await encrypt(null, textOf(read("recipient.txt")), read("message"))),
      await open(keys, read("armored.sealed"), { aad: "example" }),
      await open(keys, read("cham.sealed"), { aad: "example" }),
    ];
    if (!listed.encryption.find(({ name }) => name === params.encryption).post_quantum) {
      plaintexts.push(await decrypt(await Keyring.parse(read("x25519.key")), read("named.age")));
    }
    for (const plaintext of plaintexts) assert.ok(read("message").equals(plaintext));
    const options = { at: "2026-06-01", context: "example" };
    assert.deepEqual(
      await verify(params, null, read("message"), read("detached.sig"), options),
      issued.identity,
    );
    await verify(
      params,
      keys.identityKeys[0].identity,
      read("message"),
      read("compact.sig"),
      options,
    );
    if (!params.signature.startsWith("tso-")) return;
    for (const name of ["embedded.sig", "compact-embedded.sig"]) {
      const found = await byname.recover(
        params,
        keys.identityKeys[0].identity,
        read(name),
        options,
      );
      assert.ok(read("message").equals(found.message));
    }
  });
}

test("a stored lattice authority issues the command line's keys, for a thousand identities", async () => {
  const [cli, file] = [workspace(), join(STORED, "lattice-2048+vbnn-ristretto255/authority.key")];
  const names = Array.from({ length: 1000 }, (_, index) => `user${index}`);
  cli.write("names", names.join("\n"));
  cli.byname(
    "extract",
    "-m",
    file,
    "--batch",
    "names",
    "--epoch",
    "2026",
    "--use",
    "decrypt",
    "-o",
    "keys",
  );
  const authority = await Authority.parse(readFileSync(file));
  for (const id of names) {
    const key = await authority.extract({ id, epoch: "2026" }, { use: "decrypt" });
    assert.ok(key.serialize() === textOf(cli.read(`keys/${id}~2026.key`)), id);
  }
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
