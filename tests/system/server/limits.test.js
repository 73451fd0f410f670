// docs/limits.md, for the key server and its clients: each limit is reached, passed by one and
// passed by far, with memory and processor time capped.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { fetchKey } from "byname";

import { failure } from "../support/index.js";
import { deployment, eventually, KIM } from "./support/deployment.js";
import { clientOf, granted, post, refused, transportKey } from "./support/protocol.js";
import { startProvider } from "./support/provider.js";

const [KIB, MIB] = [2 ** 10, 2 ** 20];

const cap = ({ pid }, ...caps) => execFileSync("prlimit", [`--pid=${pid}`, ...caps]);
// Each process that this one starts has these caps too.
cap(process, `--data=${768 * MIB}`, "--cpu=60", "--core=0", "--nofile=8192");

async function withAuthority(t, ...flags) {
  const site = deployment(t);
  // Each thread's stack counts as memory.
  site.env.TOKIO_WORKER_THREADS = "2";
  await site.byname`setup acme ${flags}`;
  return site;
}

async function serving(site, config = "") {
  site.write("server.toml", config);
  const server = await site.serve`-m acme/authority.key --config server.toml --init`;
  cap(server.child, `--data=${256 * MIB}`);
  return server;
}

async function dial({ url }) {
  const socket = connect(new URL(url).port, "127.0.0.1").on("error", () => {});
  await once(socket, "connect");
  return socket;
}

const reply = async (socket) => String(await once(socket, "data"));
const HEALTH = "GET /healthz HTTP/1.1\r\nhost: test\r\n";
const POST = "POST /v1/keys HTTP/1.1\r\nhost: test\r\ncontent-type: application/json\r\n";

test("a request has a body of 64 KiB, and a head of 32 KiB with 100 fields", async (t) => {
  const site = await withAuthority(t);
  const server = await serving(site);
  const body = JSON.stringify({
    credential: { invitation: await site.invite(KIM) },
    fingerprint: (await site.params()).fingerprint,
    transport_key: transportKey().text,
  });
  const padded = (length) => post(`${server.url}/v1/keys`, body.padEnd(length));
  await refused(padded(64 * KIB + 1), 413, "too-large", /64 KiB/);

  const long = (length) => `${`${HEALTH}x: `.padEnd(length - 4, "x")}\r\n\r\n`;
  const fields = (count) => `${HEALTH}${"x: y\r\n".repeat(count - 1)}\r\n`;
  for (const [head, status] of [
    [long(32 * KIB), 200],
    [long(32 * KIB + 1), 431],
    [fields(100), 200],
    [fields(101), 431],
    [fields(5000), 431],
  ]) {
    const socket = await dial(server);
    socket.write(head);
    assert.match(await reply(socket), new RegExp(`^HTTP/1.1 ${status}`), `${head.length} bytes`);
    socket.destroy();
  }

  // The server hangs up on these while they are being sent, so its answer may be lost.
  for (const start of [
    "GET /",
    `${HEALTH}x: `,
    `${POST}transfer-encoding: chunked\r\n\r\nffffffffff\r\n`,
  ]) {
    const socket = await dial(server);
    await assert.rejects(pipeline(endless(start), socket.resume()));
    assert.ok(socket.bytesWritten < 64 * MIB, `${socket.bytesWritten} bytes were taken`);
  }
  await granted(padded(64 * KIB));
});

test("a head and a body have 10 seconds each, however they trickle", async (t) => {
  const server = await serving(await withAuthority(t));
  const started = performance.now();
  const [slow, silent, posting] = [await dial(server), await dial(server), await dial(server)];
  const lasting = async (ended) => (await ended, performance.now() - started);
  posting.write(`${POST}content-length: 9999\r\n\r\n`);
  slow.write(`${HEALTH}x: `);
  const trickle = setInterval(() => [slow, posting].forEach((socket) => socket.write(" ")), 100);
  t.after(() => clearInterval(trickle));

  const closing = (socket) => new Promise((resolve) => socket.resume().on("close", resolve));
  const answer = reply(posting).then((text) =>
    assert.match(text, /^HTTP\/1.1 408[^]*too long to arrive/),
  );
  // A busy machine can only lengthen these. The deadline of a whole request is 25 seconds.
  for (const time of await Promise.all([closing(slow), closing(silent), answer].map(lasting))) {
    assert.ok(9000 < time && time < 24_000, `${time} ms`);
  }
});

