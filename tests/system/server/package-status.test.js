// The npm package's statuses, stamps, generations and trust list, with a real server and the command line.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import {
  Authority,
  decrypt,
  encrypt,
  fetchKey,
  fetchKeys,
  fetchStamp,
  fetchStampedFile,
  fetchStampedSignature,
  fetchStatus,
  finishFetch,
  IdentityKey,
  inspect,
  Keyring,
  recover,
  sign,
  TrustList,
  verify,
} from "byname";

import { failure, readAll, textOf } from "../support/index.js";
import { deployment, KIM, LEE, NO_LIMITS } from "./support/deployment.js";

const [MINUTE, DAY] = [60_000, 86_400_000];

async function company(t, ...setup) {
  const site = deployment(t);
  site.write("server.toml", NO_LIMITS);
  site.write("report", "report");
  await site.byname`setup acme ${setup}`;
  await site.byname`extract -m acme/authority.key ${KIM} -o stolen.key`;
  const running = await site.serve`-m acme/authority.key --config server.toml --init`;
  const [params, stolen] = [await site.params(), await IdentityKey.parse(site.read("stolen.key"))];
  return { site, running, server: running.url, params, stolen };
}

function inMemory() {
  const saved = new Map();
  return { saved, load: (name) => saved.get(name), save: (name, bytes) => saved.set(name, bytes) };
}

for (const setup of [[], ["--post-quantum"]]) {
  test(`after a reissue, one invitation opens old and new files: setup ${setup}`, async (t) => {
    const { site, server, params, stolen } = await company(t, ...setup);
    const before = await encrypt(await fetchStatus(params, { server }), KIM, "old");
    await site.byname`revoke ${KIM} --reissue`;
    const current = await fetchStatus(params, { server, refresh: true });
    const after = await encrypt(current, KIM, "new");
    await assert.rejects(decrypt(stolen, after), failure("no-matching-key"));

    const request = async (more) => ({
      ...{ servers: server, params, credential: await site.invite(KIM) },
      ...more,
    });
    for (const file of [undefined, before, after]) {
      const keys = await fetchKeys(await request({ file }));
      assert.deepEqual(
        keys.map(({ identity, use }) => [identity.generation, use]),
        [
          [1, "both"],
          [0, "decrypt"],
        ],
      );
      site.write("kim.key", keys.map((key) => key.serialize()).join(""));
      await finishFetch(keys[1]);
    }
    await site.byname`fetch --server ${server} --invite ${await site.invite(KIM)} -o cli.key`;
    assert.equal((await IdentityKey.parse(site.read("cli.key"))).identity.generation, 1);
    assert.equal((await fetchKey(await request())).identity.generation, 1);

    for (const [text, file] of Object.entries({ old: before, new: after })) {
      assert.equal(textOf(await decrypt(await fetchKey(await request({ file })), file)), text);
      assert.equal(textOf(await decrypt(await Keyring.parse(site.read("cli.key")), file)), text);
      site.write("file.age", file);
      assert.equal((await site.byname`decrypt -k kim.key file.age`).stdout, text);
    }
  });
}

test("a stamp from before a theft keeps a signature valid, here and on the command line", async (t) => {
  const { site, server, params, stolen } = await company(t, "--period", "year");
  const [context, stream] = ["deal", () => new Blob(["report"]).stream()];
  const plain = await sign(stolen, "report", { context });
  site.write("cli.sig", plain);
  await site.byname`stamp -s cli.sig --context deal --server ${server} report`;
  const early = [
    await fetchStampedSignature(stolen, stream(), { server, context }),
    await fetchStamp(params, stream(), plain, { server, context }),
    site.read("cli.sig"),
  ];
  await sleep(1100);
  await site.byname`revoke ${KIM} --reissue`;
  const late = await fetchStampedSignature(stolen, "report", { server, context });
  const current = await fetchStatus(params, { server });
  site.write("now.status", current.status.serialize());

  const flags = ["--status", "now.status", "--context", context, "--from", KIM];
  for (const signature of early) {
    const { stampedAt } = await inspect(signature);
    const verified = await verify(current, KIM, "report", signature, { context, details: true });
    assert.deepEqual(verified, { signer: stolen.identity, stampedAt });
    site.write("report.sig", signature);
    const { stderr, stdout } = await site.byname`verify ${flags} -s report.sig report`;
    assert.ok((stderr + stdout).includes(`stamped at ${stampedAt}`));
  }
  for (const signature of [plain, late])
    await assert.rejects(
      verify(current, KIM, "report", signature, { context }),
      failure("revoked"),
    );

  t.mock.timers.enable({ apis: ["Date"], now: Date.now() + 3650 * DAY });
  const authority = await Authority.parse(site.read("acme/authority.key"));
  const reissued = [{ id: KIM, generation: 1, since: new Date(Date.now() - 3650 * DAY) }];
  const later = await params.withStatus(await authority.signStatus({ reissued }));
  assert.deepEqual(await verify(later, KIM, "report", early[0], { context }), stolen.identity);
  await assert.rejects(
    verify(later, KIM, "report", early[0], { context, at: new Date() }),
    failure("expired"),
  );
});

