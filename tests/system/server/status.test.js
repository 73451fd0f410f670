// Where the command line and the plugin get a status and a stamp, and what they do without.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { BUILD } from "../support/index.js";
import { deployment, eventually, freeAddress, KIM, LEE } from "./support/deployment.js";
import { startProvider } from "./support/provider.js";

const ENCRYPT = `encrypt -a acme/authority.pub --to ${KIM} -o out.age note`.split(" ");
const VERIFY = `verify -a acme/authority.pub --from ${KIM} note -s`.split(" ");

/** An authority that names its server, and Kim's first key. */
async function serving(t, { config = "", setup = [] } = {}) {
  const [site, address] = [deployment(t), await freeAddress()];
  site.write("note", "hello");
  site.write("server.toml", config);
  await site.byname`setup acme --server ${`http://${address}`} ${setup}`;
  await site.byname`extract -m acme/authority.key ${KIM} -o old.key`;
  const server =
    await site.serve`-m acme/authority.key --config server.toml --init --listen ${address}`;
  const generation = async (file = "out.age") => {
    const { recipients } = JSON.parse((await site.byname`inspect --json ${file}`).stdout);
    return recipients.map(({ identity }) => identity.$generation ?? 0).join();
  };
  return { ...site, server, url: server.url, generation };
}

test("a status is kept for five minutes, serves for seven days, and then needs --offline", async (t) => {
  const { byname, user, server, generation } = await serving(t);
  await byname`sign -k old.key -o note.sig note`;
  await user("lee")`${ENCRYPT}`;
  await byname`revoke ${KIM} --reissue`;
  await user("lee", "+4m")`${ENCRYPT}`;
  assert.equal(await generation(), "0");
  await user("lee", "+6m")`${ENCRYPT}`;
  assert.equal(await generation(), "1");

  await server.stop();
  for (const command of [ENCRYPT, [...VERIFY, "note.sig"]]) {
    assert.match(
      (await user("lee", "+167h")`${command}`).stderr,
      /6 days old, because no new one came/,
    );
    await user("lee", "+169h").fails(/status expired at[^]*--offline/)`${command}`;
    assert.match((await user("lee", "+169h")`${command} --offline`).stderr, /7 days old/);
    await user("new").fails(/is missing[^]*--offline/)`${command}`;
  }
  assert.equal(await generation(), "1");
  assert.match((await user("new")`${ENCRYPT} --offline`).stderr, /no status at hand/);
});

test("a server's status is refused if it is forged, stale, from the future or another's", async (t) => {
  const { byname, user, read, server, serve } = await serving(t);
  const signed = async (clock, authority = "acme") => {
    await user("operator", clock)`status -m ${`${authority}/authority.key`} -o signed`;
    return read("signed");
  };
  const older = await signed();
  await byname`revoke ${LEE}`;
  await user("lee")`${ENCRYPT}`;
  await server.stop();
  await byname`setup other`;
  await (await serve`-m other/authority.key --init`).stop();
  const forged = await signed("+6m");
  forged[70] ^= 1;

  let reply;
  const mock = createServer((_, response) => response.end(reply));
  await once(mock.listen(new URL(server.url).port, "127.0.0.1"), "listening");
  t.after(() => mock.close());
  for (const [bytes, cause] of [
    [forged, /the status was changed/],
    [older, /older than one that was already seen/],
    [await signed("+1d"), /from the future/],
    [await signed("+6m", "other"), /the status is of the authority/],
  ]) {
    reply = bytes;
    await user("lee", "+6m").fails(cause)`${ENCRYPT}`;
  }
  reply = await signed("-8d");
  await user("new").fails(/status expired/)`${ENCRYPT}`;
});

