// Files as users really save them, and whatever else they pass.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import {
  Authority,
  BynameError,
  canonicalIdentity,
  decrypt,
  encrypt,
  IdentityKey,
  inspect,
  Keyring,
  open,
  PublicParams,
  readList,
  seal,
  sign,
  verify,
} from "byname";

import {
  failure,
  kim,
  seeded,
  seededBytes,
  textOf,
  utf8,
} from "../../tests/system/support/index.js";

const { authority, params, key } = await kim();
const [to, signature] = [key.identity, await sign(key, "report")];
const [file, sealed] = [await encrypt(params, to, "hello"), await seal(params, to, "hello")];
const armored = textOf(await encrypt(params, to, "hello", { armor: true }));
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

const RESAVED = {
  crlf: (text) => text.replaceAll("\n", "\r\n"),
  bom: (text) => `\ufeff${text}`,
  powershell: (text) => utf16(text.replaceAll("\n", "\r\n")),
  bigEndian: (text) => utf16(text).swap16(),
  blankLines: (text) => `\n\n${text}\n\n`,
  noFinalNewline: (text) => text.trimEnd(),
  arrayBuffer: (text) => utf8(text).buffer,
  view: (text) => utf8(`xx${text}xx`).subarray(2, -2),
  otherRealm: (text) => runInNewContext("Uint8Array").from(utf8(text)),
  indented: (text) => text.replace(/^/gm, " \t "),
  quoted: (text) => `\`\`\`\n${text}\`\`\``.replace(/^/gm, "> "),
  oneLine: (text) => text.replaceAll("\n", " "),
};

test("armor opens in a mail, but not beside a second block", async () => {
  const mail = `Dear Kim,\n\n${armored}\nRegards`;
  assert.equal(textOf(await decrypt(key, mail)), "hello");
  assert.equal((await inspect(new Blob([mail]))).type, "encrypted-file");
  await assert.rejects(decrypt(key, mail + armored), failure("invalid-armor", /two blocks/));
  assert.deepEqual(await verify(params, to, "report", `Signed:\n${signature}`), to);
  const failed = failure("bad-signature", /only white space/);
  await assert.rejects(verify(params, to, "report\r\n", signature), failed);
});

test("a list is read as the command line reads it", async () => {
  const table = "mail;id;dept\r\nKim@example.org;7;a\r\nkim@example.org.;8;a\r\n";
  await assert.rejects(readList(table), failure("column-needed", /"mail", "id"/));
  assert.deepEqual(await readList(utf16(table), { idColumn: "mail", columns: ["dept"] }), {
    entries: [{ dept: "a", id: "kim@example.org" }],
    notes: [],
  });
  const backup = "age1zvkyg2lqzraa2lnjvqej32nkuu0ues2s82hzrye869xeexvn73equnujwj";
  const { entries } = await readList(`To: Lee, Kim <kim@example.org>\n${backup}\n`);
  assert.equal((await inspect(await encrypt(params, entries, ""))).recipients.length, 2);

  const [serials, lines] = ["SN-1\n3.57E+14\n", []];
  await assert.rejects(readList(serials), failure("invalid-list", /^line 2: .* rounded/));
  const partial = await readList(serials, { onBadRow: (_, line) => lines.push(line) });
  assert.deepEqual([partial.entries, lines], [[{ id: "SN-1" }], [2]]);
});

for (const [name, resave] of Object.entries(RESAVED)) {
  test(`text that is saved as ${name} reads as the clean text does`, async () => {
    for (const [type, object] of [
      [Authority, authority],
      [PublicParams, params],
      [IdentityKey, key],
    ]) {
      assert.equal((await type.parse(resave(object.serialize()))).serialize(), object.serialize());
      assert.deepEqual(
        await inspect(resave(object.serialize())),
        await inspect(object.serialize()),
      );
    }
    assert.deepEqual(await verify(params, to, "report", resave(signature)), to);
    assert.equal(
      textOf(await open(key, resave(textOf(await seal(params, to, "hello", { armor: true }))))),
      "hello",
    );
    assert.equal(textOf(await decrypt(key, resave(armored))), "hello");
  });
}

test("a caller's bytes are left as they were", async () => {
  const bytes = Buffer.from(key.serialize());
  await IdentityKey.parse(bytes);
  await inspect(bytes);
  assert.equal(textOf(bytes), key.serialize());
});

test("binary data that was treated as text is named as that", async () => {
  const latin1 = Buffer.from(file).toString("latin1");
  for (const mangled of [
    utf16(latin1),
    Buffer.from(latin1.replaceAll("\n", "\r\n"), "latin1"),
    textOf(file),
  ]) {
    await assert.rejects(decrypt(key, mangled), failure("mangled", /armor/));
  }
  await assert.rejects(open(key, textOf(sealed)), failure("mangled", /armor/));
});

test("the wrong object or key is named, with what is needed", async () => {
  await assert.rejects(
    Authority.parse(params.serialize()),
    failure("wrong-object", /public file.*secret file/),
  );
  await assert.rejects(
    PublicParams.parse(authority.serialize()),
    failure("wrong-object", /secret file.*public file/),
  );
  await assert.rejects(
    IdentityKey.parse(signature),
    failure("wrong-object", /a signature, but an identity key/),
  );
  await assert.rejects(
    decrypt(key, sealed),
    failure("wrong-object", /a sealed message, but an encrypted file/),
  );
  await assert.rejects(
    decrypt((await kim()).key, file),
    failure("no-matching-key", RegExp(params.fingerprint)),
  );
  await assert.rejects(
    decrypt(await authority.extract("eve"), file),
    failure("no-matching-key", /kim@.*eve/),
  );
  await assert.rejects(encrypt(authority, to, ""), failure("invalid-argument", /publicParams/));
  await assert.rejects(
    decrypt(IdentityKey.parse(key.serialize()), file),
    failure("invalid-argument", /await/),
  );
  await assert.rejects(inspect("Dear Kim,"), failure("malformed"));
  await assert.rejects(PublicParams.parse(new Uint8Array(2 ** 28)), failure("too-large"));
});