test("only a valid signature is stamped, once, and by a server that is known", async (t) => {
  const { running, server, params, stolen } = await company(t, "--signature", "tso-bls12381");
  const stamp = (data, signature, options = { server }) =>
    fetchStamp(params, data, signature, options);
  const embedded = await sign(stolen, "report", { embed: true });
  const stamped = await stamp("report", embedded);
  assert.equal((await recover(params, KIM, stamped)).stampedAt.length, 20);

  await assert.rejects(stamp("other", embedded), failure("bad-signature"));
  await assert.rejects(stamp("report", stamped), failure("wrong-object", /already/));
  await assert.rejects(stamp("report", embedded, {}), failure("invalid-argument", /no server/));
  await assert.rejects(stamp("a", await sign(stolen, "a", { compact: true })), {
    name: "BynameError",
  });
  await running.stop();
  await assert.rejects(stamp("report", embedded), failure("unavailable"));
});

for (const setup of [
  [],
  ["--signature", "hess-bls12381", "--encryption", "hybrid"],
  ["--post-quantum"],
]) {
  test(`a stamped file outlives its sender's key, if it ended in time: setup ${setup}`, async (t) => {
    const { site, running, server, params, stolen } = await company(t, ...setup);
    await site.byname`extract -m acme/authority.key ${LEE} -o lee.key`;
    const lee = await IdentityKey.parse(site.read("lee.key"));
    const stamped = (data, more) =>
      fetchStampedFile(params, LEE, data, { sign: stolen, server, ...more });
    await site.byname`encrypt --to ${LEE} --sign stolen.key --server ${server} -o cli.age report`;
    const early = [
      await stamped("report"),
      await readAll(await stamped(new Blob(["report"]))),
      site.read("cli.age"),
    ];
    const unstamped = await encrypt(params, LEE, "report", { sign: stolen });
    // These have their first stamps, and get their second ones when they are read.
    const [endsLate, neverEnds] = [await stamped(new Blob(["a"])), await stamped(new Blob(["a"]))];
    await sleep(1100);
    await site.byname`revoke ${KIM}`;
    const authorities = await fetchStatus(params, { server });
    site.write("now.status", authorities.status.serialize());

    for (const file of early) {
      const { data, sender } = await decrypt(lee, file, { authorities, from: KIM, details: true });
      assert.equal(textOf(data), "report");
      site.write("report.age", file);
      const { stderr } =
        await site.byname`decrypt -k lee.key --status now.status --from ${KIM} report.age`;
      assert.ok(stderr.includes(`stamped at ${sender.stampedAt}`), stderr);
    }
    for (const file of [unstamped, await readAll(endsLate)])
      await assert.rejects(decrypt(lee, file, { authorities }), failure("revoked"));

    await assert.rejects(
      stamped("a", { server: undefined }),
      failure("invalid-argument", /no server/),
    );
    await assert.rejects(stamped("a", { sign: undefined }), failure("invalid-argument", /sign/));
    await running.stop();
    await assert.rejects(stamped("a"), failure("unavailable"));
    await assert.rejects(readAll(neverEnds), failure("unavailable"));
  });
}

test("a status is cached for five minutes, and serves for seven days", async (t) => {
  const { site, running, server, params } = await company(t);
  const warnings = [];
  const onWarning = ({ message }) => warnings.push(message);
  const follow = (more) => fetchStatus(params, { server, onWarning, ...more });
  const first = await follow();
  await site.byname`revoke ${LEE}`;
  assert.equal((await follow()).status, first.status);

  t.mock.timers.enable({ apis: ["Date"], now: Date.now() + 5 * MINUTE });
  await assert.rejects(encrypt(await follow(), LEE, ""), failure("revoked"));
  assert.deepEqual(warnings, []);

  await running.stop();
  t.mock.timers.tick(6 * DAY);
  await assert.rejects(encrypt(await follow(), LEE, ""), failure("revoked"));
  assert.match(warnings.pop(), /6 days old/);
  await assert.rejects(follow({ refresh: true }), failure("unavailable"));
  t.mock.timers.tick(DAY);
  await assert.rejects(follow(), failure("stale-status", /offline: true/));
  await assert.rejects(fetchStatus(params), failure("stale-status"));
  await assert.rejects(encrypt(await follow({ offline: true }), LEE, ""), failure("revoked"));

  await assert.rejects(follow({ storage: inMemory() }), failure("no-status", /offline: true/));
  assert.equal((await follow({ storage: inMemory(), offline: true })).status, undefined);
  assert.match(warnings.pop(), /no revocation is seen/);
});

