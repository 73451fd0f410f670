// A PostgreSQL of the test's own, on a socket in a temporary folder.

import { execFile, execFileSync } from "node:child_process";
import { chownSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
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

/** Gives its URL. */
export async function startPostgres(t) {
  const [folder, user] = [mkdtempSync(join(tmpdir(), "byname-postgres-")), account()];
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const env = { PATH: process.env.PATH, PGDATA: "data", PGHOST: folder, PGUSER: "byname" };
  const run = (program, ...args) =>
    promisify(execFile)(join(programs(), program), args, { cwd: folder, env, ...user });

  await run("initdb", "--username=byname", "--auth=trust", "--encoding=UTF8", "--no-sync");
  await run("pg_ctl", "start", "-l", "log", "-o", `-k ${folder} -h ''`);
  t.after(() =>
    run("pg_ctl", "stop", "-m", "immediate").finally(() => rmSync(folder, { recursive: true })),
  );
  return `postgres://byname:password-of-the-test@localhost/postgres?host=${folder}`;
}
