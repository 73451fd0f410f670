// Each package of `make dist`, installed outside the checkout.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertRunsInNode, project, repositoryUrl } from "../../../js/test/project.js";
import { ROOT, textOf, workspace } from "../support/index.js";
import { bash, built, DIST, MAIN_JOB, SIGNER } from "./support.js";

const WITH_AGE_AND_GIT = `
  age -d -i kim.key report.age | cmp - report.pdf
  git init -q . && git config gpg.format x509 && git config gpg.x509.program byname-git
  git -c user.name=Kim -c user.email=kim@example.org commit -qSkim.key --allow-empty -m first
  BYNAME_AUTHORITY=$PWD/acme/authority.pub git verify-commit HEAD`;

test("the checksums cover all five", () => {
  const checked = bash(workspace(), `cd '${DIST}' && sha256sum --check SHA256SUMS`);
  assert.equal(checked.match(/: OK$/gm).length, 5);
  assert.equal(readdirSync(DIST).length, 6);
});

test("the archive is static, and has the app and the notices", () => {
  const site = workspace();
  const lines = `tar -xzf '${built(".tar.gz")}' --strip-components=1; PATH=$PWD:$PATH`;
  assert.equal(bash(site, lines + MAIN_JOB + WITH_AGE_AND_GIT), SIGNER);
  assert.match(bash(site, "ldd byname 2>&1 || true"), /statically linked|not a dynamic/);
  const page = `
    coproc { exec ./byname serve -m acme/authority.key --init --listen 127.0.0.1:0; }
    trap 'kill $COPROC_PID' EXIT
    read -r url <&"\${COPROC[0]}"
    node -e 'fetch(process.argv[1]).then((it) => it.text()).then(console.log)' "$url"`;
  assert.match(bash(site, page), /<script[^>]* src=/);
  for (const name of ["aws-lc-sys", "blst", "rustls", "comlink"])
    assert.match(textOf(site.read("NOTICES.txt")), new RegExp(`^=+ ${name}`, "m"));
});

test("the Debian package has its manual pages, completions and unit", () => {
  const site = workspace();
  const install = `
    mkdir -p system/var/lib/dpkg/{info,updates} && touch system/var/lib/dpkg/status
    PATH=$PATH:/usr/sbin:/sbin dpkg --root=system --force-not-root --log=log -i '${built(".deb")}' >&2
    PATH=$PWD/system/usr/bin:$PATH`;
  assert.equal(bash(site, install + MAIN_JOB + WITH_AGE_AND_GIT), SIGNER);
  for (const [page, text] of Object.entries({
    "byname-trust-add": /--domain/,
    "age-plugin-byname": /BYNAME_TOKEN_FILE/,
    "byname-git": /verify-commit/,
  }))
    assert.match(bash(site, `man -M system/usr/share/man ${page}`), text);
  const completions =
    "source system/usr/share/bash-completion/completions/byname; complete -p byname";
  assert.match(bash(site, completions), /-F _byname/);
  const unit = textOf(site.read("system/usr/lib/systemd/system/byname.service"));
  assert.match(unit, /^ExecStart=\/usr\/bin\/byname serve/m);
});

test("the npm tarball", () => assertRunsInNode(project("--offline", built(".tgz"))));

function assertInstallsInPython(...source) {
  const site = workspace();
  site.run("python3", "-m", "venv", "venv");
  site.run("venv/bin/pip", "install", ...source);
  const [, example] = /^```python\n(.*?)^```/ms.exec(
    readFileSync(join(ROOT, "python/README.md"), "utf8"),
  );
  const report = "print(byname.decrypt(key, file).decode())";
  assert.equal(textOf(site.run("venv/bin/python", "-c", example + report)), "hello\n");
  return bash(site, "venv/bin/pip show --files byname");
}

test("the wheel", () => {
  const files = assertInstallsInPython("--no-index", built(".whl"));
  for (const name of ["py.typed", "__init__.pyi", "licenses/NOTICES.txt"])
    assert.ok(files.includes(name), files);
});

test("pip builds the package from its folder, and from a git URL", () => {
  // What `make dist` has compiled of the dependencies spares this minutes.
  process.env.CARGO_TARGET_DIR = join(DIST, "..");
  assertInstallsInPython(join(ROOT, "python"));
  assertInstallsInPython(`git+${repositoryUrl()}#subdirectory=python`);
});
