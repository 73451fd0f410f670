// git, age and sops, with Byname's programs and a running key server.

import assert from "node:assert/strict";
import { delimiter, join } from "node:path";
import { test } from "node:test";

import { BUILD, ROOT, textOf } from "../support/index.js";
import { deployment, freeAddress, KIM, LEE, month, NO_LIMITS } from "./support/deployment.js";
import { BY_MAIL, startMailpit } from "./support/mailpit.js";
import { attend, startProvider } from "./support/provider.js";

const SECRETS = "password: hunter2\n";

async function company(t, config = "") {
  const [site, provider, address] = [deployment(t), await startProvider(t), await freeAddress()];
  site.env.PATH = [BUILD, process.env.PATH].join(delimiter);
  site.write("server.toml", [NO_LIMITS, provider.policy(), config].join("\n"));
  site.env.BYNAME_AUTHORITY = join(site.folder, "acme/authority.pub");
  site.write("note", "hello");
  await site.byname`setup acme --period month --server ${`http://${address}`}`;
  const server =
    await site.serve`-m acme/authority.key --config server.toml --init --listen ${address}`;
  await site.byname`trust add acme/authority.pub --default`;
  await site.byname`extract -m acme/authority.key ${KIM} -o kim.key`;
  /** Gives the output of a shell's line, which must end with this status. */
  async function run(line, status = 0) {
    const seen = await site.shell(line).ended;
    assert.equal(seen.status, status, seen.stderr);
    return status === 0 ? seen.stdout : seen.stderr;
  }
  return { ...site, provider, server, run };
}

test("a commit is stamped, and so outlives its key's revocation", async (t) => {
  const { byname, run, server } = await company(t);
  const settings = { "gpg.format": "x509", "gpg.x509.program": "byname-git", "user.name": "Kim" };
  await run("git init -q .");
  for (const pair of Object.entries({
    ...settings,
    "user.email": KIM,
    "user.signingkey": "kim.key",
  }))
    await run(`git config ${pair.join(" ")}`);
  const commit = "git commit -qS --allow-empty -m";

  await run(`${commit} stamped && BYNAME_OFFLINE=1 ${commit} unstamped && sleep 1`);
  await byname`revoke ${KIM}`;
  await run(`${commit} late`);
  assert.equal(await run("git log --format='%s %G?'"), "late R\nunstamped R\nstamped G\n");
  assert.match(await run("git log --show-signature HEAD~2"), /good signature \(stamped at/);

  const direct = "git cat-file commit HEAD | byname-git -bsau kim.key";
  assert.match(await run(direct, 1), /is revoked/);

  await server.stop();
  await run(`rm -r .local; ${commit} down`, 128);
  assert.match(await run(direct, 1), /no stamp.*set BYNAME_OFFLINE=1/s);
});

for (const age of ["age", join(ROOT, "target/newest-age/bin/age")]) {
  test(`${age.replace(ROOT, "")} fetches each file's key with one login`, async (t) => {
    const { byname, shell, run, server } = await company(t);
    await byname`encrypt --to ${LEE} --to ${KIM} -o now.age note`;
    await byname`encrypt --to ${KIM} --epoch ${month(-2)} --hide-recipients -o old.age note`;
    await byname`encrypt --to ${LEE} -o other.age note`;
    await byname`encrypt --to ${KIM} --sign kim.key -o signed.age note`;

    const first = shell(`${age} -d -j byname now.age 2> >(sed -u 's/.*plugin: //' >&2)`);
    assert.deepEqual([await attend(first, KIM), first.stdout], [1, "hello"], first.stderr);
    assert.equal(await run(`${age} -d -j byname old.age`), "hello");
    assert.match(await run(`${age} -d -j byname other.age`, 1), /no key was fetched/);
    assert.match(await run(`${age} -d -j byname signed.age`, 1), /the file is signed/);
    await server.stop();
    assert.match(await run(`${age} -d -j byname now.age`, 1), /no key was fetched: http/);
  });
}

test("the plugin takes an invitation, or asks for a code from an e-mail", async (t) => {
  const mailpit = await startMailpit(t);
  const { byname, shell, run } = await company(t, mailpit.config() + BY_MAIL);
  await byname`invite ${LEE} --valid 30d -o code`;
  await byname`invite ${LEE} -o single`;
  await byname`encrypt --to ${LEE} --to max@example.net -o note.age note`;
  assert.equal(await run("BYNAME_INVITE_FILE=$PWD/code age -d -j byname note.age"), "hello");
  assert.match(
    await run("BYNAME_INVITE_FILE=$PWD/single age -d -j byname note.age", 1),
    /only one key/,
  );
  await byname`fetch --invite-file single`;

  const line = "BYNAME_EMAIL=max@example.net script -qec 'age -d -j byname -o out note.age' log";
  const typed = shell(`${line} && cat out`, "pipe");
  typed.child.stdin.write(`${(await mailpit.codeFor("max@example.net")).trim()}\n`);
  assert.match((await typed.ended).stdout, /hello$/);
});

test("sops, with a key file and with a job's token", async (t) => {
  const { provider, read, run, write } = await company(t);
  write("secrets.yaml", SECRETS);
  write("token", await provider.token(KIM));
  await run(`sops encrypt --age "$(byname recipient ${KIM})" --in-place secrets.yaml`);
  assert.doesNotMatch(textOf(read("secrets.yaml")), /hunter2/);

  assert.equal(await run("SOPS_AGE_KEY_FILE=kim.key sops decrypt secrets.yaml"), SECRETS);
  const keyless = "SOPS_AGE_KEY=$(age-plugin-byname --identity) BYNAME_TOKEN_FILE=$PWD/token sops";
  await run(`${keyless} set secrets.yaml '["port"]' 7`);
  assert.equal(await run(`${keyless} decrypt secrets.yaml`), `${SECRETS}port: 7\n`);

  write("token", await provider.token(KIM, { exp: 1 }));
  assert.match(await run(`${keyless} decrypt secrets.yaml`, 128), /expired/);

  await run(`byname extract -m acme/authority.key ${KIM} --epoch ${month(-1)} -o old.key`);
  const refusal = await run(
    "SOPS_AGE_KEY_FILE=old.key script -qec 'sops decrypt secrets.yaml' log >&2",
    128,
  );
  assert.ok(refusal.includes(`the file needs that of {"epoch":"${month()}"`), refusal);
});

test("sops rotates to a reissued key, and never to a name's new owner", async (t) => {
  const { byname, run, write } = await company(t);
  write("secrets.yaml", SECRETS);
  await run(`sops encrypt --age "$(byname recipient ${KIM})" --in-place secrets.yaml`);
  await byname`revoke ${KIM} --reissue`;
  await byname`extract -m acme/authority.key ${KIM} -o new.key`;
  await run("byname status && SOPS_AGE_KEY_FILE=kim.key sops rotate --in-place secrets.yaml");
  await run("SOPS_AGE_KEY_FILE=kim.key sops decrypt secrets.yaml", 128);
  assert.equal(await run("SOPS_AGE_KEY_FILE=new.key sops decrypt secrets.yaml"), SECRETS);

  await byname`revoke ${KIM} --reissue --new-owner`;
  const rotate = "byname status && SOPS_AGE_KEY_FILE=new.key sops rotate --in-place secrets.yaml";
  assert.match(await run(rotate, 1), /earlier owner/);
});