test("plaintext of any length comes back exactly, in a buffer of its own", async () => {
  for (const length of [0, 1, 65_535, 65_536, 65_537, 131_072, 131_073, 400_000]) {
    for (const plaintext of [new Uint8Array(length), seededBytes(length, length)]) {
      for (const armor of [false, true]) {
        const encrypted = await encrypt(params, to, plaintext, { armor });
        const decrypted = await decrypt(key, encrypted);
        assert.deepEqual(decrypted, plaintext);
        for (const bytes of [encrypted, decrypted])
          assert.equal(bytes.buffer.byteLength, bytes.length);
      }
    }
  }
});

test("a file that is cut, extended or changed gives nothing", async () => {
  const whole = await encrypt(params, to, new Uint8Array(3 * 65_536));
  const changed = whole.slice();
  changed[100_000] ^= 1;
  await assert.rejects(
    decrypt(key, whole.subarray(0, -65_552)),
    failure("decryption-failed", /cut short/),
  );
  await assert.rejects(
    decrypt(key, Buffer.concat([whole, utf8("x")])),
    failure("decryption-failed", /after its end/),
  );
  await assert.rejects(decrypt(key, changed), failure("decryption-failed", /changed/));
});

test("an identity cannot steer a terminal", async () => {
  const sly = { id: "<b>kim", note: "\x1b[2J\x9b\u202e" };
  const error = await decrypt(key, await encrypt(params, sly, "")).catch((error) => error);
  for (const shown of [error.message, `${await authority.extract(sly)}`]) {
    assert.ok(shown.includes(String.raw`"<b>kim","note":"\u001b[2J\u009b\u202e"`), shown);
  }
});

test("a wrong type anywhere is a BynameError, and the next call works", async () => {
  const detached = new Uint8Array(8);
  structuredClone(detached, { transfer: [detached.buffer] });
  const junk = [
    7,
    NaN,
    true,
    1n,
    Symbol(),
    { x: 1 },
    [[]],
    new Map(),
    new Date(),
    new Uint16Array(2),
    detached,
    Promise.resolve(),
  ];
  const calls = [
    [canonicalIdentity, to],
    [Authority.generate, {}],
    [Authority.parse, authority.serialize(), {}],
    [PublicParams.parse, params.serialize()],
    [IdentityKey.parse, key.serialize(), {}],
    [Keyring.parse, key.serialize(), {}],
    [(...args) => authority.extract(...args), to, {}],
    [(...args) => params.recipient(...args), to, {}],
    [encrypt, params, to, "data", {}],
    [decrypt, key, file, {}],
    [seal, params, to, "data", {}],
    [open, key, sealed, {}],
    [sign, key, "data", {}],
    [verify, params, to, "report", signature, {}],
    [inspect, file, {}],
  ];
  for (const [call, ...good] of calls) {
    for (const [index, value] of good.entries()) {
      const isOptions = value.constructor === Object && value !== to;
      for (const bad of [...junk, null, ...(isOptions ? [] : [undefined, "\ud800"])]) {
        if (call === verify && index === 1 && bad === null) continue;
        const isRefusal = (error) =>
          error instanceof BynameError && error.code.startsWith("invalid-");
        await assert.rejects(
          async () => call(...good.with(index, bad)),
          isRefusal,
          `${call.name}, argument ${index}`,
        );
      }
    }
    await call(...good);
  }
  for (const options of [
    { armor: "yes" },
    { armour: true },
    { after: 5 },
    { signal: {} },
    { onProgress: 1 },
  ]) {
    await assert.rejects(
      encrypt(params, to, "", options),
      failure("invalid-argument", RegExp(Object.keys(options)[0])),
    );
  }
  for (const type of [Authority, PublicParams, IdentityKey, Keyring]) {
    assert.throws(() => new type({}), failure("invalid-argument", /parse/));
  }
});

test("damage is a BynameError and never a trap, in every family", async () => {
  const { below, pick } = seeded("damage");
  for (const schemes of [
    {},
    { encryption: "hybrid" },
    { encryption: "bf-ss1024", signature: "hess-ss1024" },
  ]) {
    const { authority, params, key } = await kim(schemes);
    const readers = [
      [utf8(authority.serialize()), Authority.parse],
      [utf8(params.serialize()), PublicParams.parse],
      [utf8(key.serialize().match(/^AGE.*/m)[0]), IdentityKey.parse],
      [await encrypt(params, to, "hello"), (bytes) => decrypt(key, bytes)],
      [await seal(params, to, "hello"), (bytes) => open(key, bytes)],
      [
        await sign(key, "report", { compact: true }),
        (bytes) => verify(params, to, "report", bytes),
      ],
    ];
    for (const [good, read] of readers) {
      for (let round = 0; round < 80; round++) {
        // The lines around armor may be damaged, since a checksum guards what is between them.
        const margin = good[0] === 0x2d ? 40 : 0;
        const place = margin + below(good.length - 1 - 2 * margin);
        const damaged = pick([good.slice(0, place), good.with(place, good[place] ^ 0x40)]);
        await assert.rejects(
          read(damaged),
          (error) => error instanceof BynameError && error.code !== "internal",
        );
      }
      await read(good);
    }
  }
});
