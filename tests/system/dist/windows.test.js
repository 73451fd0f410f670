// The package for Windows, under Wine.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";

import { eventually, freeAddress } from "../server/support/deployment.js";
import { workspace } from "../support/index.js";
import { bash, built, MAIN_JOB, SIGNER } from "./support.js";

const wine = workspace();
Object.assign(process.env, {
  WINEPREFIX: join(wine.folder, "prefix"),
  WINEDEBUG: "-all",
  WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=",
  LC_ALL: "C.UTF-8",
  PATH: join(wine.folder, "bin") + delimiter + process.env.PATH,
});
// Rust needs this function of Windows 10, which the Wine 8.0 of Debian 12 has only under an older name.
wine.write("random.def", "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n");
bash(
  wine,
  `unzip -qj '${built(".zip")}' '*.exe'
  x86_64-w64-mingw32-gcc -shared -o bcryptprimitives.dll random.def
  mkdir prefix && wineserver -p >/dev/null 2>&1 && wine wineboot --init >/dev/null 2>&1`,
);
after(() => wine.run("wineserver", "-k"));
mkdirSync(join(wine.folder, "bin"));
for (const name of ["byname", "age-plugin-byname", "byname-git"]) {
  const script = `#!/bin/sh\nexec wine '${wine.folder}/${name}.exe' "$@"\n`;
  writeFileSync(join(wine.folder, "bin", name), script, { mode: 0o755 });
}

const site = workspace();
const run = (lines) => bash(site, `export BYNAME_AUTHORITY=acme/authority.pub\n${lines}`);

test("the main job", () => assert.equal(run(MAIN_JOB), SIGNER));

test("an output replaces a file, but not its own input", () => {
  run("byname encrypt --to kim@example.org -o report.age kim.key");
  run("byname decrypt -k kim.key -o copy.pdf report.age && cmp copy.pdf kim.key");
  run("byname decrypt -k kim.key -o NUL report.age");
  assert.throws(() => run("byname decrypt -k kim.key -o report.age report.age"), /both an input/);
  run("byname setup new && cp report.age moved.age");
  run("byname rekey -m acme/authority.key -a new/authority.pub moved.age");
  assert.throws(() => run("cmp report.age moved.age"));
});

// Wine shows an access list as a mode, after adding the folder's list, which Windows is told to leave out.
test("secrets and plaintext have an access list", () => {
  const modeOf = (name) => statSync(join(site.folder, name)).mode & 0o707;
  assert.deepEqual(["kim.key", "copy.pdf", "report.age"].map(modeOf), [0o700, 0o700, 0o604]);
  const hasOwnList = (name) => (modeOf(`acme/authority.${name}`) & 0o100) !== 0;
  assert.deepEqual(["key", "pub"].map(hasOwnList), [true, false]);
});

function onConsole(t, line) {
  const child = spawn("script", ["-qec", `stty cols 100 rows 24; ${line}`, "/dev/null"], {
    cwd: site.folder,
  });
  t.after(() => child.kill("SIGKILL"));
  const seen = { child, text: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (seen.text += text));
  return seen;
}

// Wine's console has no way to type the end of the input, which a channel does not wait for.
test("a console's text is converted, in both directions", async (t) => {
  const address = await freeAddress();
  const listener = onConsole(t, `byname listen -k kim.key --allow kim@example.org ${address}`);
  await eventually(() => listener.text.includes("listening"));
  const caller = onConsole(t, `byname connect -k kim.key --to kim@example.org ${address}`);
  await eventually(() => caller.text.includes("kim@example.org"));
  caller.child.stdin.write("Grüße\r");
  await eventually(() => listener.text.includes("Grüße"));
});

test("Ctrl-C leaves no unfinished file", async (t) => {
  const { child } = onConsole(t, "byname encrypt -a acme/authority.pub --to kim -o cut.age");
  const leftovers = () => readdirSync(site.folder).filter((name) => /^\.byname-|^cut/.test(name));
  await eventually(() => leftovers().length > 0);
  child.stdin.write("\x03");
  await once(child, "exit");
  assert.deepEqual(leftovers(), []);
});

test("age and git use their programs", () => {
  run(`age -r "$(byname recipient kim@example.org)" report.pdf | age -d -i kim.key | cmp - report.pdf
    git init -q . && git config gpg.format x509 && git config gpg.x509.program byname-git
    git -c user.name=Kim -c user.email=kim@example.org commit -qSkim.key --allow-empty -m first
    BYNAME_AUTHORITY=Z:$PWD/acme/authority.pub git verify-commit HEAD`);
});

test("the server issues, renews and revokes", async (t) => {
  site.write("server.toml", '[[renew]]\nids = { prefix = "sensor-" }');
  run("byname setup fleet --period year");
  const line = "serve -m fleet/authority.key --config server.toml --init --listen 127.0.0.1:0";
  const stdio = ["ignore", "pipe", "ignore"];
  const server = spawn("byname", line.split(" "), { cwd: site.folder, stdio });
  t.after(() => server.kill("SIGKILL"));
  const [url] = await once(createInterface(server.stdout), "line");

  const keys = run(`export BYNAME_AUTHORITY=fleet/authority.pub
    byname invite sensor-1 -o code
    byname trust add fleet/authority.pub --default
    byname fetch --server ${url} --invite-file code -o sensor.key
    byname fetch --server ${url} --renew sensor.key -o sensor.key
    byname revoke sensor-1
    grep -c ^AGE-PLUGIN sensor.key`);
  assert.equal(keys.trim().split("\n").at(-1), "2");
  assert.throws(() => run(`byname fetch -a '' --server ${url} --renew sensor.key`), /revoked/);
});
