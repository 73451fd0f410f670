// Each call as the manual describes it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect as show } from "node:util";

import {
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
} from "byname";

import { failure, kim, textOf, utf8 } from "../../tests/system/support/index.js";

const { authority, params, key } = await kim();
const identitiesOf = async (file) =>
  (await inspect(file)).recipients.map(({ identity }) => identity);

test("a file opens with the key of any recipient, given or found", async () => {
  const bob = { id: "bob@example.org", epoch: "2027-01" };
  const file = await encrypt(params, ["Kim@example.org", bob, "kim@example.org"], "héllo");
  assert.deepEqual(await identitiesOf(file), [key.identity, bob]);
  assert.equal((await inspect(file)).authority, params.fingerprint);

  const stranger = await authority.extract("eve");
  const finder = async (recipients) => authority.extract(recipients[1].identity);
  const keyring = await Keyring.parse(stranger.serialize() + key.serialize());
  for (const keys of [key, [stranger, key], finder, keyring, [stranger, keyring]]) {
    assert.deepEqual(await decrypt(keys, file), utf8("héllo"));
  }
  await assert.rejects(
    decrypt(() => undefined, file),
    failure("no-matching-key", /kim@example.org/),
  );
  await assert.rejects(
    decrypt(() => Promise.reject(new URIError()), file),
    URIError,
  );
  await assert.rejects(
    IdentityKey.parse(stranger.serialize() + key.serialize()),
    failure("wrong-object", /Keyring/),
  );
});

test("armor is text, and a hidden recipient is not named", async () => {
  const file = textOf(
    await encrypt(params, "kim@example.org", "hello", { armor: true, hideRecipients: true }),
  );
  assert.deepEqual(await inspect(file), {
    type: "encrypted-file",
    armored: true,
    signed: false,
    recipients: [{ type: "hidden", scheme: "bf-bls12381" }],
  });
  assert.equal(textOf(await decrypt(key, file)), "hello");

  const hidden = await params.recipient("kim@example.org", { hidden: true });
  for (const to of [
    [hidden, "kim@example.org"],
    ["kim@example.org", hidden],
  ]) {
    assert.deepEqual(await identitiesOf(await encrypt(params, to, "")), [undefined]);
  }
  for (const options of [{ once: true }, { after: "1d" }, { until: "1d" }]) {
    await assert.rejects(
      encrypt(params, hidden, "", options),
      failure("invalid-argument", /hidden/),
    );
  }
});

test("options add attributes to every identity", async (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: Date.parse("2027-01-31T12:00:00Z") });
  const attributes = async (options) =>
    (await identitiesOf(await encrypt(params, "a", "", options)))[0];
  assert.equal((await attributes({ after: "2027-03-01" })).after, "2027-03-01T00:00:00Z");
  assert.equal(
    (await attributes({ after: "2027-03-01T09:00+01:00" })).after,
    "2027-03-01T08:00:00Z",
  );
  assert.equal((await attributes({ after: "1d12h" })).after, "2027-02-02T00:00:00Z");
  assert.deepEqual(await attributes({ until: new Date(), epoch: "2027" }), {
    epoch: "2027",
    id: "a",
    until: "2027-01-31T12:00:00Z",
  });
  const [first, second] = await identitiesOf(
    await encrypt(params, ["a", "b", "a"], "", { once: true }),
  );
  assert.notEqual(first.once, second.once);

  const wrong = [
    { after: "03/04/2027" },
    { after: "2027-03-01T09:00" },
    { after: "999999999999y" },
    { after: "2d", until: "1d" },
    { epoch: "2028", until: "1d" },
    { epoch: "27" },
  ];
  for (const options of wrong) await assert.rejects(attributes(options), failure("invalid-time"));
  await assert.rejects(
    encrypt(params, { id: "a", epoch: "2026" }, "", { epoch: "2027" }),
    failure("invalid-identity", /cannot also/),
  );

  const locked = await encrypt(params, "kim@example.org", "", { after: "2027-03-01" });
  await assert.rejects(
    decrypt(key, locked),
    failure("no-matching-key", /unlocks at 2027-03-01T00:00:00Z/),
  );
});

