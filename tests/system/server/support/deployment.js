// The command line and its servers, as processes in a folder of their own.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import { PublicParams } from "byname";

import { BUILD, workspace } from "../../support/index.js";

export const KIM = "kim@example.org";
export const LEE = "lee@example.org";

/** For a configuration whose test is not about them. */
export const NO_LIMITS = ["client", "identity", "audited_strangers"]
  .map((name) => `limits.${name}_per_minute = 9999999\n`)
  .join("");

/** The month that lies so many after this one. */
export function month(offset = 0) {
  const now = new Date();
  return new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + offset))
    .toISOString()
    .slice(0, 7);
}

export const inSeconds = (seconds) =>
  new Date(Date.now() + 1000 * seconds).toISOString().replace(/\.\d+/, "");

/** Waits, for at most a minute, until `check` gives something. */
export async function eventually(check) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(100)) {
    const found = await check();
    if (found) return found;
  }
  assert.fail(`this never came true: ${check}`);
}

/** For a server whose URL must be known before it starts. */
export async function freeAddress() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${server.address().port}`;
  await once(server.close(), "close");
  return address;
}

/** A command is split at its spaces, but not at those within a value. */
const words = (parts, values) =>
  parts.flatMap((part, index) =>
    [...part.split(/\s+/).filter(Boolean), values[index] ?? []].flat(),
  );

/** Its processes end with the test. */
export function deployment(t) {
  const { folder, read, write } = workspace();
  const env = { PATH: process.env.PATH, HOME: folder, BYNAME_AUTHORITY: "acme/authority.pub" };

  function launch(args, wrapper = [], more = {}) {
    const line = [...wrapper, join(BUILD, "byname"), ...args.map(String)];
    return watch(line, args.includes("--email") ? "pipe" : "ignore", more);
  }

  function watch([program, ...rest], stdin, more) {
    const options = { cwd: folder, env: { ...env, ...more }, stdio: [stdin, "pipe", "pipe"] };
    const child = spawn(program, rest, options);
    const seen = { child, stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => (seen[name] += text));
    }
    seen.ended = once(child, "close").then(([status]) => Object.assign(seen, { status }));
    t.after(() => (child.kill("SIGKILL"), seen.ended));
    return seen;
  }

  async function expect(status, { ended }) {
    const seen = await ended;
    assert.equal(seen.status, status, seen.stderr);
    assert.ok(!seen.stderr.includes("panicked") && !seen.stderr.includes("\x1b"), seen.stderr);
    return seen;
  }

  const failing =
    (run) =>
    (cause, status = 1) =>
    async (...command) => {
      const seen = await expect(status, run(...command));
      assert.match(seen.stderr, cause);
      return seen;
    };

  async function serveUnder(wrapper, args) {
    const listen = args.includes("--listen") ? [] : ["--listen", "127.0.0.1:0"];
    const seen = launch(["serve", ...args, ...listen], wrapper);
    const ready = once(createInterface(seen.child.stdout), "line");
    const [url] = await Promise.race([ready, seen.ended.then(() => [])]);
    assert.ok(url, seen.stderr);
    const stop = (signal = "SIGTERM") => (seen.child.kill(signal), seen.ended);
    return Object.assign(seen, { url, address: new URL(url).host, stop });
  }

  const start = (parts, ...values) => launch(words(parts, values));
  const byname = (...command) => expect(0, start(...command));
  return {
    ...{ folder, env, read, write, start, byname },
    /** Starts a line of bash, which cannot reach the developer's terminal. */
    shell: (line, stdin = "ignore") =>
      watch(["setsid", "--wait", "bash", "--norc", "-c", line], stdin),
    /** Commands of another user, with a home of their own and no default authority, whose clock is `later`. */
    user(name, later) {
      const wrapper = later ? ["faketime", "-f", later] : [];
      const home = { HOME: join(folder, name), BYNAME_AUTHORITY: "", DONT_FAKE_MONOTONIC: "1" };
      const run = (parts, ...values) => launch(words(parts, values), wrapper, home);
      return Object.assign((...command) => expect(0, run(...command)), {
        start: run,
        fails: failing(run),
      });
    },
    params: (name = "acme") => PublicParams.parse(read(`${name}/authority.pub`)),

    fails: failing(start),

    /** Makes NAME.pem and NAME.key: a root, or a certificate for `address` that `root` signs, which may be itself. */
    certify(name, root, address = "127.0.0.1") {
      const common = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes".split(" ");
      const names = ["-subj", `/CN=${name}`, "-keyout", `${name}.key`, "-out", `${name}.pem`];
      const leaf = [
        "-addext",
        `subjectAltName=IP:${address}`,
        "-addext",
        "basicConstraints=CA:FALSE",
      ];
      const signer = root === name ? [] : ["-CA", `${root}.pem`, "-CAkey", `${root}.key`];
      const flags = [...common, ...names, ...(root ? [...leaf, ...signer] : [])];
      execFileSync("openssl", flags, { cwd: folder, stdio: "pipe" });
    },

    serveUnder,
    serve: (parts, ...values) => serveUnder([], words(parts, values)),

    invite: async (...args) => (await byname`invite ${args}`).stdout.trim(),

    async audit(...args) {
      const { stdout } = await byname`audit --json ${args}`;
      return stdout.split("\n").filter(Boolean).map(JSON.parse);
    },
  };
}
