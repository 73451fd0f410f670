// docs/limits.md, for the command line, the plugin and the package: each limit is reached, passed
// by one and passed by far, with memory and processor time capped.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { createHmac, hkdfSync } from "node:crypto";
import { on, once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { test } from "node:test";

import * as age from "age-encryption";
import {
  Authority,
  canonicalIdentity,
  Channel,
  decrypt,
  encrypt,
  IdentityKey,
  inspect,
  open,
  PublicParams,
  recover,
  seal,
  sign,
  verify,
} from "byname";
import { cham } from "byname/primitives";

import { BUILD, failure, textOf, workspace } from "./support/index.js";
import { capThisProcess, HUGE, KIB, MIB } from "./support/limits.js";

const { folder, read, write } = workspace();

/** How to start a line of bash, in which no process gets over `mib` of memory or 30 s of a processor. */
function capped(line, mib = 64) {
  const caps = [`--data=${mib * MIB}:`, "--cpu=30:", "--core=0"];
  const env = {
    PATH: `${BUILD}:${process.env.PATH}`,
    HOME: folder,
    BYNAME_AUTHORITY: "authority.pub",
  };
  const options = { cwd: folder, env, encoding: "utf8", maxBuffer: 16 * MIB };
  return ["prlimit", [...caps, "timeout", "600", "bash", "-c", line], options];
}

function works(line, mib) {
  const { status, stdout, stderr } = spawnSync(...capped(`set -o pipefail; ${line}`, mib));
  assert.equal(status, 0, `${line}\n${stderr}`);
  return stdout.trim();
}

function refuses(cause, line, mib) {
  const { status, stderr } = spawnSync(...capped(line, mib));
  assert.ok(status === 1 || status === 2, `${line}\nstatus ${status}\n${stderr}`);
  assert.match(stderr, cause, `${line}\n${stderr}`);
  assert.ok(stderr.length < KIB, `${line}\nquotes its input at length`);
}

const tooLarge = (promise, cause) => assert.rejects(promise, failure("too-large", cause));

const pastLimit = (most) => [HUGE.subarray(0, most + 1), HUGE];

async function* endless(start, repeated) {
  yield Buffer.from(start);
  for (const piece = Buffer.from(repeated.repeat(4096)); ;) yield piece;
}

const authority = await Authority.generate({ signature: "tso-bls12381" });
const [params, key] = [authority.publicParams, await authority.extract("kim")];
write("authority.key", authority.serialize());
write("authority.pub", params.serialize());
write("kim.key", key.serialize());
write("note", "hello");
works("byname encrypt --to kim -o note.age note && truncate -s 100G huge");

const DECRYPT = "byname decrypt -k kim.key";
const VERSION = "age-encryption.org/v1\n";

const base64 = (bytes) => Buffer.from(bytes).toString("base64").replace(/=+$/, "");

/** A sound file for Kim, whose header also has the stanzas that `more` makes for its length. */
async function fileWith(more) {
  const [decrypter, identity] = [new age.Decrypter(), await age.generateX25519Identity()];
  decrypter.addIdentity(identity);
  const to = ["kim", await age.identityToRecipient(identity)];
  const file = Buffer.from(await encrypt(params, to, "hello"));
  const mark = file.indexOf("\n--- ") + 1;
  const end = file.indexOf("\n", mark) + 1;
  const fileKey = await decrypter.decryptHeader(file.subarray(0, end));
  const header = `${file.subarray(0, mark)}${more(end)}---`;
  const mac = createHmac("sha256", Buffer.from(hkdfSync("sha256", fileKey, "", "header", 32)));
  const whole = `${header} ${base64(mac.update(header).digest())}\n`;
  return Buffer.concat([Buffer.from(whole), file.subarray(end)]);
}

test("an identity has 4 KiB and 8 levels", async (t) => {
  capThisProcess(t, 512);
  const named = (length) => "x".repeat(length - '{"id":""}'.length);
  const nested = (levels) => `{"id":"a","x":${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}}`;
  const attributes = (count) =>
    JSON.stringify({
      id: "a",
      ...Object.fromEntries(Array.from({ length: count }, (_, index) => [`a${index}`, 0])),
    });
  const spaced = (length) => `${'{"id":"a"'.padEnd(length - 1)}}`;
  for (const identity of [named(4096), nested(8), attributes(465), spaced(64 * KIB)]) {
    write("name", identity);
    works(`byname extract -m authority.key "$(< name)" --force -o name.key`);
    const line = "byname encrypt --to-file name note | byname decrypt -k name.key";
    assert.equal(works(line), "hello");
    const file = await encrypt(params, identity, "hello");
    assert.equal(textOf(await decrypt(await IdentityKey.parse(read("name.key")), file)), "hello");
  }
  for (const [cause, identity] of [
    [/4 KiB/, named(4097)],
    [/4 KiB/, named(MIB)],
    [/4 KiB/, spaced(64 * KIB + 1)],
    [/4 KiB/, attributes(6000)],
    [/8 levels/, nested(9)],
    [/8 levels/, nested(30_000)],
  ]) {
    write("name", identity);
    refuses(cause, "byname encrypt --to-file name note");
    await tooLarge(encrypt(params, identity, ""), cause);
  }
  for (const x of ["x".repeat(50 * MIB), new Array(1e6).fill(0)]) {
    assert.throws(() => canonicalIdentity({ id: "a", x }), failure("too-large", /4 KiB/));
  }
});

test("times end with the year 9999, and spans at 100 years", async () => {
  works("byname encrypt --to kim --after 9999-12-31T23:59:59Z --epoch 9999-12-31 --armor note");
  works("byname encrypt --to kim --after 1970-01-01 --epoch 1970 --armor note");
  await encrypt(params, "kim", "", { after: "9999-12-31T23:59:59Z", epoch: "9999-12-31" });
  for (const [name, value] of [
    ["after", "9999-12-31T23:59:59-00:01"],
    ["after", `${"9".repeat(40)}y`],
    ["until", "1969-12-31"],
    ["epoch", "1969"],
  ]) {
    refuses(/1970.*9999/, `byname encrypt --to kim --${name} ${value} note`);
    const refused = encrypt(params, "kim", "", { [name]: value });
    await assert.rejects(refused, failure("invalid-time", /1970.*9999/));
  }
  const waiting = (span) => `byname listen --timeout ${span} -k none --allow kim 127.0.0.1:0`;
  refuses(/cannot read none/, waiting("100y"));
  for (const span of ["100y1s", `${"9".repeat(40)}y`]) refuses(/at most 100y/, waiting(span));
});

test("a file is written for 1,024 recipients", async (t) => {
  capThisProcess(t, 512);
  const names = (count) => Array.from({ length: count }, (_, index) => `${index}`);
  const file = await encrypt(params, [...names(1023), "kim"], "hello");
  assert.equal(textOf(await decrypt(key, file)), "hello");
  for (const count of [1025, 1e6]) {
    await tooLarge(encrypt(params, names(count), ""), /1024 recipients/);
  }

  works(askPlugin(1024, "kim"));
  for (const count of [1025, 20_000]) refuses(/1024 recipients/, askPlugin(count, "kim"));
});

/** The plugin's errors, when it is to wrap a key so many times for one name. */
function askPlugin(count, name) {
  const command = `-> add-recipient ${works(`byname recipient ${name}`)}\n\n`;
  const end = `-> wrap-file-key\n${base64(Buffer.alloc(16))}\n-> done\n\n`;
  write("request", command.repeat(count) + end + "-> ok\n\n".repeat(count));
  return `age-plugin-byname --age-plugin recipient-v1 < request > reply || exit 3
    grep -q '^-> error' reply || exit 0
    grep -v '^->' reply | base64 -d >&2; exit 1`;
}

test("the plugin writes no header that is too long to read", async () => {
  const long = "x".repeat(4000);
  works(`byname encrypt --to ${long} -o long.age note`);
  const stanza = works("sed '/^--- /Q' long.age | tail -n +2 | wc -c");
  const most = Math.floor((2 * MIB - 70) / stanza);
  works(askPlugin(most, long));
  for (const count of [most + 1, 1024]) refuses(/2 MiB/, askPlugin(count, long));
});

test("a header holds 238 short names under hybrid", () => {
  works("byname setup pq --encryption hybrid && byname extract -m pq/authority.key 238 -o pq.key");
  const toAll = (count) => `byname encrypt -a pq/authority.pub --to-file <(seq ${count}) note`;
  assert.equal(works(`${toAll(238)} | byname decrypt -k pq.key`), "hello");
  for (const count of [239, 1024]) refuses(/2 MiB/, toAll(count));
});

test("a header that is read has 2 MiB, and 1,024 stanzas of 128 arguments", async (t) => {
  capThisProcess(t, 512);
  // The plugin counts only stanzas of its own type, and Kim's is one.
  const stanzas = (count) => () => "-> byname v2\n\n".repeat(count - 2);
  const words = (count) => () => `-> byname${" x".repeat(count)}\n\n`;
  const bytes = (count) => (length) => `-> ${"x".repeat(count - length - 5)}\n\n`;
  for (const [cause, make, most, far] of [
    [/1024 recipients/, stanzas, 1024, 100_000],
    [/128 arguments/, words, 128, 500_000],
    [/2 MiB/, bytes, 2 * MIB],
  ]) {
    write("most.age", await fileWith(make(most)));
    assert.equal(works(`${DECRYPT} most.age`), "hello");
    assert.equal(works("age -d -i kim.key most.age", 512), "hello");
    assert.equal(textOf(await decrypt(key, read("most.age"))), "hello");
    for (const count of far ? [most + 1, far] : [most + 1]) {
      write("over.age", await fileWith(make(count)));
      refuses(cause, `${DECRYPT} over.age`);
      if (count === far) refuses(cause, "age -d -i kim.key over.age", 512);
      await tooLarge(decrypt(key, read("over.age")), cause);
    }
  }
  write("most.age", await fileWith(stanzas(1025)));
  assert.equal(works("age -d -i kim.key most.age", 512), "hello");
  write("over.age", await fileWith(stanzas(1026)));
  refuses(/1024 recipients/, "age -d -i kim.key over.age", 512);
  write("most.age", await fileWith(() => `-> other${" x".repeat(129)}\n\n`.repeat(1025)));
  assert.equal(works("age -d -i kim.key most.age", 512), "hello");

  for (const [cause, start, repeated] of [
    [/2 MiB/, `${VERSION}-> `, "x"],
    [/2 MiB/, `${VERSION}-> other\n`, `${"A".repeat(64)}\n`],
    [/1024 recipients/, VERSION, "-> other\n\n"],
  ]) {
    write("start", start);
    write("piece", repeated.repeat(65536));
    for (const command of [DECRYPT, "byname inspect"]) {
      refuses(cause, `{ cat start; while cat piece; do :; done; } | ${command}`);
    }
    await tooLarge(decrypt(key, endless(start, repeated)), cause);
  }
});

test("the plugin reads 16 MiB", () => {
  const plugin = (role) => `age-plugin-byname --age-plugin ${role}`;
  write("request", `-> ${"x".repeat(16 * MIB - 14)}\n\n-> done\n\n`);
  for (const role of ["recipient-v1", "identity-v1"]) {
    assert.equal(works(`${plugin(role)} < request`), "-> done");
    refuses(/16 MiB/, `{ printf -- '-> x'; tail -c +4 request; } | ${plugin(role)}`);
    refuses(/16 MiB/, `${plugin(role)} < /dev/zero`);
    refuses(/16 MiB/, `{ echo '-> x'; yes ${"A".repeat(64)}; } | ${plugin(role)}`);
  }
  refuses(/16 MiB/, `yes -- $'-> recipient-stanza 0 x\\n' | ${plugin("identity-v1")}`);
});

test("armor starts within 64 KiB", async (t) => {
  capThisProcess(t, 512);
  const armored = textOf(await encrypt(params, "kim", "hello", { armor: true }));
  write("padded", "\n".repeat(64 * KIB - armored.indexOf("\n")) + armored);
  assert.equal(works(`${DECRYPT} padded`), "hello");
  assert.equal(textOf(await decrypt(key, read("padded"))), "hello");
  const cause = /not an encrypted file|an encrypted file is needed/;
  write("padded", "\n".repeat(64 * KIB) + armored);
  for (const input of ["{ echo; cat padded; }", "yes ''"]) refuses(cause, `${input} | ${DECRYPT}`);
  for (const input of [`\n${read("padded")}`, endless("", "\n")]) {
    await assert.rejects(decrypt(key, input), cause);
  }
});

test("scrypt's work factor is 2^20, and a passphrase's file has 1 MiB", async (t) => {
  capThisProcess(t, 512);
  const zeros = (length) => base64(Buffer.alloc(length));
  const locked = (work) =>
    `${VERSION}-> scrypt ${zeros(16)} ${work}\n${zeros(32)}\n--- ${zeros(32)}\n${"x".repeat(32)}`;
  const unlock = "byname inspect locked --passphrase-file";
  write("locked", locked(20));
  write("phrase", "x".repeat(MIB));
  // Only all of the work can show that.
  refuses(/the passphrase is wrong/, `${unlock} phrase`, 1024 + 64);
  write("phrase", "x".repeat(MIB + 1));
  for (const file of ["phrase", "huge", "/dev/zero"]) refuses(/1 MiB/, `${unlock} ${file}`);
  for (const work of [21, 63]) {
    write("locked", locked(work));
    refuses(/at most 2\^20/, `${unlock} note`);
    await tooLarge(IdentityKey.parse(locked(work), { passphrase: "x" }), /at most 2\^20/);
  }
});

test("a key, an authority and a signature have 128 MiB", async (t) => {
  capThisProcess(t, 2048);
  const signature = await sign(key, "hello");
  for (const [text, line, parse] of [
    [key.serialize(), "byname decrypt note.age -k", IdentityKey.parse],
    [params.serialize(), "byname recipient kim -a", PublicParams.parse],
    [authority.serialize(), "byname extract kim -m", Authority.parse],
    [signature, "byname verify --anyone note -s", (file) => verify(params, "kim", "hello", file)],
  ]) {
    write("most", text.padEnd(128 * MIB));
    write("over", text.padEnd(128 * MIB + 1));
    works(`${line} most`, 512);
    await parse(read("most"));
    for (const file of ["over", "huge", "/dev/zero"]) refuses(/128 MiB/, `${line} ${file}`, 512);
    for (const file of [read("over"), HUGE]) await tooLarge(parse(file), /128 MiB/);
  }
});

test("a sealed message has 16 MiB, and its file 48 MiB", async (t) => {
  capThisProcess(t, 1024);
  works("head -c 16M /dev/zero | byname seal --to kim --armor -o sealed", 128);
  write("most", textOf(read("sealed")).padEnd(48 * MIB));
  write("over", textOf(read("sealed")).padEnd(48 * MIB + 1));
  assert.equal(works("byname open -k kim.key most | wc -c", 256), `${16 * MIB}`);
  assert.match(works("byname inspect most", 256), /sealed-message/);
  for (const command of ["byname open -k kim.key", "byname inspect"]) {
    for (const file of ["over", "huge", "< <(cat over)", "/dev/zero"]) {
      refuses(/48 MiB/, `${command} ${file}`, 128);
    }
  }
  for (const input of ["<(head -c 16777217 /dev/zero)", "huge", "/dev/zero"]) {
    refuses(/16 MiB/, `byname seal --to kim ${input}`);
  }
  assert.equal((await open(key, read("most"))).length, 16 * MIB);
  assert.equal((await inspect(read("most"))).type, "sealed-message");
  for (const file of [read("over"), HUGE]) await tooLarge(open(key, file), /48 MiB/);
  for (const file of [read("over"), endless(read("sealed"), "\n".repeat(256))]) {
    await tooLarge(inspect(file), /48 MiB/);
  }
  assert.ok((await seal(params, "kim", HUGE.subarray(0, 16 * MIB))).length > 16 * MIB);
  for (const over of pastLimit(16 * MIB)) await tooLarge(seal(params, "kim", over), /16 MiB/);
});

test("an embedded message has 4 MiB, and in JavaScript a context 16 MiB", async (t) => {
  capThisProcess(t, 512);
  works("head -c 4M /dev/zero | byname sign -k kim.key --embed -o signed");
  assert.equal(works("byname verify --anyone -s signed --recover | wc -c"), `${4 * MIB}`);
  for (const file of ["<(head -c 4194305 /dev/zero)", "huge", "/dev/zero"]) {
    refuses(/4 MiB/, `byname sign -k kim.key --embed ${file}`);
  }
  const signed = await sign(key, HUGE.subarray(0, 4 * MIB), { embed: true });
  assert.equal((await recover(params, "kim", signed)).message.length, 4 * MIB);
  for (const over of pastLimit(4 * MIB)) await tooLarge(sign(key, over, { embed: true }), /4 MiB/);

  const most = HUGE.subarray(0, 16 * MIB);
  await verify(params, "kim", "", await sign(key, "", { context: most }), { context: most });
  await open(key, await seal(params, "kim", "", { aad: most }), { aad: most });
  for (const over of pastLimit(16 * MIB)) {
    await tooLarge(sign(key, "", { context: over }), /16 MiB/);
    await tooLarge(seal(params, "kim", "", { aad: over }), /16 MiB/);
  }
});

test("a list has 256 MiB, its rows 1 MiB, and its title 20 lines", () => {
  const toList = "byname encrypt note --to-file";
  const opens = (mib) => assert.equal(works(`${toList} list | ${DECRYPT}`, mib), "hello");
  write("list", Buffer.alloc(256 * MIB, `kim\n#${"-".repeat(64 * KIB - 6)}\n`));
  opens(2 * 256 + 64);
  refuses(/256 MiB/, `echo >> list; ${toList} list`);
  refuses(/256 MiB/, `rm list; ${toList} huge`);
  refuses(/256 MiB/, `${toList} <(yes)`, 256 + 64);
  refuses(/1 MiB/, `${toList} /dev/zero`);

  const row = (length, fill) => "kim,".padEnd(length, fill);
  for (const list of [
    (length) => `kim\n${"#".repeat(length)}\n`,
    (length) => `id,note\n${row(length, "x")}\n`,
    (length) => `id,note\n${row(length, ",")}`,
    (length) => `id,note\n${'kim,"'.padEnd(length - 1, "\n")}"\n`,
    (length) => `${"id,".padEnd(length, "x,")}\nkim,\n`,
  ]) {
    write("list", list(MIB));
    opens(128);
    for (const length of [MIB + 1, 16 * MIB]) {
      write("list", list(length));
      refuses(/line [12]: .*1 MiB/, `${toList} list`);
    }
  }

  const titled = (lines) => `${"The staff list\n".repeat(lines)}id,note\nkim,\n`;
  write("list", titled(20));
  opens();
  for (const lines of [21, 100_000]) {
    write("list", titled(lines));
    refuses(/at most 20 lines/, `${toList} list`);
  }
});

test("an authority has 16 shares", () => {
  works("byname setup split --shares 16 --threshold 16");
  works("byname extract kim $(printf -- '-m split/share-%s.key ' {1..16}) -o split.key");
  const line = "byname encrypt -a split/authority.pub --to kim note | byname decrypt -k split.key";
  assert.equal(works(line), "hello");
  for (const count of ["17", "9".repeat(40)]) {
    refuses(/at most 16/, `byname setup more --shares ${count} --threshold 2`);
    refuses(/at most 16/, `byname setup more --shares 16 --threshold ${count}`);
  }
});

test("a channel's frame is refused by its length alone", async (t) => {
  capThisProcess(t, 512);
  const prefix = (kind, length) => Uint8Array.of(kind, length >> 16, length >> 8, length);
  const listening = () => Channel.accept(key, null);
  async function opened() {
    const [caller, listener] = [await Channel.connect(key, "kim"), await listening()];
    await listener.receive(caller.takeOutput());
    await caller.receive(listener.takeOutput());
    await listener.receive(caller.takeOutput());
    return listener;
  }
  for (const [make, kind, most] of [
    [listening, 0xc1, 16 * KIB],
    [opened, 0xc5, 64 * KIB + 16],
  ]) {
    assert.equal((await (await make()).receive(prefix(kind, most))).length, 0);
    for (const length of [most + 1, 2 ** 24 - 1]) {
      await assert.rejects((await make()).receive(prefix(kind, length)), failure("malformed"));
    }
  }
});

test("listen has 1,024 handshakes at once, and the oldest makes way", async (t) => {
  // Each thread's stack counts as memory.
  const line =
    "exec byname listen -k kim.key --allow kim --offline --timeout 1h 127.0.0.1:0 < /dev/null";
  const [listener, sockets] = [spawn(...capped(line, 4096)), []];
  t.after(() => (listener.kill(), sockets.forEach((socket) => socket.destroy())));
  const log = on(createInterface(listener.stderr), "line", { close: ["close"] });
  const nextLine = async () => String((await log.next()).value);
  const [, port] = /listening on 127.0.0.1:(\d+)/.exec(await nextLine());
  async function dial() {
    const socket = connect(port, "127.0.0.1").on("error", () => {});
    sockets.push(socket);
    await once(socket, "connect");
    return socket.localPort;
  }

  const ports = [];
  while (ports.length < 1024) ports.push(await dial());
  // The last is heard only once all are accepted, and the first is then still heard.
  for (const index of [1023, 0]) {
    sockets[index].write("GET / HTTP/1.1\r\n");
    assert.match(await nextLine(), new RegExp(`:${ports[index]}: .*does not speak`));
    await once(sockets[index].resume(), "close");
  }
  const waiting = [...ports.slice(1, -1), await dial(), await dial()];
  while (sockets.length < 2000) {
    waiting.push(await dial());
    assert.match(await nextLine(), new RegExp(`:${waiting.shift()}: `));
    sockets.at(-1025).destroy();
  }
  assert.equal(
    works(`byname connect -k kim.key --to kim --timeout 1h 127.0.0.1:${port} < note`),
    "",
  );
});

test("CHAM-64 encrypts 8 MiB", async (t) => {
  capThisProcess(t, 512);
  const encrypted = (data) => cham.ctr("cham-64/128", new Uint8Array(16), new Uint8Array(8), data);
  assert.equal((await encrypted(HUGE.subarray(0, 8 * MIB))).length, 8 * MIB);
  for (const length of [8 * MIB + 1, 128 * MIB]) {
    await tooLarge(encrypted(HUGE.subarray(0, length)), /8 MiB/);
  }
});
