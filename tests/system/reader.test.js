// The reader in reader/ was written from docs/formats.md alone. These tests hold the two to each other.

import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";

import { chacha20poly1305 } from "@noble/ciphers/chacha.js";
import { base64nopad, bech32 } from "@scure/base";
import { Encrypter, Stanza } from "age-encryption";
import { Authority } from "byname";
import { buildSync } from "esbuild";

import { ROOT, seededBytes, textOf, utf8, workspace } from "./support/index.js";

const { folder, byname, read, write } = workspace();

const parts = ["index", "hashes", "pairing", "text"].map((name) => `export * from "./${name}.js";`);
buildSync({
  stdin: { contents: parts.join(""), resolveDir: join(ROOT, "tests/system/reader") },
  bundle: true,
  format: "esm",
  outfile: join(folder, "reader.mjs"),
});
const reader = await import(pathToFileURL(join(folder, "reader.mjs")));
const { B, H, W, decrypt, decryptSigned, readAuthority, readKeyFile, unarmor } = reader;
const { recover, recoverCompact, verifyCompact, verifyDetached } = reader;
const { checkCounts, readStatus, standingOf } = reader;

const NO_MATCH = /no identity matched/;
const NOT_VALID = /is not valid/;
const seconds = (time) => Date.parse(time) / 1000;

function flipped(bytes, index) {
  const copy = Uint8Array.from(bytes);
  copy[index < 0 ? copy.length + index : index] ^= 1;
  return copy;
}

/** Changes an armored object and mends its checksum, so that the checks behind that are reached. */
function altered(file, change) {
  const [, label] = /BEGIN (.*?)-/.exec(textOf(file));
  const object = Uint8Array.from(change(unarmor(file, label)));
  const body = Buffer.concat([object, H("checksum", object).subarray(0, 4)]).toString("base64");
  return utf8(`-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`);
}

function storedSet(path) {
  const file = (name) => new Uint8Array(readFileSync(join(ROOT, "tests/compat", path, name)));
  const kim = {
    params: readAuthority(file("authority.pub")),
    signer: utf8('{"epoch":"2026","id":"kim@example.org"}'),
    context: utf8("example"),
    at: seconds("2026-06-01"),
  };
  return { file, kim, message: file("message") };
}

function setOfScheme(signature) {
  const set = storedSet(`v1/bf-bls12381+${signature}`);
  return { ...set, rich: { ...set.kim, signer: utf8(textOf(set.file("rich.json")).trim()) } };
}