test("after a reissue, an old login gets nothing, and a new one opens old and new files", async (t) => {
  const provider = await startProvider(t);
  const { byname, fails, user, read, write, url } = await serving(t, { config: provider.policy() });
  await user("unaware")`encrypt --server ${url} --to ${KIM} -o old.age note`;
  await user("unaware")`encrypt --server ${url} --to ${KIM} --hide-recipients -o hidden.age note`;
  write("stolen", await provider.token(KIM));
  await byname`revoke ${KIM} --reissue`;
  await user("lee")`encrypt --server ${url} --to ${KIM} -o new.age note`;
  await fails(/was reissued/)`fetch --token-file stolen`;
  await fails(/needs the new key/)`decrypt -k old.key new.age`;

  write("token", await provider.token(KIM));
  await byname`fetch --token-file token -o kim.key`;
  for (const opener of [
    ["-k", "kim.key"],
    ["--token-file", "token", "--as", KIM],
  ]) {
    for (const file of ["old.age", "hidden.age", "new.age"]) {
      const { stdout, stderr } = await byname`decrypt ${opener} ${file}`;
      assert.deepEqual([stdout, /has been replaced/.test(stderr)], ["hello", file !== "new.age"]);
    }
  }
  await byname`extract -m acme/authority.key ${KIM} --generation 0 -o first.key`;
  await byname`decrypt -k first.key old.age`;
  await fails(
    /can only decrypt/,
    2,
  )`extract -m acme/authority.key ${KIM} --generation 0 --use sign`;
  await fails(/no generation 2/)`extract -m acme/authority.key ${KIM} --generation 2`;
  await fails(/successor does not sign/)`sign -k old.key -k kim.key note`;

  // A copy of the secret that has no store beside it asks the server.
  write("vault.key", read("acme/authority.key"));
  assert.match((await user("unaware")`extract -m vault.key ${KIM}`).stdout, /"\$generation":1/);
  await user("unaware")`rekey -k kim.key hidden.age`;
  await fails(/a hidden identity/)`decrypt -k old.key hidden.age`;
  await user("kim")`rekey --server ${url} --token-file token old.age`;
  await fails(/needs the new key/)`decrypt -k old.key old.age`;
  await user("lee")`encrypt --server ${url} --to ${KIM} --once -o once.age note`;
  await user("kim").fails(
    /would use that key up/,
  )`rekey --server ${url} --token-file token --add ${LEE} once.age`;
});

test("a signature is stamped at once or later, and then outlives its epoch", async (t) => {
  const { byname, fails, user, read, server, serve, url } = await serving(t, {
    setup: ["--period", "month", "--signature", "tso-bls12381"],
  });
  assert.match((await byname`sign -k old.key -o early.sig note`).stderr, /stamped at/);
  await server.stop();
  await fails(/no stamp/)`sign -k old.key --stamp -o late.sig note`;
  assert.match((await byname`sign -k old.key -o late.sig note`).stderr, /byname stamp --server/);
  await byname`sign -k old.key --offline --embed --context c -o held.sig note`;
  await user("lee", "+40d").fails(/expired/)`${VERIFY} late.sig --offline`;

  await serve`-m acme/authority.key --listen ${server.address}`;
  const unstamped = read("late.sig");
  await fails(/cannot stamp: the signature is not valid/)`stamp -s late.sig old.key`;
  await user("lee").fails(/no server is known/, 2)`stamp -s late.sig note`;
  assert.deepEqual(read("late.sig"), unstamped);
  await user("lee")`stamp --server ${url} -s late.sig note`;
  await user("lee")`stamp -k old.key --context c -s held.sig`;
  const stamped = read("early.sig");
  await byname`stamp -s early.sig note`;
  assert.deepEqual(read("early.sig"), stamped);
  for (const signature of [["early.sig"], ["late.sig"], ["held.sig", "--context", "c"]]) {
    assert.match(
      (await user("lee", "+40d")`${VERIFY} ${signature} --offline`).stderr,
      /stamped at/,
    );
  }
  await fails(/expired/)`${VERIFY} early.sig --at 2999-01-01`;
});