function* endless(start) {
  yield start;
  for (const piece = Buffer.alloc(64 * KIB, "x"); ;) yield piece;
}

test("4,096 connections are served, and more wait their turn", async (t) => {
  const server = await serving(
    await withAuthority(t),
    "limits = { client_per_minute = 9999, connections_per_client = 9999 }",
  );
  const sockets = [];
  t.after(() => sockets.forEach((socket) => socket.destroy()));
  const ask = async () => {
    const socket = await dial(server);
    sockets.push(socket);
    socket.write(`${HEALTH}\r\n`);
    return reply(socket);
  };
  const hundredOr = (count) => Array.from({ length: Math.min(count, 100) }, ask);
  while (sockets.length < 4096) {
    for (const text of await Promise.all(hundredOr(4096 - sockets.length))) {
      assert.match(text, /200 OK/);
    }
  }
  const waiting = hundredOr(100);
  await sleep(500);
  // On a slow machine, some may have been idle for too long by now, and made room.
  const served = sockets.filter((socket) => socket.bytesRead > 0 && !socket.readableEnded);
  assert.ok(served.length <= 4096, `${served.length} at once`);
  for (const socket of sockets.slice(0, 100)) socket.destroy();
  for (const text of await Promise.all(waiting)) assert.match(text, /200 OK/);
});

test("by default a client has 1,200 requests a minute, and an identity 120", async (t) => {
  const provider = await startProvider(t);
  const [site, token] = [await withAuthority(t), await provider.token(KIM)];
  const server = await serving(site, provider.policy());
  const ask = await clientOf(server);

  async function flood(request, perMinute, count) {
    const [replies, started] = [[], Date.now()];
    while (replies.length < count) {
      replies.push(...(await Promise.all(Array.from({ length: 40 }, request))));
    }
    const isLimited = ({ status }) => status === 429;
    const admitted = count - replies.filter(isLimited).length;
    const regained = (perMinute * (Date.now() - started)) / 60_000;
    assert.ok(perMinute <= admitted && admitted <= perMinute + regained + 1, `${admitted}`);
    const cause = new RegExp(`at most ${perMinute} a minute`);
    await refused(replies.find(isLimited), 429, "rate-limited", cause);
  }
  await flood(() => ask({ token }, KIM), 120, 600);
  const { url } = await serving(await withAuthority(t));
  await flood(() => post(`${url}/v1/nonces`, ""), 1200, 3000);
});

test("a configuration, a certificate, its key and a credential have 1 MiB", async (t) => {
  const site = await withAuthority(t);
  const certify = "req -x509 -newkey ed25519 -nodes -subj /CN=test -keyout key -out chain";
  execFileSync("openssl", certify.split(" "), { cwd: site.folder, stdio: "pipe" });
  const tls = (chain, key) => `tls = { certificate = "${chain}", key = "${key}" }\n`;
  for (const name of ["chain", "key"]) {
    site.write(name, String(site.read(name)).padEnd(MIB, "\n"));
  }
  const secure = await serving(site, tls("chain", "key").padEnd(MIB, "\n"));
  assert.match(secure.url, /^https:/);
  await secure.stop();

  const { url } = await serving(site);
  site.write("code", (await site.invite(KIM)).padEnd(MIB, "\n"));
  await site.byname`fetch --server ${url} --invite-file code`;

  site.write("over", "\n".repeat(MIB + 1));
  const starting = (cause, config) =>
    site.fails(cause)`serve -m acme/authority.key --listen 127.0.0.1:0 --config ${config}`;
  for (const file of ["over", "/dev/zero"]) {
    await starting(/1 MiB/, file);
    for (const config of [tls(file, "key"), tls("chain", file)]) {
      site.write("server.toml", config);
      await starting(/1 MiB/, "server.toml");
    }
    for (const flag of ["--invite-file", "--token-file"]) {
      await site.fails(/1 MiB/)`fetch --server ${url} ${flag} ${file}`;
    }
  }
  site.write("deep.toml", `allow = ${"[".repeat(100_000)}`);
  await starting(/line 1/, "deep.toml");
});