describe("the stored examples", () => {
  const { file, kim, rich, message } = setOfScheme("vbnn-ristretto255");
  const keys = readKeyFile(file("both.key"));
  const [detached, compact] = [file("detached.sig"), file("compact.sig")];

  test("files open with each key that they are for", async () => {
    assert.deepEqual(await decrypt(keys, file("named.age")), message);
    assert.deepEqual(await decrypt(keys, file("hidden.age")), message);
    assert.deepEqual(await decrypt(keys, file("two-chunks.age")), new Uint8Array(65537));
    for (const name of ["decrypt.key", "rich.key"]) {
      assert.deepEqual(await decrypt(readKeyFile(file(name)), file("named.age")), message);
    }
    await assert.rejects(decrypt(readKeyFile(file("sign.key")), file("named.age")), NO_MATCH);
  });

  test("text is read in each encoding and layout", () => {
    const text = `# Acme\n\n${textOf(file("authority.pub"))}`.replaceAll("\n", "\r\n  ");
    const wide = Buffer.from(`\ufeff${text}`, "utf16le");
    for (const form of [utf8(text), utf8(`\ufeff${text}`), wide, Buffer.from(wide).swap16()]) {
      assert.deepEqual(readAuthority(form).fingerprint, kim.params.fingerprint);
    }
  });

  test("a damaged authority is refused", () => {
    const text = textOf(file("authority.pub"));
    assert.throws(() => readAuthority(utf8(text.replace("sQEB", "sQEC"))), /checksum/);
    for (const [change, cause] of [
      [(object) => flipped(object, 0), /another kind/],
      [(object) => flipped(object, 1), /version/],
      [(object) => object.subarray(0, -1), /cut short/],
      [(object) => [...object, 0], /after the end/],
      [(object) => [...object.subarray(0, -1), 1, 0x80, 2, 0, 0, 0, 0], /critical/],
    ]) {
      assert.throws(() => readAuthority(altered(file("authority.pub"), change)), cause);
    }
  });

  test("a damaged key is refused", () => {
    for (const [name, cause] of [
      ["decrypt.key", /decryption key is not/],
      ["sign.key", /signing key is not/],
    ]) {
      const [line] = /^AGE-.*/m.exec(textOf(file(name)));
      assert.throws(() => readKeyFile(utf8(line.replace("1KVQ", "1KVP"))), /checksum/);
      const { prefix, words } = bech32.decode(line, false);
      const object = Buffer.from(bech32.fromWords(words));
      object.write("tim", object.indexOf("kim"));
      const renamed = bech32.encode(prefix, bech32.toWords(object), false);
      assert.throws(() => readKeyFile(utf8(renamed)), cause);
    }
  });

  test("a damaged file is refused", async () => {
    const whole = Buffer.from(file("two-chunks.age"));
    const text = whole.toString("latin1");
    const [, , firstLine, , thirdLine, lastLine, mac] = text.split("\n");
    const edited = (from, to) => Buffer.from(text.replace(from, to), "latin1");
    const changed = (line) => edited(line, (line[0] === "A" ? "B" : "A") + line.slice(1));
    for (const [damaged, cause] of [
      [changed(firstLine), NO_MATCH], // U
      [changed(thirdLine), NO_MATCH], // V
      [changed(lastLine), NO_MATCH], // the wrapped key
      [changed(mac.slice(4)), /HMAC/],
      [edited(lastLine, ""), /length/],
      [edited(" bf-bls12381 ", " bf-bls12381 AA "), /arguments/],
      [flipped(whole, -1), /invalid tag/],
      [whole.subarray(0, -17), /invalid tag/],
    ]) {
      await assert.rejects(decrypt(keys, damaged), cause);
    }
  });

  test("a signature holds only for its message, context, signer and authority", () => {
    verifyDetached(rich, detached, message);
    verifyCompact(kim, compact, message);
    const context = utf8("other");
    const params = readAuthority(altered(file("authority.pub"), (object) => flipped(object, 4)));
    for (const [verify, cause] of [
      [() => verifyDetached(rich, detached, flipped(message, 0)), NOT_VALID],
      [() => verifyDetached({ ...rich, context }, detached, message), NOT_VALID],
      [() => verifyDetached(kim, detached, message), /another signer/],
      [() => verifyDetached({ ...rich, params }, detached, message), /another authority/],
      [() => verifyCompact(kim, compact, flipped(message, 0)), NOT_VALID],
      [() => verifyCompact({ ...kim, context }, compact, message), NOT_VALID],
      [() => verifyCompact(rich, compact, message), NOT_VALID],
      [() => verifyCompact({ ...kim, params }, compact, message), NOT_VALID],
    ]) {
      assert.throws(verify, cause);
    }
  });

  test("a damaged signature is refused", () => {
    for (const [change, cause] of [
      [(object) => flipped(object, 2), /another authority/],
      [(object) => flipped(object, 35), /9999/],
      [(object) => flipped(object, 42), NOT_VALID], // the claimed time
      [(object) => flipped(object, -20), NOT_VALID], // z
      [(object) => [...object.subarray(0, -1), 1, 0, 7, 0, 0, 0, 0], NOT_VALID],
    ]) {
      assert.throws(() => verifyDetached(rich, altered(detached, change), message), cause);
    }
    for (const [damaged, cause] of [
      [flipped(compact, 0), /encoding/],
      [flipped(compact, 32), NOT_VALID],
      [compact.slice().fill(0, 0, 32), /neutral/],
      [compact.slice().fill(0xff, 64), /scalar/],
      [compact.subarray(1), /length/],
    ]) {
      assert.throws(() => verifyCompact(kim, damaged, message), cause);
    }
  });

  test("a signer is valid from its first second to its last", () => {
    for (const [verify, last] of [
      [(at) => verifyCompact({ ...kim, at }, compact, message), "2026-12-31T23:59:59Z"],
      [(at) => verifyDetached({ ...rich, at }, detached, message), "2026-12-31T00:00:00Z"],
    ]) {
      verify(seconds("2026-01-01"));
      verify(seconds(last));
      assert.throws(() => verify(seconds("2026-01-01") - 1), /not valid yet/);
      assert.throws(() => verify(seconds(last) + 1), /expired/);
    }
  });
});

