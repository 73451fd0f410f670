import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { createReadStream, createWriteStream, openAsBlob } from "node:fs";
import { truncate } from "node:fs/promises";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { decrypt, encrypt, inspect, sign, verify } from "byname";

import { failure, kim, readAll, seededBytes, workspace } from "../../tests/system/support/index.js";

const { authority, params, key } = await kim();
const [to, data] = [key.identity, seededBytes("data", 300_000)];
const file = await encrypt(params, to, data);

/** Gives `next(index)` until that is undefined, and records what is done to it. */
function source(next) {
  const log = { pulls: 0, cancelled: [] };
  const underlying = {
    async pull(controller) {
      const chunk = await next(log.pulls++);
      if (chunk) controller.enqueue(chunk);
      else controller.close();
    },
    cancel: (reason) => void log.cancelled.push(reason),
  };
  return Object.assign(log, { stream: new ReadableStream(underlying, { highWaterMark: 0 }) });
}

const inChunks = (bytes, length) =>
  source(
    (index) =>
      index * length < bytes.length && bytes.subarray(index * length, (index + 1) * length),
  );
const endless = () => source(() => data);
const never = () => new Promise(() => {});

test("Blobs and streams give streams, however they are cut", async () => {
  const armored = await readAll(await encrypt(params, to, new Blob([data]), { armor: true }));
  for (const length of [13, 65_536, 65_552, 1e6]) {
    const encrypted = await encrypt(params, to, inChunks(data, length).stream);
    assert.ok(encrypted instanceof ReadableStream);
    assert.deepEqual(await readAll(await decrypt(key, encrypted)), data);
    for (const bytes of [file, armored])
      assert.deepEqual(await readAll(await decrypt(key, inChunks(bytes, length).stream)), data);
    await verify(params, to, inChunks(data, length).stream, await sign(key, data));
  }
  const empty = await encrypt(params, to, source((index) => index < 3 && new Uint8Array()).stream);
  assert.equal((await readAll(await decrypt(key, new Blob([await readAll(empty)])))).length, 0);
});

test("files go through Node's own streams and Blobs", async () => {
  const { folder, read, write } = workspace();
  const large = seededBytes("large", 9e6);
  write("plain", large);
  await pipeline(
    await encrypt(params, to, createReadStream(join(folder, "plain"))),
    createWriteStream(join(folder, "file")),
  );
  await pipeline(
    await decrypt(key, await openAsBlob(join(folder, "file"))),
    createWriteStream(join(folder, "back")),
  );
  assert.ok(read("back").equals(large));
});

test("nothing is read ahead of the reader, and cancelling reaches the source", async () => {
  const input = endless();
  const reader = (await decrypt(key, await encrypt(params, to, input.stream))).getReader();
  await reader.read();
  await setTimeout(100);
  assert.equal(input.pulls, 1);
  await reader.cancel("enough");
  await setTimeout(10);
  assert.deepEqual(input.cancelled, ["enough"]);
});

test("inspecting and a wrong key read only the header", async () => {
  const eve = await authority.extract("eve");
  for (const read of [
    inspect,
    (stream) => assert.rejects(decrypt(eve, stream), failure("no-matching-key")),
  ]) {
    const input = inChunks(file, 70_000);
    await read(input.stream);
    assert.deepEqual([input.pulls, input.cancelled.length], [1, 1]);
  }
});

test("progress rises to the whole input", async () => {
  for (const [run, total, bytes] of [
    [(options) => encrypt(params, to, data, options), data.length, data.length],
    [
      async (options) => readAll(await decrypt(key, new Blob([file]), options)),
      file.length,
      file.length,
    ],
    [(options) => sign(key, inChunks(data, 100_000).stream, options), undefined, data.length],
  ]) {
    const seen = [];
    await run({ onProgress: (progress) => seen.push(progress) });
    assert.ok(
      seen.length >= 3 && seen.every((each, index) => each.bytes > (seen[index - 1]?.bytes ?? 0)),
    );
    assert.deepEqual(seen.at(-1), { bytes, total });
  }
});

