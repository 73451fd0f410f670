// A PostgreSQL of the test's own, in a temporary folder.

import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

import { eventually, freeAddress } from "./deployment.js";

/** Debian keeps the server's programs off the PATH. */
function programs() {
  const root = "/usr/lib/postgresql";
  return process.env.POSTGRES_BIN ?? join(root, `${Math.max(...readdirSync(root))}`, "bin");
}

/** PostgreSQL does not run as root. */
function account() {
  const id = (flag) => Number(execFileSync("id", [flag, "postgres"]));
  return process.getuid() === 0 ? { uid: id("-u"), gid: id("-g") } : {};
}

/** Gives the folder of its socket, and a way to run SQL beside it. `files` go into its data folder. */
export async function postgres(t, options = "-h ''", files = {}) {
  const [folder, user] = [mkdtempSync(join(tmpdir(), "byname-postgres-")), account()];
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const env = { PATH: process.env.PATH, PGDATA: "data", PGHOST: folder, PGUSER: "byname" };
  const run = (program, ...args) =>
    promisify(execFile)(join(programs(), program), args, { cwd: folder, env, ...user });

  await run("initdb", "--username=byname", "--auth=trust", "--encoding=UTF8", "--no-sync");
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(folder, "data", name), content, { mode: 0o600 });
    if (user.uid) chownSync(join(folder, "data", name), user.uid, user.gid);
  }
  await run("pg_ctl", "start", "-l", "log", "-o", `-k ${folder} ${options}`);
  t.after(() =>
    run("pg_ctl", "stop", "-m", "immediate").finally(() => rmSync(folder, { recursive: true })),
  );
  return { folder, sql: (text) => run("psql", "template1", "-c", text) };
}

/** Gives its URL. */
export async function startPostgres(t) {
  return `postgres://byname:password-of-the-test@localhost/postgres?host=${(await postgres(t)).folder}`;
}

/** Gives its port on loopback. `tls` has the files server.crt and server.key. */
export async function listeningPostgres(t, tls) {
  const port = Number((await freeAddress()).split(":")[1]);
  await postgres(t, `-h 127.0.0.1 -p ${port} -c ssl=${tls ? "on" : "off"}`, tls);
  return port;
}

/** Gives the URL of a PgBouncer in front of `postgres`, with these `settings` beyond its defaults. */
export async function behindPgBouncer(t, { folder }, settings) {
  const [host, port] = (await freeAddress()).split(":");
  const [file, users] = [join(folder, `${port}.ini`), join(folder, "users")];
  writeFileSync(users, '"byname" ""\n');
  const own = `listen_addr = ${host}\nlisten_port = ${port}\nunix_socket_dir =\nauth_type = trust\nauth_file = ${users}`;
  writeFileSync(file, `[databases]\n* = host=${folder}\n[pgbouncer]\n${own}\n${settings}\n`);
  const child = spawn("/usr/sbin/pgbouncer", [file], account());
  const ended = once(child, "close");
  t.after(() => (child.kill(), ended));
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  await eventually(() => log.includes("process up"));
  return `postgres://byname@${host}:${port}/postgres`;
}