test("the stored post-quantum signatures hold, and only with every part", async () => {
  const { file, kim, rich, message } = setOfScheme("hybrid");
  assert.deepEqual(readKeyFile(file("sign.key"))[0].binding.identity, kim.signer);
  verifyDetached(rich, file("detached.sig"), message);
  verifyCompact(kim, file("compact.sig"), message);
  for (const place of [40, 100, 2000, 5000])
    assert.throws(
      () => verifyCompact(kim, flipped(file("compact.sig"), place), message),
      NOT_VALID,
    );
  const keys = readKeyFile(setOfScheme("vbnn-ristretto255").file("both.key"));
  const signed = new Uint8Array(
    readFileSync(join(ROOT, "tests/compat/signed-v1/post-quantum.age")),
  );
  assert.deepEqual(await decryptSigned(keys, signed, kim), message);
});

test("the stored examples of Tso's scheme hold in all four forms", () => {
  const { file, kim, rich, message } = setOfScheme("tso-bls12381");
  const [embedded, packet] = [file("embedded.sig"), file("compact-embedded.sig")];
  assert.deepEqual(readKeyFile(file("sign.key"))[0].binding.identity, kim.signer);
  verifyDetached(rich, file("detached.sig"), message);
  verifyCompact(kim, file("compact.sig"), message);
  assert.deepEqual(recover(kim, embedded), message);
  assert.deepEqual(recoverCompact(kim, packet), message);

  const otherRest = altered(embedded, (object) => flipped(object, -1));
  assert.throws(() => recover(kim, otherRest), NOT_VALID);
  assert.throws(() => recoverCompact(kim, flipped(packet, -1)), NOT_VALID);
  assert.throws(() => recoverCompact(kim, file("compact.sig")), NOT_VALID);
  assert.throws(() => verifyDetached(kim, embedded, new Uint8Array()), /critical/);
});

describe("signed files", () => {
  const { file: ofKim, kim, message } = setOfScheme("vbnn-ristretto255");
  const keys = readKeyFile(ofKim("both.key"));
  const file = (name) => readFileSync(join(ROOT, "tests/compat/signed-v1", name));
  const stamping = storedSet("status-v1");
  const at = seconds("2036-06-01");
  const status = readStatus(stamping.kim.params, stamping.file("authority.status"), at);
  const later = { ...stamping.kim, at, status };

  test("the stored ones open", async () => {
    assert.deepEqual(await decryptSigned(keys, file("unstamped.age"), kim), message);
    assert.deepEqual(await decryptSigned(keys, file("hidden.age"), kim), message);
    assert.deepEqual(await decryptSigned(keys, file("stamped.age"), later), message);
    const long = await decryptSigned(keys, gunzipSync(file("two-segments.age.gz")), later);
    const digest = createHash("sha256").update(long).digest("hex");
    assert.equal(`${digest}  -\n`, textOf(file("two-segments.sha256")));
  });

  test("the second stamp dates the content", async () => {
    for (const [name, cause] of [
      ["stamped-too-late.age", /has ended/],
      ["stamped-once.age", /expired/],
    ]) {
      assert.deepEqual(await decryptSigned(keys, file(name), stamping.kim), message);
      await assert.rejects(decryptSigned(keys, file(name), later), cause);
    }
  });

  test("a mark is neither overlooked nor missed", async () => {
    await assert.rejects(decrypt(keys, file("unstamped.age")), /too few/);
    await assert.rejects(decryptSigned(keys, ofKim("named.age"), kim), /not signed/);
  });
});

