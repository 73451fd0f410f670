// Administration from another machine.

import assert from "node:assert/strict";
import { test } from "node:test";

import { deployment, KIM, LEE } from "./support/deployment.js";
import { granted, post } from "./support/protocol.js";
import { attend, startProvider } from "./support/provider.js";

const DESK = "desk@example.org";

async function company(t) {
  const [site, provider] = [deployment(t), await startProvider(t)];
  const rule = `[[admin]]\nprovider = "staff"\npeople = ["${DESK}"]\nids = { prefix = "sensor-" }`;
  site.write("server.toml", provider.policy() + rule);
  await site.byname`setup acme`;
  const { url } = await site.serve`-m acme/authority.key --config server.toml --init`;
  return { site, provider, url, desk: site.user("desk") };
}

test("an administrator acts on the ids of the rule, and each act has their name", async (t) => {
  const { site, url, desk } = await company(t);
  const [remote, local] = [
    ["--server", url, "--login"],
    ["--config", "server.toml"],
  ];
  const first = desk.start`invite sensor-1 ${remote} -o code`;
  assert.deepEqual([await attend(first, DESK), first.status], [1, 0], first.stderr);
  await site.byname`fetch --server ${url} --invite-file code`;
  const [own, foreign] = [
    (await desk`invite sensor-2 ${remote}`).stdout.trim(),
    await site.invite(KIM, ...local),
  ];
  await site.byname`revoke ${LEE} ${local}`;
  assert.match(
    (await desk`invite --list ${remote}`).stdout,
    /^{"id":"sensor-2"}\tboth\topen\t\S+\tone key\t\w{64}\n$/,
  );
  await desk`revoke ${own} ${remote}`;

  site.write("lost.csv", "Serial,Site\nsensor-1,Oslo\nsensor-2,Bergen\n");
  await desk`revoke --batch lost.csv --id-column Serial ${remote}`;
  await desk`revoke sensor-2 --undo --reissue ${remote}`;
  assert.match((await desk`revoke --list ${remote}`).stdout, /^sensor-1\t\S+\n$/);

  site.write("mixed", `id\nsensor-3\n${KIM}\n`);
  for (const command of [
    ["invite", KIM],
    ["revoke", foreign],
    ["audit", "--id", KIM],
    ["revoke", "--batch", "mixed"],
    ["invite", "--batch", "mixed"],
  ])
    await desk.fails(/no ..admin.. rule lets you act on kim/)`${command} ${remote}`;
  assert.deepEqual(await site.audit("--id", "sensor-3", ...local), []);
  assert.doesNotMatch((await desk`audit ${remote}`).stdout, /invited\s+kim|lee@/);

  // With --config, nothing else names the authority.
  const lines = (await desk`audit --json --id sensor-2 ${local}`).stdout.trim().split("\n");
  assert.deepEqual(
    lines.map(JSON.parse).map(({ event, requester, credential }) => [event, requester, credential]),
    ["invited", "cancelled", "revoked", "reissued", "restored"].map((event) => [
      event,
      DESK,
      "admin",
    ]),
  );
});

test("nobody else is an administrator, and a revoked one is none", async (t) => {
  const { site, provider, url, desk } = await company(t);
  const list = ["invite", "--list", "--server", url, "--token-file", "token"];
  site.write("token", await provider.token(KIM));
  await desk.fails(/no ..admin.. rule names you/)`${list}`;
  assert.equal((await site.audit("--config", "server.toml"))[0].requester, KIM);
  site.write("token", await provider.token(DESK, { email_verified: false }));
  await desk.fails(/rule names you/)`${list}`;
  site.write("token", await provider.token(DESK));
  await desk`${list}`;
  const credential = { token: site.read("token").toString() };
  await desk`revoke sensor-1 ${list.slice(2)}`;
  for (const action of [{ audit: { position: 1 } }, { restore: { ids: ["sensor-2"] } }]) {
    await granted(post(`${url}/v1/admin`, { credential, action }));
    const { event, reason } = (await site.audit("--config", "server.toml")).at(-1);
    assert.deepEqual([event, reason], ["inspected", Object.keys(action)[0]]);
  }
  await site.byname`revoke ${DESK} --config server.toml`;
  await desk.fails(/revoked/)`${list}`;
});
