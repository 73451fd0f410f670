// Signed files, with stamps from a real server.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";

import { deployment, freeAddress, KIM, LEE } from "./support/deployment.js";

const SEND = `encrypt -a acme/authority.pub --to ${KIM} --sign lee.key`.split(" ");
const READ = `decrypt -k kim.key --from ${LEE} --json -o out`.split(" ");

async function serving(t, config = "") {
  const [site, address] = [deployment(t), await freeAddress()];
  site.write("large", randomBytes(2_500_000));
  site.write("server.toml", config);
  await site.byname`setup acme --server ${`http://${address}`}`;
  await site.byname`extract -m acme/authority.key ${KIM} -o kim.key`;
  await site.byname`extract -m acme/authority.key ${LEE} -o lee.key`;
  const server =
    await site.serve`-m acme/authority.key --config server.toml --init --listen ${address}`;
  return { ...site, server };
}

test("a stamped file outlives its sender's key, and no other file does", async (t) => {
  const { byname, user, read, server } = await serving(t);
  assert.match((await byname`${SEND} --stamp -o stamped.age large`).stderr, /, stamped at/);
  await byname`${SEND} --offline -o unstamped.age large`;
  await byname`revoke ${LEE} --reissue`;
  await byname`${SEND} -o late.age large`;

  // Kim has only her key, which names the server.
  const kim = user("kim");
  const sender = JSON.parse((await kim`${READ} stamped.age`).stdout);
  assert.deepEqual([sender.id, typeof sender.stamped_at], [LEE, "string"]);
  assert.deepEqual(read("out"), read("large"));
  await kim.fails(/no stamp shows[^]*--unverified/)`${READ} unstamped.age`;
  await kim.fails(/stamped only at/)`${READ} late.age`;

  await server.stop();
  await user("new").fails(/--offline[^]*--unverified/)`${READ} stamped.age`;
  await user("new")`decrypt -k kim.key --unverified -o saved late.age`;
  assert.deepEqual(read("saved"), read("large"));
  assert.match((await kim`${SEND} -o down.age large`).stderr, /warning: no stamp[^]*not stamped/);
  await kim.fails(/error: no stamp/)`${SEND} --stamp -o none.age large`;
});

test("a recipient with only an invitation sees the sender, by the server's status", async (t) => {
  const { byname, user, server } = await serving(t);
  await byname`${SEND} --offline -o file.age large`;
  const open = async () => {
    const code = (await byname`invite ${KIM}`).stdout.trim().split(/\s/).at(0);
    return `decrypt --server ${server.url} --invite ${code} -o out file.age`.split(" ");
  };
  assert.match((await user("kim")`${await open()}`).stderr, /good signature.*lee@example.org/);
  await byname`revoke ${LEE}`;
  await user("later").fails(/revoked/)`${await open()}`;
});

test("a batch waits out the server's rate limit, and says what it could not stamp", async (t) => {
  const { byname, write, server } = await serving(t, "[limits]\nclient_per_minute = 120\n");
  const rows = Array.from({ length: 62 }, (_, number) => `user${number},note`);
  write("note", "hello");
  write("list.csv", ["id,file", ...rows].join("\n"));
  const batch = "encrypt -a acme/authority.pub --batch list.csv --file-column file --sign lee.key";
  const { stdout } = await byname`${batch.split(" ")} --stamp -o stamped`;
  assert.equal(stdout.trim().split("\n").length, 62);

  await server.stop();
  const { stderr } = await byname`${batch.split(" ")} -o unstamped`;
  assert.equal(stderr.match(/no stamp/g).length, 1);
  assert.match(stderr, /files that are not stamped: 62/);
});