test("a signal ends work that is busy, stalled, idle or not begun", async () => {
  const drain = async (stream) => (await stream).pipeTo(new WritableStream());
  for (const [input, run] of [
    [endless(), (stream, options) => drain(encrypt(params, to, stream, options))],
    [endless(), (stream, options) => sign(key, stream, options)],
    [source(() => new Uint8Array()), (stream, options) => sign(key, stream, options)],
    [source(never), (stream, options) => drain(encrypt(params, to, stream, options))],
    [source(never), (stream, options) => decrypt(key, stream, options)],
    [inChunks(file, 1000), (stream, options) => decrypt(never, stream, options)],
    [
      endless(),
      async (stream, options) => (await encrypt(params, to, stream, options)).getReader().closed,
    ],
  ]) {
    const controller = new AbortController();
    setTimeout(60).then(() => controller.abort("stop"));
    await assert.rejects(
      run(input.stream, { signal: controller.signal }),
      (reason) => reason === "stop",
    );
    assert.deepEqual(input.cancelled, ["stop"]);
  }
  const signal = AbortSignal.timeout(20);
  await assert.rejects(encrypt(params, to, new Uint8Array(2 ** 29), { signal }), {
    name: "TimeoutError",
  });
  await assert.rejects(decrypt(key, file, { signal }), { name: "TimeoutError" });
});

test("a signal that is used again and again collects no listeners", async () => {
  const { signal } = new AbortController();
  await readAll(
    await decrypt(() => key, await encrypt(params, to, new Blob([data]), { signal }), { signal }),
  );
  await (await encrypt(params, to, endless().stream, { signal })).cancel();
  assert.equal(getEventListeners(signal, "abort").length, 0);
});

test("a stream that fails never looks complete", async () => {
  const broken = source((index) => (index < 2 ? data : Promise.reject(new URIError())));
  await assert.rejects(readAll(await encrypt(params, to, broken.stream)), URIError);
  await assert.rejects(
    readAll(await decrypt(key, new Blob([file.subarray(0, -1)]))),
    failure("decryption-failed"),
  );
  await assert.rejects(
    readAll(await encrypt(params, to, source(() => "text").stream)),
    failure("invalid-argument", /chunk/),
  );

  const locked = endless().stream;
  locked.getReader();
  await assert.rejects(encrypt(params, to, locked), failure("invalid-argument", /being read/));

  for (const when of [1, 2]) {
    let pieces = 0;
    const moved = data.slice();
    const onProgress = () =>
      ++pieces === when && structuredClone(moved, { transfer: [moved.buffer] });
    await assert.rejects(
      encrypt(params, to, moved, { onProgress }),
      failure("invalid-argument", /transferred/),
    );
  }
});

test("a stream that was read is not taken for an empty one", async () => {
  const generate = async function* () {
    yield data;
  };
  for (const stream of [Readable.from([data]), generate(), new Blob([data]).stream()]) {
    const [first, second] = [sign(key, stream), encrypt(params, to, stream)];
    await assert.rejects(second, failure("invalid-argument", /has been read/));
    await verify(params, to, data, await first);
  }
  const drained = Readable.from([data]);
  await drained.toArray();
  await assert.rejects(sign(key, drained), failure("invalid-argument", /has been read/));
  const repeatable = { [Symbol.asyncIterator]: generate };
  await verify(params, to, repeatable, await sign(key, repeatable));
});

test("a Node stream's early error is reported, and does not end the process", async () => {
  const stream = await encrypt(params, to, createReadStream(join(workspace().folder, "missing")));
  await setTimeout(50);
  await assert.rejects(readAll(stream), { code: "ENOENT" });
});

test("the input is closed however the work ends", async () => {
  for (const run of [
    async (stream) => (await encrypt(params, to, stream)).cancel(),
    (stream) => assert.rejects(sign(key, stream, { signal: AbortSignal.abort() })),
    (stream) =>
      assert.rejects(
        Promise.all([sign(key, stream, { signal: AbortSignal.timeout(20) }), setTimeout(200)]),
      ),
    (stream) => assert.rejects(encrypt(params, "a@b, c@d", stream)),
    (stream) => assert.rejects(decrypt("no key", stream)),
    (stream) => assert.rejects(verify(params, to, stream, "no signature")),
  ]) {
    const [node, web] = [new PassThrough(), source(never)];
    await Promise.all([run(node), run(web.stream)]);
    assert.deepEqual([node.destroyed, web.cancelled.length], [true, 1]);
  }
});

test("a key that is disposed of finishes no signature", async () => {
  const [doomed, stream] = [await authority.extract("kim"), new PassThrough()];
  const signing = sign(doomed, stream);
  await setTimeout(20);
  doomed.dispose();
  stream.end();
  await assert.rejects(signing, failure("disposed"));
});

test("the Blob of a file over 4 GiB is read to its end", async () => {
  const { folder, write } = workspace();
  write("sparse", "");
  await truncate(join(folder, "sparse"), 2 ** 32 + 1000);
  const reader = (await encrypt(params, to, await openAsBlob(join(folder, "sparse")))).getReader();
  // Node 20 gives its size as 1000.
  for (let length = 0; length < 1e6;) length += (await reader.read()).value.length;
  await reader.cancel();
});
