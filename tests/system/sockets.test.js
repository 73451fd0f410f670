// Channels on loopback, with the command line and with the package itself.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createConnection, createServer } from "node:net";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";

import { accept, Authority, connect } from "byname";

import { BUILD, failure, readAll, seededBytes, textOf, workspace } from "./support/index.js";

const [up, down] = [seededBytes("up", 5_000_000), seededBytes("down", 3_000_001)];
const LOOPBACK = { host: "127.0.0.1" };

async function parties(options) {
  const [authority, cli] = [await Authority.generate(options), workspace()];
  const [kim, lee] = [await authority.extract("kim"), await authority.extract("lee")];
  cli.write("kim.key", kim.serialize());
  const run = (input, ...args) => {
    const settings = { cwd: cli.folder, encoding: "buffer", maxBuffer: 2 ** 24, timeout: 120_000 };
    const running = promisify(execFile)(join(BUILD, "byname"), args, settings);
    running.child.stdin.on("error", () => {}).end(input);
    return running;
  };
  return { kim, lee, run, folder: cli.folder };
}

/** A port, and the first connection to it. */
async function listen() {
  const server = createServer(LOOPBACK).listen(0, LOOPBACK.host);
  await once(server, "listening");
  const arrival = once(server, "connection").then(([socket]) => server.close() && socket);
  return [server.address().port, arrival];
}

async function socketPair() {
  const [port, arrival] = await listen();
  return [createConnection({ ...LOOPBACK, port }), await arrival];
}

async function converse({ readable, writable, closed }, data) {
  const [received] = await Promise.all([
    readAll(readable),
    new Blob([data]).stream().pipeTo(writable),
    closed,
  ]);
  return Buffer.from(received);
}

for (const [encryption, cipher] of [
  ["bf-bls12381", "chacha20-poly1305"],
  ["hybrid", "cham-hmac-sha256"],
]) {
  const { lee, run } = await parties({ encryption });

  test(`it answers the command line, under ${encryption} and ${cipher}`, async () => {
    const [port, arrival] = await listen();
    const flags = ["-k", "kim.key", "--to", "lee", "--cipher", cipher];
    const caller = run(up, "connect", ...flags, `127.0.0.1:${port}`);
    const connection = await accept(lee, "kim", Duplex.toWeb(await arrival));
    assert.deepEqual(connection.peer, { id: "kim" });
    assert.ok((await converse(connection, down)).equals(up));
    assert.ok((await caller).stdout.equals(down));
  });

  test(`it calls the command line, under ${encryption} and ${cipher}`, async () => {
    const listener = run(down, "listen", "-k", "kim.key", "--allow", "lee", "127.0.0.1:0");
    let log = "";
    let port;
    while (!(port = /listening on .*:(\d+)\n/.exec(log)?.[1]))
      log += await once(listener.child.stderr, "data");
    const socket = createConnection({ ...LOOPBACK, port });
    const connection = await connect(lee, "kim", Duplex.toWeb(socket), { cipher });
    assert.ok((await converse(connection, up)).equals(down));
    assert.ok((await listener).stdout.equals(up));
  });
}

const { kim, lee, folder } = await parties();

async function linked(allowed = "kim") {
  const sockets = await socketPair();
  const [near, far] = sockets.map((socket) => Duplex.toWeb(socket));
  return [connect(kim, "lee", near), accept(lee, allowed, far), ...sockets];
}

test("one side can write all before it reads, and the sockets close at the end", async () => {
  const [a, b, ...sockets] = await Promise.all(await linked());
  const gone = sockets.map((socket) => new Promise((resolve) => socket.on("close", resolve)));
  const echo = b.readable.pipeTo(b.writable);
  await new Blob(["hello"]).stream().pipeTo(a.writable);
  assert.equal(textOf(await readAll(a.readable)), "hello");
  await Promise.all([echo, a.closed, b.closed, ...gone]);
});

test("a refusal is sent before hanging up", async () => {
  const [calling, answering] = await linked("someone else");
  await Promise.all([
    assert.rejects(calling, failure("wrong-peer", /does not allow/)),
    assert.rejects(answering, failure("wrong-peer", /claims to be/)),
  ]);
});