test("a channel, a sealed message, a bundle and a compact signature follow a reissue", async (t) => {
  const { byname, user, start } = await serving(t);
  await byname`extract -m acme/authority.key ${LEE} -o lee.key`;
  await byname`revoke ${KIM} --reissue`;
  await byname`extract -m acme/authority.key ${KIM} -o kim.key`;
  for (const key of ["old", "kim"])
    await byname`sign -k ${`${key}.key`} --compact -o ${`${key}.sig`} note`;
  assert.match((await byname`${VERIFY} kim.sig`).stdout, /"\$generation":1/);
  await user("lee").fails(/is revoked/)`${VERIFY} old.sig`;
  await byname`seal --to ${KIM} -o sealed note`;
  await byname`open -k kim.key sealed`;
  await byname`export --format raw -k lee.key --to ${KIM} -o bundle`;
  assert.match((await byname`inspect bundle`).stdout, /"\$generation":1/);

  const listening = async (key, allowed) => {
    const listener = start`listen -k ${key} --allow ${allowed} 127.0.0.1:0`;
    return eventually(() => /listening on (\S+)\n/.exec(listener.stderr)?.[1]);
  };
  const address = await listening("lee.key", KIM);
  await user("thief").fails(/revoked or was replaced/)`connect -k old.key --to ${LEE} ${address}`;
  await user("kim")`connect -k old.key -k kim.key --to ${LEE} ${address}`;
  await user("lee").fails(
    /may not have the key/,
  )`connect -k lee.key --to ${KIM} ${await listening("old.key", LEE)}`;
  await byname`revoke ${KIM}`;
  await user("new").fails(/is revoked/)`connect -k lee.key --to ${KIM} ${address}`;
});

test("age follows the status through the trust list, and a recipient string leads to no server", async (t) => {
  const { byname, user, folder, server, url, params, generation } = await serving(t);
  const string = (await byname`recipient ${KIM}`).stdout.trim();
  await byname`revoke ${KIM} --reissue`;
  const age = (name, flags, more) => {
    const env = { PATH: BUILD + delimiter + process.env.PATH, HOME: join(folder, name), ...more };
    return promisify(execFile)("age", [...flags, "-o", "out.age", "note"], { cwd: folder, env });
  };
  const asked = () => server.stderr.split("/v1/status").length;
  const before = asked();
  await age("stranger", ["-r", string]);
  await user("stranger")`encrypt --to ${string} -o out.age note`;
  assert.deepEqual([await generation(), asked()], ["0", before]);

  await user("lee").fails(/no terminal/, 2)`trust add ${url} --default`;
  await user("lee").fails(/nothing was added/)`trust add ${url} --fingerprint ${"0".repeat(64)}`;
  await user(
    "lee",
  )`trust add ${url} --domain example.org --fingerprint ${(await params()).fingerprint}`;
  await age("lee", ["-r", string]);
  assert.equal(await generation(), "1");
  await user("lee")`encrypt --to ${string} -o out.age note`;
  assert.equal(await generation(), "1");

  await byname`invite ${KIM} -o code`;
  await user("lee")`fetch --invite-file code -o kim.key`;
  await age("kim", ["-e", "-i", "kim.key"]);
  assert.equal(await generation(), "1,1");

  await server.stop();
  rmSync(join(folder, "lee/.local"), { recursive: true });
  await assert.rejects(age("lee", ["-r", string]), /is missing.*BYNAME_OFFLINE=1/s);
  await age("lee", ["-r", string], { BYNAME_OFFLINE: "1" });
});

test("an authority from before gains a server's URL, and keeps its fingerprint", async (t) => {
  const [site, address] = [deployment(t), await freeAddress()];
  site.write("note", "hello");
  await site.byname`setup acme`;
  const first = await site.serve`-m acme/authority.key --init`;
  await first.stop();
  assert.match(first.stderr, /set public_url/);
  assert.match((await site.byname`revoke ${KIM}`).stderr, /names no server/);
  await site.user("lee")`${ENCRYPT}`;

  const { url } =
    await site.serve`-m acme/authority.key --listen ${address} --public-url ${`http://${address}`}`;
  site.write("acme/authority.pub", await (await fetch(`${url}/authority.pub`)).text());
  await site.user("lee").fails(/is revoked/)`${ENCRYPT}`;
  assert.doesNotMatch(
    (await site.byname`revoke ${KIM} --reissue --undo`).stderr,
    /names no server/,
  );
  await site.user("new")`${ENCRYPT}`;
});
