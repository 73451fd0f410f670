// `packet receive` and `listen --keep`, with the npm package as the devices.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createConnection } from "node:net";
import { delimiter } from "node:path";
import { Duplex } from "node:stream";
import { test } from "node:test";

import { Authority, connect, sendPacket } from "byname";

import { deployment, eventually, freeAddress } from "./server/support/deployment.js";
import { BUILD, textOf } from "./support/index.js";

async function fleet(t, count) {
  const site = deployment(t);
  await site.byname`setup acme`;
  await site.byname`extract -m acme/authority.key gateway -o gateway.key`;
  const authority = await Authority.parse(site.read("acme/authority.key"));
  const keys = [];
  for (let number = 0; number < count; number++)
    keys.push(await authority.extract(`sensor-${number}`));
  site.env.PATH = BUILD + delimiter + site.env.PATH;
  return { site, keys };
}

const addressOf = async (seen) =>
  (await eventually(() => /listening on (\S+):(\d+)\n/.exec(seen.stderr))).slice(1);
/** A line that a kill has cut short is left out. */
const linesOf = ({ stdout }) => stdout.split("\n").slice(0, -1).map(JSON.parse);

test("no packet is accepted twice, wherever kill -9 strikes", async (t) => {
  const { site, keys } = await fleet(t, 10);
  const lines = [];
  for (let counter = 0; counter < 900; counter++)
    for (const key of keys)
      lines.push(Buffer.from(await sendPacket(key, counter, "x")).toString("base64"));
  site.write("packets", lines.join("\n"));
  const receive = "byname packet receive --anyone --state state packets";
  const accepted = [];
  // The calls that save, print, and put a rewritten state in place.
  for (const [call, nth] of [
    ["fdatasync", 1],
    ["write", 2],
    ["fdatasync", 2],
    ["rename", 1],
    ["fsync", 1],
    ["write", 3],
  ]) {
    const killed = await site.shell(
      `strace -fqo trace -e inject=${call}:signal=KILL:when=${nth} ${receive} 2>/dev/null`,
    ).ended;
    accepted.push(...linesOf(killed));
    if (call === "rename") assert.notEqual(killed.status, 0);
  }
  for (let time = 0; time < 2; time++) accepted.push(...linesOf(await site.shell(receive).ended));
  const names = new Set(accepted.map(({ from, counter }) => `${from.id} ${counter}`));
  assert.equal(names.size, accepted.length);
  assert.ok(names.size > 1000 && names.size < lines.length, String(names.size));
});

test("over UDP", async (t) => {
  const { site, keys } = await fleet(t, 1);
  const gateway = site.start`packet receive -k gateway.key --from sensor-0 --state state --udp 127.0.0.1:0`;
  const [[host, port], socket] = [await addressOf(gateway), createSocket("udp4")];
  t.after(() => socket.close());
  const [first, last] = [
    await sendPacket(keys[0], 1, "a"),
    await sendPacket(keys[0], 2, "b".repeat(49152), { to: "gateway" }),
  ];
  for (const datagram of [first, first, "", "junk", last]) socket.send(datagram, port, host);
  await eventually(() => linesOf(gateway).length === 2);
  assert.deepEqual(
    linesOf(gateway).map(({ text }) => text.length),
    [1, 49152],
  );
  assert.equal(gateway.stderr.match(/dropped the packet from 127.0.0.1:/g).length, 3);
});

test("over MQTT, as docs/fleet.md has it", async (t) => {
  const { site, keys } = await fleet(t, 1);
  site.write("sensor.key", keys[0].serialize());
  const [, port] = (await freeAddress()).split(":");
  const broker = spawn("/usr/sbin/mosquitto", ["-p", port], { stdio: "ignore" });
  t.after(() => broker.kill("SIGKILL"));
  const send = "printf 21.5 | byname packet send -k sensor.key --counter 1 --to gateway --base64";
  const publish = async (topic) =>
    (await site.shell(`${send} | mosquitto_pub -p ${port} -r -t ${topic} -s`).ended).status === 0;
  await eventually(() => publish("sensors/a"));
  assert.ok(await publish("sensors/b"));
  const seen = await site.shell(`mosquitto_sub -p ${port} -t 'sensors/#' -C 2 -W 60 |
    byname packet receive -k gateway.key --from-prefix sensor- --state state`).ended;
  assert.deepEqual(
    linesOf(seen).map(({ text }) => text),
    ["21.5"],
  );
  assert.match(seen.stderr, /this is a replay/);
});

test("a gateway holds a thousand callers, under the usual limit of open files", async (t) => {
  const { site, keys } = await fleet(t, 10);
  site.env.SERVE = `sh -c 'echo "$BYNAME_PEER_ID"; exec cat'`;
  const gateway = site.shell(`ulimit -Sn 1024
    exec byname listen -k gateway.key --allow-prefix sensor- --keep --exec "$SERVE" --timeout 5m 127.0.0.1:0`);
  const [host, port] = await addressOf(gateway);
  const callers = [];
  for (let number = 0; number < 1000; number++) {
    const socket = createConnection(port, host);
    await once(socket, "connect");
    callers.push(await connect(keys[number % 10], "gateway", Duplex.toWeb(socket)));
  }
  const finish = async ({ readable, writable, closed }, number) => {
    const sent = new Blob([String(number)]).stream().pipeTo(writable);
    const [reply] = await Promise.all([new Response(readable).arrayBuffer(), sent, closed]);
    assert.equal(textOf(reply), `sensor-${number % 10}\n${number}`);
  };
  await Promise.all(callers.map(finish));
});