test("a socket that ends, or is reset, is a cut", async () => {
  for (const cut of ["end", "resetAndDestroy"]) {
    const [a, b, socket] = await Promise.all(await linked());
    await a.writable.getWriter().write("part");
    const reader = b.readable.getReader();
    assert.equal(textOf((await reader.read()).value), "part");
    socket[cut]();
    for (const waiting of [reader.read(), b.closed, a.closed])
      await assert.rejects(waiting, failure("cut"));
    await assert.rejects(b.writable.getWriter().write("more"), failure("cut"));
  }
});

test("cancelling or aborting cuts the peer off", async () => {
  for (const stop of [(it) => it.readable.cancel("enough"), (it) => it.writable.abort("enough")]) {
    const [a, b] = await Promise.all(await linked());
    await stop(a);
    await assert.rejects(a.closed, /enough/);
    await assert.rejects(readAll(b.readable), failure("cut"));
  }
});

test("hanging up on a peer that floods throws nothing uncaught", async () => {
  const [near, far] = await socketPair();
  const transport = Duplex.toWeb(far);
  near.on("error", () => {}).write(Buffer.alloc(8e6, "junk"));
  await delay(50);
  await assert.rejects(accept(lee, null, transport), failure("malformed"));
  await new Promise((resolve) => near.resume().on("close", resolve));

  const [a, b] = await Promise.all(await linked());
  const flooding = assert.rejects(
    b.writable.getWriter().write(new Uint8Array(2 ** 25)),
    failure("cut"),
  );
  await delay(50);
  const reader = a.readable.getReader();
  await reader.read();
  await Promise.all([reader.cancel("enough"), flooding]);
});

test("aborting does not wait for a peer that has stopped reading", async () => {
  const [a, b] = await Promise.all(await linked());
  const writer = a.writable.getWriter();
  const stalled = assert.rejects(writer.write(new Uint8Array(2 ** 25)), /enough/);
  await writer.abort("enough").catch(() => {});
  await Promise.all([stalled, assert.rejects(readAll(b.readable), failure("cut"))]);
});

test("a side that gives up before it closes has sent no receipt", async () => {
  const [a, b] = await Promise.all(await linked());
  const sending = assert.rejects(converse(a, "to store"), failure("cut"));
  assert.equal(textOf(await readAll(b.readable)), "to store");
  await b.writable.abort("the disk is full");
  await sending;
});

test("the command passes the peer's close on to a socket that is both its input and its output", async () => {
  const [[program, pipe], [port, arrival]] = [await socketPair(), await listen()];
  const flags = ["connect", "-k", "kim.key", "--to", "lee", `127.0.0.1:${port}`];
  const child = spawn(join(BUILD, "byname"), flags, {
    cwd: folder,
    stdio: [pipe, pipe, "ignore"],
    timeout: 60_000,
  });
  const exit = once(child, "exit");
  pipe.destroy();
  program.resume().write("reply");
  const connection = await accept(lee, "kim", Duplex.toWeb(await arrival));
  // `program` ends its side only when the other has.
  assert.equal(textOf(await converse(connection, "request")), "reply");
  assert.deepEqual(await exit, [0, null]);
});

test("a wrong name closes the socket, and a signal ends a write that is stalled", async () => {
  const [near, far] = await socketPair();
  await assert.rejects(connect(kim, "", Duplex.toWeb(near)), failure("invalid-identity"));
  await once(far.resume(), "end");

  const writable = new WritableStream({ write: () => new Promise(() => {}) });
  const stop = new AbortController();
  const calling = connect(
    kim,
    "lee",
    { readable: new ReadableStream(), writable },
    { signal: stop.signal },
  );
  setTimeout(() => stop.abort("enough"), 100);
  await assert.rejects(calling, /enough/);
});

test("a signal ends a stalled handshake, and its socket", async () => {
  const [near, far] = await socketPair();
  const signal = AbortSignal.timeout(100);
  await assert.rejects(accept(lee, null, Duplex.toWeb(far), { signal }), { name: "TimeoutError" });
  await once(near.resume(), "end");
  near.destroy();
  await assert.rejects(connect(kim, "lee", near), failure("invalid-argument", /web streams/));
  const taken = new TransformStream();
  taken.writable.getWriter();
  await assert.rejects(connect(kim, "lee", taken), failure("invalid-argument", /locked/));
});