test("a recipient string never becomes a name, and an X25519 key takes no time lock", async () => {
  const string = await params.recipient("kim@example.org");
  assert.deepEqual(
    await identitiesOf(await encrypt(null, `# kim@example.org\r\n${string}\r\n`, "")),
    [key.identity],
  );
  assert.deepEqual(await identitiesOf(await encrypt(params, `"${string}"`, "")), [key.identity]);
  await assert.rejects(
    encrypt(params, `to: ${string}`, ""),
    failure("invalid-identity", /recipient string/),
  );
  await assert.rejects(encrypt(params, "#\n".repeat(2e7), ""), failure("too-large"));
  const x25519 = "age1zvkyg2lqzraa2lnjvqej32nkuu0ues2s82hzrye869xeexvn73equnujwj";
  await assert.rejects(
    encrypt(params, [{ id: "kim", after: "2999-01-01" }, x25519], ""),
    failure("invalid-argument", /as backup/),
  );
  for (const limit of [{ after: "1y" }, { until: "1y" }, { once: true }]) {
    await assert.rejects(
      encrypt(params, ["kim", x25519], "", limit),
      failure("invalid-argument", /as backup/),
    );
    const file = await encrypt(params, "kim", "", { ...limit, backup: [x25519, key.identity] });
    assert.equal((await inspect(file)).recipients.length, 3);
    await decrypt(key, file);
  }
});

test("no key is issued outside its time lock, and no file is made past its deadline", async () => {
  const [early, late] = [
    { id: "kim", after: "2999-01-01" },
    { id: "kim", until: "2001-01-01" },
  ];
  const file = await encrypt(params, early, "");
  const extracting = (options) =>
    decrypt(([{ identity }]) => authority.extract(identity, options), file);
  await assert.rejects(extracting(), failure("not-yet-valid", /ignoreTimeLock/));
  await extracting({ ignoreTimeLock: true });
  assert.equal((await authority.extract(early, { ignoreTimeLock: true })).use, "decrypt");
  await assert.rejects(authority.extract(late), failure("expired", /ignoreTimeLock/));

  for (const make of [
    () => encrypt(params, late, ""),
    () => encrypt(params, "kim", "", { until: late.until }),
    () => seal(params, late, ""),
    () => params.recipient(late),
  ]) {
    await assert.rejects(make, failure("expired", /deadline/));
  }
});

test("a post-quantum file refuses a classical recipient", async () => {
  const hybrid = await kim({ encryption: "hybrid" });
  const mixing = await hybrid.params.recipient("kim", { allowMixing: true });
  assert.equal((await inspect(mixing)).allowsMixing, true);
  const mixed = ["kim@example.org", await params.recipient("bob")];
  await assert.rejects(
    encrypt(hybrid.params, mixed, ""),
    failure("invalid-recipient", /quantum computer/),
  );
  // The module keeps the last identity prepared.
  const file = await encrypt(hybrid.params, ["bob", "kim@example.org"], "hello");
  for (const bytes of [file, await encrypt(hybrid.params, "kim@example.org", "hello")]) {
    assert.equal(textOf(await decrypt(hybrid.key, bytes)), "hello");
  }
});

test("an authority with a period adds the epoch, and its signers expire", async (t) => {
  t.mock.timers.enable({ apis: ["Date"], now: Date.parse("2027-01-31T23:59:59Z") });
  const { params, key } = await kim({ period: "month" });
  assert.deepEqual(key.identity, { epoch: "2027-01", id: "kim@example.org" });
  assert.deepEqual(params.resolve("kim@example.org"), key.identity);
  assert.equal(textOf(await open(key, await seal(params, "kim@example.org", "now"))), "now");
  await assert.rejects(
    encrypt(params, { id: "a", epoch: "2027" }, ""),
    failure("wrong-period", /month/),
  );
  const signature = await sign(key, "report");
  assert.deepEqual(await verify(params, "kim@example.org", "report", signature), key.identity);

  t.mock.timers.tick(1000);
  await assert.rejects(
    decrypt(key, await encrypt(params, "kim@example.org", "")),
    failure("no-matching-key", /2027-02.*2027-01/),
  );
  await assert.rejects(
    verify(params, null, "report", signature),
    failure("expired", /at: "signed"/),
  );
  await assert.rejects(
    verify(params, null, "report", signature, { at: "2026-12-31" }),
    failure("not-yet-valid"),
  );
  for (const at of ["signed", new Date("2027-01-02")])
    await verify(params, null, "report", signature, { at });
});

