// JavaScript and the command line read each other's work, scheme by scheme.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import {
  Authority,
  decrypt,
  encrypt,
  Keyring,
  open,
  PublicParams,
  recover,
  seal,
  sign,
  verify,
} from "byname";

import { kim, ROOT, seededBytes, textOf, workspace } from "./index.js";

export const STORED = join(ROOT, "tests/compat/v1");
export const listed = JSON.parse(workspace().byname("schemes", "--json"));
export const message = seededBytes("message", 70_000);

/** The two longest curves take more time than all other schemes together. */
export const isSlow = (schemes) => /ss3840|ss7680/.test(schemes);

/** Adds the tests of each pair of schemes that `isWanted` accepts, given as "ENCRYPTION+SIGNATURE". */
export function testSchemes(isWanted) {
  // The lists have different lengths, so schemes of different families meet.
  const lists = [listed.encryption, listed.signature];
  const pairs = Array.from({ length: Math.max(...lists.map((list) => list.length)) }, (_, index) =>
    lists.map((list) => list[index % list.length].name),
  ).filter((pair) => isWanted(pair.join("+")));
  const sets = readdirSync(STORED).filter(isWanted);
  assert.ok(pairs.length > 0 && sets.length > 0);

  for (const [encryption, signature] of pairs) {
    test(`${encryption} and ${signature} cross in both directions`, () =>
      checkBothDirections(encryption, signature));
  }
  for (const set of sets) {
    test(`what the command line stored under ${set} opens`, () => checkStored(set));
  }
}

async function checkBothDirections(encryption, signature) {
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
}

async function checkStored(set) {
  const read = (name) => readFileSync(join(STORED, set, name));
  const [params, keys] = [
    await PublicParams.parse(read("authority.pub")),
    await Keyring.parse(read("both.key")),
  ];
  const issued = await (
    await Authority.parse(read("authority.key"))
  ).extract(textOf(read("rich-as-typed.json")), { ignoreTimeLock: true });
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
    const found = await recover(params, keys.identityKeys[0].identity, read(name), options);
    assert.ok(read("message").equals(found.message));
  }
}
