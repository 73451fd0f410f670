import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Authority, receivePacket, sendPacket } from "byname";

import { failure, textOf } from "../../tests/system/support/index.js";

const authority = await Authority.generate();
const params = authority.publicParams;
const [sensor, gateway] = await Promise.all(
  ["sensor-1", "gateway"].map((it) => authority.extract(it)),
);

for (const options of [{}, { encryption: "hybrid", signature: "hybrid", period: "month" }]) {
  test(`a sealed packet passes once under ${JSON.stringify(options)}`, async () => {
    const own = await Authority.generate(options);
    const [from, keys, windows] = [await own.extract("a"), await own.extract("b"), new Map()];
    const packet = await sendPacket(from, 2n ** 64n - 1n, "21.5", { to: "b" });
    const receive = (more) => receivePacket(own.publicParams, "a", packet, windows, more);
    await assert.rejects(receive(), failure("no-matching-key"));
    const { payload, ...rest } = await receive({ keys });
    assert.deepEqual(
      [textOf(payload), rest],
      ["21.5", { from: from.identity, counter: 2n ** 64n - 1n, sealed: true }],
    );
    await assert.rejects(receive({ keys }), failure("replayed"));
  });
}

test("what is refused changes no window", async () => {
  const [packet, windows] = [await sendPacket(sensor, 5, "21.5"), new Map()];
  const forged = await sendPacket(
    await (await Authority.generate()).extract("sensor-1"),
    2n ** 63n,
    "",
  );
  for (const [from, bytes, code] of [
    [null, forged, "bad-signature"],
    [null, packet.subarray(0, 50), "malformed"],
    [null, Buffer.from(packet).toString("base64"), "invalid-argument"],
    [["gateway", "sensor-10"], packet, "wrong-signer"],
    [() => "yes", packet, "wrong-signer"],
    [async () => false, packet, "wrong-signer"],
    [undefined, packet, "invalid-identity"],
  ])
    await assert.rejects(receivePacket(params, from, bytes, windows), (it) =>
      /invalid/.test(code) ? /invalid/.test(it.code) : it.code === code,
    );
  assert.equal(windows.size, 0);
  await receivePacket(params, ({ id }) => id.startsWith("sensor-"), packet, windows, {
    keys: gateway,
  });
  await assert.rejects(receivePacket(params, null, packet, {}), failure("invalid-argument"));
  await assert.rejects(
    receivePacket(params, null, packet, { get: () => "{}", set() {} }),
    failure("storage-failed"),
  );
  for (const counter of [-1, 1.5, 2 ** 53, 2n ** 64n, "1"])
    await assert.rejects(sendPacket(sensor, counter, ""), failure("invalid-argument"));
});

test("copies that race through a slow store pass once, and only if it saves", async () => {
  const [packet, map] = [await sendPacket(sensor, 1, "x"), new Map()];
  const full = { get: () => undefined, set: () => Promise.reject(new Error("disk full")) };
  await assert.rejects(receivePacket(params, null, packet, full), /disk full/);
  const slow = {
    get: (name) => sleep(5, map.get(name)),
    set: (...entry) => sleep(5).then(() => map.set(...entry)),
  };
  const outcomes = await Promise.allSettled(
    [1, 2, 3].map(() => receivePacket(params, null, packet, slow)),
  );
  assert.deepEqual(outcomes.map((it) => it.reason?.code).sort(), [
    "replayed",
    "replayed",
    undefined,
  ]);
});

test("an epoch that has ended has its grace", async () => {
  const packet = await sendPacket(await authority.extract({ id: "old", epoch: "2020" }), 1, "");
  await assert.rejects(receivePacket(params, "old", packet, new Map()), failure("expired"));
  await receivePacket(params, "old", packet, new Map(), { graceSeconds: 2 ** 31 });
});