describe("the stored status and stamps", () => {
  const { file, kim, message } = storedSet("status-v1");
  const [{ params }, bytes, stamped] = [kim, file("authority.status"), file("stamped.sig")];
  const at = seconds("2036-06-01");
  const status = readStatus(params, bytes, at);
  const later = { ...kim, at, status };
  const named = (id, more = "") => utf8(`{${more}"id":"${id}@example.org"}`);

  test("the server's URL holds only as it was signed", () => {
    assert.equal(params.server, "https://keys.invalid");
    for (const [change, cause] of [
      [(object) => flipped(object, -1), NOT_VALID],
      [(object) => flipped(object, -21), NOT_VALID], // the signature's last byte
      [(object) => flipped(object, 4), NOT_VALID], // the period, and so the fingerprint
      [(object) => object.with(-1, 0x20), /no server's URL/],
    ]) {
      assert.throws(() => readAuthority(altered(file("authority.pub"), change)), cause);
    }
  });

  test("each generation's key opens its own file alone", async () => {
    for (const own of [0, 1]) {
      const keys = readKeyFile(file(`generation-${own}.key`));
      assert.deepEqual(await decrypt(keys, file(`generation-${own}.age`)), message);
      await assert.rejects(decrypt(keys, file(`generation-${1 - own}.age`)), NO_MATCH);
    }
  });

  test("the status lists a reissue, a revocation and a new owner", () => {
    assert.deepEqual(
      ["kim", "lee", "pat", "max"].map((id) =>
        standingOf(status, named(id)).map((it) => [it.generation, it.hasNewOwner, it.time]),
      ),
      [
        [[1, false, seconds("2026-06-05")]],
        [[0, false, seconds("2026-06-06")]],
        [[1, true, seconds("2026-06-07")]],
        [],
      ],
    );
    checkCounts(status, named("kim", '"$generation":1,'));
    checkCounts(status, named("kim", '"$generation":2,'));
    checkCounts(status, named("kim"), seconds("2026-06-05") - 1);
    assert.throws(() => checkCounts(status, named("kim"), seconds("2026-06-05")), /has ended/);
    assert.throws(() => checkCounts(status, named("lee", '"$generation":1,')), /revoked/);
    assert.throws(() => checkCounts(status, named("max", '"$generation":0,')), /out of range/);
  });

  test("a changed, foreign, expired, future or older status is refused", () => {
    readStatus(params, bytes, status.issued - 300, status);
    readStatus(params, bytes, seconds("9999-01-01"));
    for (const [inputs, cause] of [
      [[params, flipped(bytes, 49), at], NOT_VALID], // the serial
      [[params, flipped(bytes, 58), at], NOT_VALID], // retired
      [[params, flipped(bytes, 63), at], NOT_VALID], // an entry
      [[params, Uint8Array.of(...bytes.subarray(0, -1), 1, 0, 7, 0, 0, 0, 0), at], NOT_VALID],
      [[params, bytes.with(58, 2), at], /flag/],
      [[setOfScheme("tso-bls12381").kim.params, bytes, at], /another authority/],
      [[params, bytes, seconds("9999-01-01") + 1], /expired/],
      [[params, bytes, status.issued - 301], /future/],
      [[params, bytes, at, { ...status, issued: status.issued + 1, serial: 0n }], /older/],
      [[params, bytes, at, { ...status, serial: status.serial + 1n }], /older/],
      [[params, bytes, at, { ...status, entries: status.entries.with(17, 2) }], /fallen/],
    ]) {
      assert.throws(() => readStatus(...inputs), cause);
    }
  });

  test("a stamp from before the reissue outlasts it, and the key's epoch", () => {
    verifyDetached(later, stamped, message);
    assert.deepEqual(recover(later, file("stamped-embedded.sig")), message);
    verifyDetached({ ...kim, at }, file("stamped-too-late.sig"), message);
    assert.throws(() => verifyDetached(later, file("stamped-too-late.sig"), message), /has ended/);

    const unstamped = altered(stamped, (object) => object.subarray(14, -85));
    verifyDetached(kim, unstamped, message);
    assert.throws(() => verifyDetached(later, unstamped, message), /expired/);
    assert.throws(() => verifyDetached({ ...kim, status }, unstamped, message), /has ended/);
  });

  test("a stamp holds only for its time and its signature", () => {
    const late = unarmor(file("stamped-too-late.sig"), "BYNAME SIGNATURE");
    const moved = (object) => [
      ...object.subarray(0, 10),
      ...late.subarray(10, -85),
      ...object.subarray(-85),
    ];
    for (const [change, cause] of [
      [(object) => flipped(object, 9), NOT_VALID],
      [moved, NOT_VALID],
      [(object) => [...object.subarray(0, -1), 1, 0, 7, 0, 0, 0, 0], /extension/],
    ]) {
      assert.throws(() => verifyDetached(later, altered(stamped, change), message), cause);
    }
    assert.throws(() => verifyDetached(later, stamped, flipped(message, 0)), NOT_VALID);
  });
});

describe("what the command line makes now", () => {
  const LEE = '{"dept":"audit","id":"lee@example.org","until":"9999-01-01T00:00:00Z"}';
  const message = seededBytes("reader", 1000);
  write("message", message);
  byname("setup", ".");
  const params = readAuthority(read("authority.pub"));
  const [kim, lee, max] = Object.entries({ kim: "kim@example.org", lee: LEE, max: "max" }).map(
    ([name, identity]) => {
      byname("extract", "-m", "authority.key", identity, "-o", `${name}.key`);
      return readKeyFile(read(`${name}.key`));
    },
  );

  test("the fingerprint is the one that it shows", () => {
    const shown = textOf(byname("inspect", "authority.pub"));
    assert.match(shown, new RegExp(Buffer.from(params.fingerprint).toString("hex")));
  });

  for (const flags of [[], ["--armor"], ["--hide-recipients"], ["--hide-recipients", "--armor"]]) {
    test(`${["encrypt", ...flags].join(" ")} is opened by its recipients alone`, async () => {
      const to = ["--to", "kim@example.org", "--to", LEE];
      const file = byname("encrypt", "-a", "authority.pub", ...to, ...flags, "message");
      assert.deepEqual(await decrypt(kim, file), message);
      assert.deepEqual(await decrypt(lee, file), message);
      await assert.rejects(decrypt(max, file), NO_MATCH);
    });
  }

  test("signatures hold, with a context and without", () => {
    for (const context of ["", "façade"]) {
      const flags = context ? ["--context", context] : [];
      const sign = (...form) => byname("sign", "-k", "lee.key", ...flags, ...form, "message");
      const expected = { params, signer: utf8(LEE), context: utf8(context), at: Date.now() / 1000 };
      verifyDetached(expected, sign(), message);
      verifyCompact(expected, sign("--compact"), message);
    }
  });

  test("a server's URL and a status hold under the default schemes", async () => {
    byname("setup", "named", "--server", "https://keys.invalid/byname");
    const named = readAuthority(read("named/authority.pub"));
    assert.equal(named.server, "https://keys.invalid/byname");

    const id = 'Zoë "Z" \\ 😀';
    const authority = await Authority.parse(read("named/authority.key"));
    const signed = await authority.signStatus({ revoked: [{ id, since: "2026-03-01" }] });
    const status = readStatus(named, signed.serialize(), Date.now() / 1000);
    assert.throws(() => checkCounts(status, utf8(JSON.stringify({ id }))), /revoked/);
    checkCounts(status, utf8(LEE));
  });

  /** Encapsulates as the page says, but with r + `offset`. Only U = r·P can tell that from r. */
  function stanzaForKim(fileKey, offset = 0n) {
    const [{ binding, d }] = kim;
    const sigma = randomBytes(32);
    const r = reader.scalarOf(W(binding, "bf/exponent", "file", sigma));
    const point = reader.G2.Point.BASE.multiply(r + offset);
    const [U, value] = [point.toBytes(), reader.encodePairingValue(reader.pairing(d, point))];
    const output = Buffer.concat([U, reader.xor(sigma, B(binding, "bf/mask", "file", U, value))]);
    const aead = chacha20poly1305(B(binding, "bf/secret", "file", sigma, output), Buffer.alloc(12));
    const names = [binding.fingerprint, binding.identity].map(base64nopad.encode);
    const body = Buffer.concat([output, aead.encrypt(fileKey)]);
    return new Stanza(["byname", "v1", "bf-bls12381", ...names], body);
  }

  function encrypted(wrapFileKey) {
    const encrypter = new Encrypter();
    encrypter.addRecipient({ wrapFileKey });
    return encrypter.encrypt(message);
  }

  /** Has both decrypt. With a cause, each must refuse for its own wording of it. */
  async function agree(file, keyFile, [ours, theirs] = []) {
    write("agreed.age", file);
    write("agreed.key", keyFile);
    const byReader = async () => decrypt(readKeyFile(utf8(keyFile)), file);
    const byByname = () => new Uint8Array(byname("decrypt", "-k", "agreed.key", "agreed.age"));
    if (!ours) return assert.deepEqual([await byReader(), byByname()], [message, message]);
    await assert.rejects(byReader, ours);
    assert.throws(byByname, theirs);
  }
  const keyFile = textOf(read("kim.key"));

  test("both open a file that follows the page, and neither one whose U is not r·P", async () => {
    await agree(await encrypted((key) => [stanzaForKim(key)]), keyFile);
    await agree(await encrypted((key) => [stanzaForKim(key, 1n)]), keyFile, [NO_MATCH, /changed/]);
  });

  test("both pass over the same stanzas, and refuse the file for the same", async () => {
    const { args, body } = stanzaForKim(randomBytes(16));
    const beside = (...stanza) => encrypted((key) => [new Stanza(...stanza), stanzaForKim(key)]);
    await agree(await beside(["byname", "v2"], body), keyFile);
    await agree(await beside(args.with(2, "later"), body.subarray(1)), keyFile);
    await agree(await beside(args.with(4, "AAAA"), body), keyFile);
    await agree(await beside(args, flipped(body, -1)), keyFile);
    await agree(await beside(args.slice(0, 2), body), keyFile, [/too few/, /malformed/]);
    await agree(await beside(args.with(3, "AAAA"), body), keyFile, [/fingerprint/, /malformed/]);
  });

  test("both pass over the keys of a later release, and refuse a line that is no key", async () => {
    const file = await encrypted((key) => [stanzaForKim(key)]);
    const { prefix, words } = bech32.decode(/^AGE-.*/m.exec(keyFile)[0], false);
    const object = bech32.fromWords(words);
    const critical = Uint8Array.of(...object.subarray(0, -1), 1, 0x80, 2, 0, 0, 0, 0);
    const later = [object.with(1, 2), object.with(8, 99), critical]; // a version, a scheme's code
    const lines = later.map((key) => bech32.encode(prefix, bech32.toWords(key), false));
    await agree(file, [...lines, "AGE-PLUGIN-OTHER-1QQQ", keyFile].join("\n"));
    await agree(file, `${keyFile}note`, [/no key/, /neither a key nor a comment/]);
  });
});