test("no older status follows a newer one, and parameters with an expired one recover", async (t) => {
  const { site, server, params } = await company(t);
  const storage = inMemory();
  assert.equal(await fetchStatus(params, { storage }), params);
  const older = await fetchStatus(params, { server, storage });
  await site.byname`revoke ${LEE}`;
  await fetchStatus(older, { server, storage, refresh: true });
  await assert.rejects(fetchStatus(older, { storage }), failure("stale-status", /older/));

  const authority = await Authority.parse(site.read("acme/authority.key"));
  t.mock.timers.enable({ apis: ["Date"], now: Date.now() - 30 * DAY });
  const expired = await params.withStatus(await authority.signStatus());
  t.mock.timers.reset();
  const current = await fetchStatus(expired, { server, storage: inMemory() });
  assert.equal(current.status.entryCount, 1);
});

test("a failing storage, an abort and wrong options are reported", async (t) => {
  const { server, params } = await company(t);
  const [fail, codes] = [() => Promise.reject(new RangeError()), []];
  const follow = (more) => fetchStatus(params, { server, ...more });
  const onWarning = ({ code }) => codes.push(code);
  assert.ok((await follow({ storage: { load() {}, save: fail }, onWarning })).status);
  assert.deepEqual(codes, ["storage-failed"]);
  await assert.rejects(follow({ storage: { load: fail, save() {} } }), RangeError);
  await assert.rejects(follow({ signal: AbortSignal.abort() }), { name: "AbortError" });
  for (const options of [
    { storage: {} },
    { storage: { load: () => "text", save() {} } },
    { offline: true, refresh: true },
    { server: undefined, refresh: true },
  ]) {
    await assert.rejects(follow(options), failure("invalid-argument"));
  }
});

test("each side reads the status that the other signs", async (t) => {
  const { site, params } = await company(t);
  await site.byname`revoke ${LEE}`;
  await site.byname`status -m acme/authority.key -o cli.status`;
  const current = await params.withStatus(site.read("cli.status"));
  await assert.rejects(encrypt(current, LEE, ""), failure("revoked"));

  const authority = await Authority.parse(site.read("acme/authority.key"));
  const reissued = [{ id: KIM, generation: 3, since: new Date() }];
  site.write("js.status", (await authority.signStatus({ reissued, serial: 9 })).serialize());
  await site.byname`encrypt --status js.status --to ${KIM} -o report.age report`;
  assert.equal((await inspect(site.read("report.age"))).recipients[0].identity.generation, 3);
});

test("the command line's trust list chooses the authority and its server", async (t) => {
  const { site, server, params, stolen } = await company(t);
  const partner = await Authority.generate({ encryption: "hybrid" });
  site.write("partner.pub", partner.publicParams.serialize());
  await site.byname`trust add ${server} --domain example.org --fingerprint ${params.fingerprint}`;
  await site.byname`trust add partner.pub --domain partner.example`;
  const read = () => TrustList.parse(site.read(".config/byname/trust.json"));
  const list = await read();
  assert.deepEqual(list.fingerprints, [partner.publicParams.fingerprint, params.fingerprint]);
  assert.equal((await list.forRecipient("max@partner.example")).encryption, "hybrid");
  await assert.rejects(list.forRecipient("max"), failure("wrong-authority", /max/));

  const listed = await fetchStatus(await list.forRecipient(KIM));
  assert.equal(listed.status.authority, params.fingerprint);
  const key = await fetchKey({ params: listed, credential: await site.invite(KIM) });
  assert.deepEqual(key.identity, stolen.identity);
  const impostor = await sign(await partner.extract(KIM), "report");
  await assert.rejects(list.forSignature(impostor), failure("wrong-authority"));

  const plain = await sign(key, "report");
  const stamped = await fetchStamp(await list.forSignature(plain), "report", plain);
  await sleep(1100);
  await site.byname`setup next`;
  await site.byname`trust add next/authority.pub --domain example.org`;
  const rotated = await read();
  await assert.rejects(rotated.forSignature(plain), failure("cut-off"));
  const earlier = await rotated.forSignature(stamped);
  assert.deepEqual(await verify(earlier, KIM, "report", stamped), key.identity);
});
