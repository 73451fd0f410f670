// A PostgreSQL of the test's own, in a temporary folder.

import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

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

/** Gives the folder of its socket. `files` go into its data folder. */
async function start(t, options, files = {}) {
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
  return folder;
}

/** Gives its URL. */
export async function startPostgres(t) {
  return `postgres://byname:password-of-the-test@localhost/postgres?host=${await start(t, "-h ''")}`;
}

/** Gives its port on loopback. `tls` has the files server.crt and server.key. */
export async function listeningPostgres(t, tls) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  await start(t, `-h 127.0.0.1 -p ${port} -c ssl=${tls ? "on" : "off"}`, tls);
  return port;
}
