// The command line, the npm package and a Rust program run one client, and so decide alike.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { decrypt, fetchKey } from "byname";

import { BUILD, failure, textOf } from "../support/index.js";
import { deployment, KIM, LEE, NO_LIMITS } from "./support/deployment.js";
import { startProvider } from "./support/provider.js";
import { relay } from "./support/relay.js";

/** A server whose authority `new` has replaced `acme`. */
async function rotated(t, ...setup) {
  const [site, provider] = [deployment(t), await startProvider(t)];
  site.write("server.toml", NO_LIMITS + provider.policy());
  site.write("note", "hello");
  site.write("token", await provider.token(KIM));
  await site.byname`setup acme`;
  await site.byname`setup new ${setup}`;
  const server = await site.serve`-m new/authority.key -m acme/authority.key
    --config server.toml --init`;
  const params = [await site.params("new"), await site.params()];
  const options = { servers: server.url, params, credential: site.read("token").toString() };
  return { site, server, options };
}

for (const encryption of ["bf-bls12381", "hybrid"]) {
  test(`fetchKey finds the key of an older file, under ${encryption} today`, async (t) => {
    const { site, options } = await rotated(t, "--encryption", encryption);
    async function opens(file, identity) {
      const key = await fetchKey({ ...options, file, identity });
      assert.deepEqual(
        [key.use, textOf(await decrypt(key, site.read("file")))],
        ["decrypt", "hello"],
      );
    }

    await site.byname`encrypt --to ${LEE} --to ${KIM} --armor -o file note`;
    await opens(site.read("file").toString());
    await assert.rejects(opens(site.read("file"), "jo"), failure("no-matching-key", /not for/));
    const onlyNew = fetchKey({ ...options, params: options.params[0], file: site.read("file") });
    await assert.rejects(onlyNew, failure("wrong-authority"));

    await site.byname`encrypt --to ${KIM} --hide-recipients -o file note`;
    await opens(site.read("file"));
    await opens(new Blob([site.read("file")]), KIM);
    await assert.rejects(opens(site.read("note")), failure("malformed"));
  });
}

test("a Rust program opens a file from before a rotation", async (t) => {
  const { site, server } = await rotated(t);
  await site.byname`encrypt --to ${LEE} --to ${KIM} -o file note`;
  const args = [server.url, "new/authority.pub", "token", "file"];
  const run = promisify(execFile)(join(BUILD, "examples/fetch"), args, { cwd: site.folder });
  assert.equal((await run).stdout, "hello");
});

test("both clients wait when they are rate-limited, and a signal ends the wait", async (t) => {
  const { site, server, options } = await rotated(t);
  let [refusals, onRefusal] = [0, () => {}];
  const limited = { error: "rate-limited", message: "wait" };
  const reply = (body) => (refusals-- > 0 ? (onRefusal(), limited) : body);
  const { url } = await relay(t, server, { reply });

  refusals = 1;
  await site.byname`fetch --server ${url} --token-file token -a new/authority.pub`;
  refusals = 1;
  assert.equal((await fetchKey({ ...options, servers: url })).identity.id, KIM);
  assert.equal(refusals, -1);

  const controller = new AbortController();
  [refusals, onRefusal] = [Infinity, () => controller.abort(new RangeError())];
  await assert.rejects(
    fetchKey({ ...options, servers: url, signal: controller.signal }),
    RangeError,
  );
});
