import assert from "node:assert/strict";
import { test } from "node:test";

import { decrypt, encrypt } from "byname";

import { kim, seededBytes } from "../../tests/system/support/index.js";

test("5 GiB pass in bounded memory", async () => {
  const { params, key } = await kim();
  const [chunk, count] = [Buffer.from(seededBytes("chunk", 2 ** 20)), 5 * 1024];
  const doubled = Buffer.concat([chunk, chunk]);
  let [length, peak] = [0, 0];
  const before = process.memoryUsage.rss();
  for await (const piece of await decrypt(
    key,
    await encrypt(params, key.identity, ReadableStream.from(Array(count).fill(chunk))),
  )) {
    assert.ok(
      doubled
        .subarray(length % chunk.length)
        .subarray(0, piece.length)
        .equals(piece),
    );
    length += piece.length;
    peak = Math.max(peak, process.memoryUsage.rss());
  }
  assert.equal(length, count * chunk.length);
  assert.ok(peak - before < 200 * 2 ** 20, `${peak - before}`);
});
