// Message recovery, and signers who are heard often.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { inspect, PublicParams, recover, sign, verify } from "byname";

import {
  failure,
  kim,
  ROOT,
  seededBytes,
  textOf,
  watchInstances,
  workspace,
} from "./support/index.js";

const instances = watchInstances();
const memory = () => instances.reduce((sum, { memory }) => sum + memory.buffer.byteLength, 0);
const KIM = "kim@example.org";

for (const [signature, length] of [
  ["tso-bls12381", 80],
  ["tso-ss1536", 224],
]) {
  test(`${signature} gives messages back, here and on the command line`, async () => {
    const [{ params, key }, cli] = [await kim({ signature }), workspace()];
    cli.write("authority.pub", params.serialize());
    cli.write("kim.key", key.serialize());
    for (const message of [0, 15, 16, 200_000].map((size) => seededBytes("message", size))) {
      cli.write("message", message);
      for (const compact of [false, true]) {
        const ours = await sign(key, new Blob([message]), { embed: true, compact, context: "c" });
        if (compact) assert.equal(ours.length, length + Math.max(0, message.length - 15));
        const flags = ["--context", "c", ...(compact ? ["--compact"] : [])];
        const theirs = cli.byname("sign", "-k", "kim.key", "--embed", ...flags, "message");
        for (const signed of [ours, theirs]) {
          const found = await recover(params, KIM, signed, { context: "c" });
          assert.deepEqual(found, { signer: { id: KIM }, message });
        }
        cli.write("signed", ours);
        const verifying = ["verify", "-a", "authority.pub", "--from", KIM, "--context", "c"];
        assert.ok(cli.byname(...verifying, "-s", "signed", "--recover").equals(message));
      }
    }
  });
}

test("no message is given unless everything holds", async (t) => {
  const [{ authority, params, key }, other] = [
    await kim({ signature: "tso-bls12381" }),
    await kim(),
  ];
  const [named, compact] = await Promise.all(
    [false, true].map((compact) => sign(key, "approved", { embed: true, compact })),
  );
  assert.equal(textOf((await recover([other.params, params], null, named)).message), "approved");
  assert.equal((await inspect(named)).holdsMessage, true);
  assert.deepEqual(await verify(params, null, "approved", named), { id: KIM });

  const expired = await authority.extract({ id: KIM, epoch: "2001" });
  t.mock.timers.enable({ apis: ["Date"], now: Date.parse("2001-06-01") });
  const late = await sign(expired, "", { embed: true });
  t.mock.timers.reset();
  const refusals = [
    [() => verify(params, null, "refused", named), "bad-signature", /holds another message/],
    [() => recover(params, "lee", named), "wrong-signer"],
    [() => recover(params, "lee", Buffer.from(named)), "wrong-signer"],
    [() => recover(params, "lee", compact), "bad-signature"],
    [() => recover(params, KIM, compact, { context: "other" }), "bad-signature"],
    [() => recover(params, KIM, compact.subarray(0, 79)), "bad-signature", /length/],
    [
      () => recover(params, null, compact),
      "invalid-argument",
      /pass the signer and exactly one authority/,
    ],
    [() => recover(params, undefined, named), "invalid-argument"],
    [() => recover(params, KIM, 7), "invalid-argument"],
    [() => recover(params, KIM, named, { embed: true }), "invalid-argument", /unknown option/],
    [() => recover(params, KIM, late), "expired", /at: "signed"/],
    ...[{}, { compact: true }, { compact: true, embed: true }].map((form) => [
      () => sign(expired, "", form),
      "expired",
    ]),
    [() => recover(other.params, KIM, named), "wrong-authority"],
    [() => recover(other.params, KIM, compact), "unsupported", /no message recovery/],
    [async () => recover(params, KIM, await sign(key, "")), "wrong-object", /holds no message/],
    [() => sign(other.key, "", { embed: true }), "unsupported", /no message recovery/],
    [() => sign(key, new Uint8Array(2 ** 22 + 1), { embed: true }), "too-large", /4 MiB/],
  ];
  for (const [call, code, cause] of refusals) await assert.rejects(call, failure(code, cause));
});

test("an endless stream is refused and cancelled", async () => {
  const { key } = await kim({ signature: "tso-bls12381" });
  let isCancelled = false;
  const endless = new ReadableStream({
    pull: (controller) => controller.enqueue(new Uint8Array(65_536)),
    cancel: () => void (isCancelled = true),
  });
  await assert.rejects(sign(key, endless, { embed: true }), failure("too-large"));
  assert.ok(isCancelled);
});

test("a compact signature that looks like an armored one gives its own message", async () => {
  const read = (name) => readFileSync(join(ROOT, "crates/cli/tests/lookalike", name));
  assert.equal((await inspect(read("packet"))).type, "signature");
  const { message } = await recover(
    await PublicParams.parse(read("authority.pub")),
    KIM,
    read("packet"),
  );
  assert.match(textOf(message), /^a line that is longer/);

  const params = await PublicParams.parse(read("expired/authority.pub"));
  const late = recover(params, { id: KIM, epoch: "2001" }, read("expired/packet"));
  await assert.rejects(late, failure("expired"));
});

test("a compact signature that begins as a detached one does is judged as compact", async () => {
  const { params, key } = await kim({ signature: "tso-bls12381" });
  const signature = await sign(key, "", { compact: true });
  signature.set([0xb5, 0x01]);
  await assert.rejects(verify(params, KIM, "other", signature), failure("bad-signature"));
});

test("signatures that fail build no tables", async () => {
  const { params, key } = await kim({ signature: "tso-ss1536" });
  const signed = await sign(key, "", { compact: true });
  await verify(params, KIM, "", signed);
  const before = memory();
  for (let count = 0; count < 40; count++) {
    await assert.rejects(verify(params, `made up ${count >> 1}`, "", signed));
  }
  assert.ok(memory() - before < 2 ** 20);
});

for (const signature of ["vbnn-ristretto255", "vbnn-p256", "tso-bls12381", "hess-bls12381"]) {
  test(`${signature}: signers who come again get the same verdicts, in bounded memory`, async () => {
    const { authority, params } = await kim({ signature });
    const hear = async (first, count) => {
      for (let serial = first; serial < first + count; serial++) {
        const [id, key] = [
          `sensor-${serial}`,
          await authority.extract(`sensor-${serial}`, { use: "sign" }),
        ];
        const signed = await sign(key, "21.5", { compact: true });
        key.dispose();
        for (let round = 0; round < 3; round++) await verify(params, id, "21.5", signed);
        if (serial % 50 > 0) continue;
        await assert.rejects(verify(params, id, "31.5", signed), failure("bad-signature"));
        await assert.rejects(verify(params, "other", "21.5", signed), failure("bad-signature"));
      }
      return memory();
    };
    const count = signature.startsWith("hess") ? 1 : 140;
    const full = await hear(0, count);
    // Without a bound, their tables would take at least 1.6 MiB more.
    assert.ok((await hear(count, count)) - full < 2 ** 19);
  });
}
