// The package as users get it: installed outside the checkout.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { build } from "esbuild";

import { runPage } from "../../tests/system/support/browser.js";
import { ROOT, textOf, workspace } from "../../tests/system/support/index.js";
import { assertRunsInNode, EXPECTED, project, tarball } from "./project.js";

const TOOLS = join(ROOT, "node_modules");

async function assertRunsIn(browser, folder) {
  const { results, requested } = await runPage(browser, folder, "index.html");
  assert.deepEqual(results, [EXPECTED, EXPECTED]);
  return requested;
}

const app = project("--offline", tarball());

test("the tarball needs nothing else, and runs in Node", () => {
  assert.deepEqual(
    readdirSync(join(app.folder, "node_modules")).filter((name) => name[0] !== "."),
    ["byname"],
  );
  assert.deepEqual(readdirSync(join(app.folder, "node_modules/byname")), [
    "README.md",
    "dist",
    "package.json",
  ]);
  assertRunsInNode(app);
});

test("it carries the notices of the code in its modules", () => {
  const notices = textOf(app.read("node_modules/byname/dist/NOTICES.txt"));
  assert.match(notices, /^=+ sha2-/m);
  assert.match(notices, /^=+ curve25519-dalek-[^=]*Copyright.*Henry de Valence/m);
  assert.match(notices, /^=+ client-zip$/m);
  assert.match(notices, /TERMS AND CONDITIONS FOR USE/);
});

test("the modules that a first page needs are small", async () => {
  for (const [name, limit] of Object.entries({ main: 175_000, cryptid: 48_000 })) {
    const { gzipped } = await import(`../dist/esm/generated/${name}.js`);
    const { length } = Buffer.from(gzipped, "base64");
    assert.ok(length <= limit, `${name} has ${length} bytes, gzipped`);
  }
});

test("its types list every error code that the modules can report", () => {
  const rust = ["byname", "client"]
    .map((crate) => readFileSync(join(ROOT, `crates/${crate}/src/error.rs`), "utf8"))
    .join("");
  const codes = [...rust.matchAll(/Self::\w+ => "([a-z-]+)"/g)].map(([, code]) => code);
  const types = textOf(app.read("node_modules/byname/dist/esm/error.d.ts"));
  assert.deepEqual(
    codes.filter((code) => !types.includes(`"${code}"`)),
    // No module runs a ceremony, takes a caller's buffer, does I/O, drives an FPGA or logs in.
    ["ceremony-failed", "buffer-too-small", "read", "write", "hardware", "login-failed"],
  );
});

test("import and require give the same classes", () => {
  const program = `
    import { createRequire } from "node:module";
    import { BynameError } from "byname";
    console.log(createRequire(import.meta.url)("byname/cryptid").BynameError === BynameError);`;
  app.write("both.js", program);
  assert.equal(textOf(app.run(process.execPath, "both.js")), "true\n");
});

test("its types serve both kinds of module, and bundlers", () => {
  cpSync(join(app.folder, "typed.ts"), join(app.folder, "typed.cts"));
  const tsc = [join(TOOLS, "typescript/bin/tsc"), "--noEmit", "--strict", "--target", "es2022"];
  for (const flags of [
    ["--module", "nodenext", "typed.ts", "typed.cts"],
    ["--module", "preserve", "typed.ts"],
  ]) {
    assert.equal(textOf(app.run(process.execPath, ...tsc, ...flags)), "");
  }
});

test("a default Vite build runs in Chromium and its workers, and in Firefox", async () => {
  app.run(process.execPath, join(TOOLS, "vite/bin/vite.js"), "build");
  for (const browser of ["chromium", "firefox"])
    await assertRunsIn(browser, join(app.folder, "dist"));
});

test("so does an esbuild bundle, which also runs in Node", async () => {
  const options = {
    absWorkingDir: app.folder,
    bundle: true,
    minify: true,
    format: "esm",
    outdir: "bundled",
  };
  await build({
    ...options,
    entryPoints: ["page.js", "worker.js", "index.html"],
    loader: { ".html": "copy" },
  });
  await assertRunsIn("chromium", join(app.folder, "bundled"));
  await build({ ...options, entryPoints: ["imports.js"], platform: "node" });
  assert.deepEqual(JSON.parse(app.run(process.execPath, "bundled/imports.js")), EXPECTED);
});

test("so do plain module scripts, which fetch a module only when they need it", async () => {
  const plain = workspace();
  cpSync(join(app.folder, "node_modules/byname/dist/esm"), join(plain.folder, "byname"), {
    recursive: true,
  });
  for (const name of ["index.html", "exercise.js", "page.js", "worker.js"]) {
    plain.write(
      name,
      textOf(app.read(name)).replace(/from "(byname[^"]*)"/g, 'from "./$1/index.js"'),
    );
  }
  await assertRunsIn("chromium", plain.folder);

  const program =
    'import { Authority } from "./byname/index.js"; await Authority.generate(); fetch("/result", { method: "POST", body: "{}" });';
  plain.write("default.html", `<script type="module">${program}</script>`);
  const { requested } = await runPage("chromium", plain.folder, "default.html");
  assert.deepEqual(
    requested.filter((path) => path.includes("generated")).sort(),
    ["main.js", "operations/list.js", "operations/main.js", "schemes.js"].map(
      (name) => `/byname/generated/${name}`,
    ),
  );
});

test("the repository's own manifest is the package's, from one folder up", () => {
  const [outer, inner] = ["package.json", "js/package.json"].map((path) =>
    JSON.parse(textOf(readFileSync(join(ROOT, path))).replaceAll("js/dist", "dist")),
  );
  const ownParts = { private: true, scripts: {}, workspaces: [], devDependencies: {} };
  assert.deepEqual({ ...outer, ...ownParts }, { ...inner, ...ownParts });
  assert.ok(
    textOf(readFileSync(join(ROOT, "Cargo.toml"))).includes(`\nversion = "${inner.version}"`),
  );
});
