// The installed package in the runtimes other than Node and browsers, each at its default settings.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { build } from "esbuild";

import {
  deployment,
  eventually,
  freeAddress,
  KIM,
} from "../../tests/system/server/support/deployment.js";
import { textOf } from "../../tests/system/support/index.js";
import { EXPECTED, project, tarball } from "./project.js";

// They are large, so they are not among the tools that `npm install` of the repository fetches.
const RUNTIMES = ["jest@30.5.2", "jest-environment-jsdom@30.5.2", "workerd@1.20261217.1"];
const IMPORTS = `
  import * as byname from "byname";
  import CryptID from "byname/cryptid";
  import * as primitives from "byname/primitives";
  import { exercise } from "./exercise.js";`;

const app = project("--ignore-scripts", tarball(), ...RUNTIMES);
const program = (name) => join(app.folder, "node_modules/.bin", name);

for (const runtime of ["deno", "bun"]) {
  test(runtime, () => {
    const report = "console.log(JSON.stringify(await exercise(byname, CryptID, primitives)))";
    app.write("smoke.js", IMPORTS + report);
    assert.deepEqual(JSON.parse(app.run(runtime, "run", "smoke.js")), EXPECTED);
  });
}

test("Jest's jsdom", () => {
  app.write(
    "jsdom.test.cjs",
    `const byname = require("byname");
    test("each module", async () => {
      expect([typeof document, typeof TextEncoder]).toEqual(["object", "undefined"]);
      const authority = await byname.Authority.generate();
      const [params, key] = [authority.publicParams, await authority.extract("kim")];
      const file = await byname.encrypt(params, "kim", Uint8Array.of(1, 2), { sign: key });
      const options = { authorities: params, from: "kim" };
      expect(await byname.decrypt(key, file, options)).toStrictEqual(Uint8Array.of(1, 2));
      const stream = await byname.decrypt(key, (async function* () { yield file; })(), options);
      expect((await stream.getReader().read()).value).toStrictEqual(Uint8Array.of(1, 2));
      expect((await byname.verify(params, null, "é", await byname.sign(key, "é"))).id).toBe("kim");
      await expect(byname.open(key, "junk")).rejects.toBeInstanceOf(byname.BynameError);
      expect((await require("byname/primitives").sha256("abc"))[0]).toBe(0xba);
    }, 60_000);`,
  );
  const { numPassedTests } = JSON.parse(app.run(program("jest"), "--env=jsdom", "--json"));
  assert.equal(numPassedTests, 1);
});

test("workerd, with requests at once and a key server", async (t) => {
  const site = deployment(t);
  await site.byname`setup acme`;
  const server = await site.serve`-m acme/authority.key --init`;
  app.write(
    "worker.js",
    `${IMPORTS}
    export default {
      async fetch(request) {
        if (request.method === "HEAD") return new Response();
        if (request.method === "GET") return Response.json(await exercise(byname, CryptID, primitives));
        const { file, ...options } = await request.json();
        const params = await byname.PublicParams.parse(file);
        const current = await byname.fetchStatus(params, { server: options.servers });
        const key = await byname.fetchKey({ params, ...options });
        return Response.json([key.identity.id, current.status.entryCount]);
      },
    };`,
  );
  // Wrangler bundles with these conditions, and uploads each .wasm file as a module.
  await build({
    ...{ absWorkingDir: app.folder, entryPoints: ["worker.js"], outdir: "worker", bundle: true },
    ...{ format: "esm", conditions: ["workerd", "worker", "browser"], loader: { ".wasm": "copy" } },
  });
  const modules = readdirSync(join(app.folder, "worker"))
    .sort((a, b) => b.endsWith(".js") - a.endsWith(".js"))
    .map((it) => `(name = "${it}", ${it.endsWith(".js") ? "esModule" : "wasm"} = embed "${it}")`);
  const address = await freeAddress();
  app.write(
    "worker/config.capnp",
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "main", worker = (modules = [${modules}], compatibilityDate = "2025-06-01")),
        (name = "internet", network = (allow = ["127.0.0.1/32"])),
      ],
      sockets = [(name = "http", address = "${address}", http = (), service = "main")],
    );`,
  );
  const binary = textOf(app.run(process.execPath, "-p", 'require("workerd").default')).trim();
  const child = spawn(binary, ["serve", "worker/config.capnp"], {
    cwd: app.folder,
    stdio: "inherit",
  });
  t.after(() => child.kill("SIGKILL"));

  const ask = async (options) => (await fetch(`http://${address}`, options)).json();
  await eventually(() => fetch(`http://${address}`, { method: "HEAD" }).catch(() => false));
  assert.deepEqual(await Promise.all([ask(), ask()]), [EXPECTED, EXPECTED]);
  const [file, credential] = [textOf(site.read("acme/authority.pub")), await site.invite(KIM)];
  const body = JSON.stringify({ file, credential, servers: server.url });
  assert.deepEqual(await ask({ method: "POST", body }), [KIM, 0]);
});
