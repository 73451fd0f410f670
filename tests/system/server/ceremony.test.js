// Ceremonies, through to keys that are fetched from the holders' servers.

import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT } from "../support/index.js";
import { deployment, KIM } from "./support/deployment.js";

const upTo = (count) => Array.from({ length: count }, (_, place) => place + 1);
const secretOf = (file) => /^AGE-.*/m.exec(file)[0];

/** Holder N has the folder NAME-N, and the `old` share at place N - 1, if there is one. */
async function hold(site, name, [threshold, shares], old = [], authority = []) {
  const folders = upTo(shares).map((number) => `${name}-${number}`);
  const own = (place) => (old[place] ? ["-m", old[place]] : []);
  const all = (step) => Promise.all(folders.map(step));
  const agreed = (outputs) => {
    const codes = new Set(outputs.map(({ stdout }) => stdout.trim()));
    assert.equal(codes.size, 1);
    return [...codes][0];
  };
  await all(
    (folder, place) => site.byname`ceremony join ${folder} --number ${place + 1} --shares ${shares}
    --threshold ${threshold} ${old[place] ? own(place) : authority}`,
  );
  const code = agreed(await all((folder) => site.byname`ceremony roster ${folder} ${folders}`));
  await all((folder, place) => site.byname`ceremony deal ${folder} --code ${code} ${own(place)}`);
  agreed(await all((folder) => site.byname`ceremony check ${folder} ${folders}`));
  await all((folder, place) => site.byname`ceremony finish ${folder} ${folders} ${own(place)}`);
  return folders.map((folder, place) => `${folder}/share-${place + 1}.key`);
}

/** The flags that ask a server of each share for Kim's key. */
async function serving(site, shares, authority) {
  const flags = shares.map(async (share) => {
    const database = `${share}.db`;
    const { url } = await site.serve`-m ${share} --database ${database} --init`;
    return [
      "--server",
      url,
      "--invite",
      await site.invite(KIM, "--database", database, "-a", authority),
    ];
  });
  return ["-a", authority, ...(await Promise.all(flags)).flat()];
}

for (const [threshold, count] of [
  [2, 3],
  [11, 16],
]) {
  test(`${threshold} of ${count}`, async (t) => {
    const site = deployment(t);
    const [shares, authority] = [
      await hold(site, "new", [threshold, count]),
      "new-1/authority.pub",
    ];
    site.write("note", "hello");
    await site.byname`encrypt -a ${authority} --to ${KIM} -o file note`;
    await site.byname`fetch ${await serving(site, shares.slice(-threshold), authority)} --use both -o kim.key`;
    assert.equal((await site.byname`decrypt -k kim.key file`).stdout, "hello");
    await site.byname`sign -k kim.key -o note.sig note`;
    await site.byname`verify -a ${authority} --from ${KIM} note`;
    await site.fails(
      /shares/,
    )`extract ${shares.slice(0, threshold - 1).flatMap((it) => ["-m", it])} ${KIM}`;
  });
}

test("the shares of release 1 are reshared, issue the same key, and do not mix with the new", async (t) => {
  const site = deployment(t);
  cpSync(join(ROOT, "tests/compat/server-v1/split"), join(site.folder, "old"), { recursive: true });
  const shares = await hold(
    site,
    "new",
    [3, 4],
    ["old/share-2.key", "old/share-1.key"],
    ["-a", "old/authority.pub"],
  );
  assert.deepEqual(
    upTo(3).map((it) => existsSync(join(site.folder, `old/share-${it}.key`))),
    [false, false, true],
  );

  const authority = "new-4/authority.pub";
  const { stdout } =
    await site.byname`fetch ${await serving(site, shares.slice(1), authority)} --use both`;
  assert.equal(secretOf(stdout), secretOf(site.read("old/kim.key")));
  const mixed = [shares[0], "old/share-3.key"];
  await site.fails(
    /not dealt together/,
  )`extract -m ${mixed[0]} -m ${mixed[1]} -m ${shares[1]} ${KIM}`;
  site.write("twin.key", site.read(shares[1]));
  await site.fails(
    /wrongly|dealing/,
  )`fetch ${await serving(site, [...mixed, "twin.key"], authority)}`;
});