/** Gives the URL of a server that answers with the pieces from `answer`. */
async function stand(t, answer) {
  const server = createServer(async (request, response) => {
    response.setHeader("content-type", "application/json");
    await pipeline(Readable.from(await answer(request)), response).catch(() => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

const OVER_A_MIB = [(text) => [text.padEnd(MIB + 1)], endless];

test("a reply has 1 MiB, for both clients", async (t) => {
  const site = await withAuthority(t);
  const { url } = await serving(site);
  let pad;
  const servers = await stand(t, async (request) => {
    const body = request.method === "POST" ? Buffer.concat(await request.toArray()) : undefined;
    const headers = { "content-type": "application/json" };
    const real = await fetch(url + request.url, { method: request.method, headers, body });
    return pad(await real.text());
  });
  const params = await site.params();
  const fetched = async () => fetchKey({ servers, params, credential: await site.invite(KIM) });

  pad = (text) => [text.padEnd(MIB)];
  await site.byname`fetch --server ${servers} --invite ${await site.invite(KIM)}`;
  assert.equal((await fetched()).identity.id, KIM);
  for (pad of OVER_A_MIB) {
    await site.fails(/over 1 MiB/)`fetch --server ${servers} --invite ${await site.invite(KIM)}`;
    await assert.rejects(fetched(), failure("wrong-answer", /over 1 MiB/));
  }
});

test("a provider's reply has 1 MiB", async (t) => {
  const provider = await startProvider(t);
  const keys = await (await fetch(`${provider.issuer}/jwks`)).text();
  let pad;
  const issuer = await stand(t, (request) =>
    request.url === "/jwks" ? pad(keys) : [JSON.stringify({ issuer, jwks_uri: `${issuer}/jwks` })],
  );
  const token = await provider.token(KIM, { iss: issuer });
  async function asked() {
    const policy = provider.policy().replace(provider.issuer, issuer);
    const server = await serving(await withAuthority(t), policy);
    return [server, await (await clientOf(server))({ token }, KIM)];
  }

  pad = (text) => [text.padEnd(MIB)];
  await granted((await asked())[1]);
  for (pad of OVER_A_MIB) {
    const [server, answer] = await asked();
    await refused(answer, 503, "unavailable");
    await eventually(() => /over 1 MiB/.test(server.stderr));
  }
});

test("decrypt --server tries 8 recipients", async (t) => {
  const provider = await startProvider(t);
  const site = await withAuthority(t);
  const { url } = await serving(site, provider.policy());
  site.write("token", await provider.token(KIM));
  site.write("note", "hello");
  const client = ["--server", url, "--token-file", "token"];
  function encryptTo(count) {
    const ends = Array.from({ length: count }, (_, index) => `${3000 + index}-01-01T00:00:00Z`);
    const to = ends.flatMap((end) => ["--to", JSON.stringify({ id: KIM, until: end })]);
    return site.byname`encrypt ${to} -o file note`;
  }

  for (const count of [9, 1024]) {
    await encryptTo(count);
    await site.fails(/several recipients/)`decrypt ${client} file`;
  }
  assert.deepEqual(await site.audit(), []);
  await encryptTo(8);
  assert.equal((await site.byname`decrypt ${client} file`).stdout, "hello");
});

test("no key file is written that is too long to read", async (t) => {
  const provider = await startProvider(t);
  const large = await withAuthority(t, "--period", "day", "--encryption", "hybrid");
  const archive = (await serving(large, provider.policy())).url;
  large.write("token", await provider.token(KIM));
  await large.fails(/epochs: .*128 MiB/)`fetch --server ${archive} --token-file token --since 1970`;

  const site = await withAuthority(t, "--period", "year");
  const rule = `[[renew]]\nids = { domain = "example.org" }\n`;
  const { url } = await serving(site, rule);
  await site.byname`extract -m acme/authority.key ${KIM} -o kim.key`;
  const key = String(site.read("kim.key"));
  const filled = (length) => key + "#".repeat(length - key.length - 1) + "\n";
  site.write("kim.key", filled(128 * MIB - key.length + 1));
  await site.fails(/128 MiB/)`fetch --server ${url} --renew kim.key -o kim.key`;
  assert.equal(site.read("kim.key").length, 128 * MIB - key.length + 1);
  site.write("kim.key", filled(128 * MIB - key.length));
  await site.byname`fetch --server ${url} --renew kim.key -o kim.key`;
  assert.equal(site.read("kim.key").length, 128 * MIB);
});

test("a batch of invitations ends at 1,000,000, before any is made", async (t) => {
  const site = await withAuthority(t);
  await serving(site);
  execFileSync("sh", ["-c", `seq 10000000 > ${join(site.folder, "list")}`]);
  await site.fails(/line 1000001: .*1,000,000/)`invite --batch list`;
  assert.ok((await site.audit()).every(({ event }) => event !== "invited"));
});