test("a signature holds for its own signer, context and authority", async () => {
  const signature = await sign(key, new Blob(["report"]), { context: "invoices" });
  const other = (await Authority.generate()).publicParams;
  const options = { context: utf8("invoices") };
  assert.deepEqual(await verify([other, params], null, "report", signature, options), {
    id: "kim@example.org",
  });
  await assert.rejects(verify(params, null, "report", signature), failure("bad-signature"));
  await assert.rejects(
    verify(params, "eve", "report", signature, options),
    failure("wrong-signer"),
  );
  await assert.rejects(
    verify(params, undefined, "report", signature, options),
    failure("invalid-argument"),
  );
  await assert.rejects(
    verify(other, null, "report", signature, options),
    failure("wrong-authority"),
  );

  const compact = await sign(key, "report", { compact: true });
  assert.equal(compact.length, 96);
  await assert.rejects(
    verify(params, null, "report", compact),
    failure("invalid-argument", /compact/),
  );
});

test("a key does only what it was issued for", async () => {
  const [decrypting, signing] = await Promise.all(
    ["decrypt", "sign"].map((use) => authority.extract("kim", { use })),
  );
  await assert.rejects(sign(decrypting, ""), failure("wrong-key-use"));
  await assert.rejects(
    decrypt(signing, await encrypt(params, "kim", "")),
    failure("wrong-key-use"),
  );
});

test("a sealed message is bound to its associated data, and to 16 MiB", async () => {
  const sealed = await seal(params, "kim@example.org", "21.5", { aad: "port 7", armor: true });
  assert.equal(textOf(await open(key, textOf(sealed), { aad: "port 7" })), "21.5");
  await assert.rejects(open(key, sealed), failure("decryption-failed", /associated/));
  assert.equal(
    (await open(key, await seal(params, key.identity, new Uint8Array(2 ** 24)))).length,
    2 ** 24,
  );
  await assert.rejects(seal(params, "kim", new Uint8Array(2 ** 24 + 5)), failure("too-large"));
});

test("a scheme must exist, and be strong unless that is waived", async () => {
  await assert.rejects(
    Authority.generate({ encryption: "rot13" }),
    failure("unsupported", /bf-bls12381.*bf-ss1536/),
  );
  await assert.rejects(Authority.generate({ encryption: "bf-ss512" }), failure("weak-scheme"));
  await assert.rejects(encrypt(params, [], ""), failure("invalid-recipient"));
  const crowd = Array.from({ length: 1025 }, (_, index) => `user${index}`);
  await assert.rejects(encrypt(params, crowd, ""), failure("too-large"));
});

test("secrets do not show, and are gone once disposed of", async () => {
  const { authority, params, key } = await kim();
  const keyring = await Keyring.parse(key.serialize());
  const file = await encrypt(params, "kim@example.org", "");
  for (const holder of [authority, key, keyring]) {
    const shown = [
      show(holder, { showHidden: true, depth: null, getters: true }),
      `${holder}`,
      JSON.stringify(holder),
    ].join();
    assert.doesNotMatch(
      shown.replaceAll(params.fingerprint, ""),
      /AGE-PLUGIN|SECRET|Uint8Array|\w{30}/,
    );
    holder[Symbol.dispose]();
    holder.dispose();
  }
  assert.equal(`${key}`, 'IdentityKey({"id":"kim@example.org"})');
  assert.throws(() => authority.serialize(), failure("disposed"));
  for (const use of [
    () => authority.extract("a"),
    () => sign(key, ""),
    () => decrypt(keyring, file),
    () => key.protect("a"),
  ]) {
    await assert.rejects(use, failure("disposed"));
  }
  assert.equal((await PublicParams.parse(params.serialize())).fingerprint, params.fingerprint);
});

test("many keys and authorities can be in use at once", async () => {
  const people = await Promise.all(Array.from({ length: 20 }, () => kim()));
  const keys = [
    ...people.map(({ key }) => key),
    ...(await Promise.all(people.map(({ authority }) => authority.extract("bob")))),
  ];
  const roundTrip = async ({ params }, index) =>
    textOf(await decrypt(keys, await encrypt(params, "bob", `${index}`)));
  assert.deepEqual(await Promise.all(people.map(roundTrip)), Object.keys(people));
});
