// Runs a page in a real browser. The page posts its result to /result, so no driver is needed, and
// Debian's own Firefox will do.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { text } from "node:stream/consumers";

const TYPES = { ".html": "text/html", ".js": "text/javascript" };

// Neither browser may reach anything but the page's own server.
export const CHROMIUM_OFFLINE = [
  "--disable-gpu",
  "--disable-quic",
  "--no-proxy-server",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];
export const FIREFOX_PREFERENCES = {
  "network.dns.disabled": true,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.proxy.type": 0,
  "datareporting.policy.dataSubmissionEnabled": false,
  "dom.max_script_run_time": 0,
};

const LAUNCHERS = {
  chromium: (profile) => [
    process.env.CHROMIUM ?? "chromium",
    "--headless",
    "--no-first-run",
    ...CHROMIUM_OFFLINE,
    `--user-data-dir=${profile}`,
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
  ],
  firefox(profile) {
    const line = ([name, value]) => `user_pref("${name}", ${value});\n`;
    writeFileSync(join(profile, "user.js"), Object.entries(FIREFOX_PREFERENCES).map(line).join(""));
    return [
      process.env.FIREFOX ?? "firefox-esr",
      "--headless",
      "--no-remote",
      "--profile",
      profile,
    ];
  },
};

/** Serves `folder`, opens `page`, and gives what that posts with the paths that it requested. */
export async function runPage(browser, folder, page, seconds = 120) {
  const requested = [];
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://127.0.0.1");
    if (pathname === "/result") server.emit("result", JSON.parse(await text(request)));
    requested.push(pathname);
    try {
      const body = readFileSync(join(folder, pathname));
      // Isolation gives pages a precise clock.
      response.writeHead(200, {
        "Content-Type": TYPES[extname(pathname)] ?? "application/octet-stream",
        "Cross-Origin-Opener-Policy": "same-origin",
        "Cross-Origin-Embedder-Policy": "require-corp",
      });
      response.end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const profile = mkdtempSync(join(tmpdir(), "byname-browser-"));
  const [program, ...flags] = LAUNCHERS[browser](profile);
  const url = `http://127.0.0.1:${server.address().port}/${page}`;
  const options = { stdio: "ignore", detached: true, env: { ...process.env, HOME: profile } };
  const child = spawn(program, [...flags, url], options);
  const exited = once(child, "exit");
  try {
    const [result] = await Promise.race([
      once(server, "result", { signal: AbortSignal.timeout(1000 * seconds) }),
      exited.then(() => Promise.reject(new Error(`${program} ended without a result`))),
    ]);
    if (result.error) throw new Error(`in ${browser}: ${result.error}`);
    return { ...result, requested };
  } finally {
    if (child.pid && child.exitCode === null) process.kill(-child.pid, "SIGKILL");
    await exited.catch(() => {});
    server.closeAllConnections();
    server.close();
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}
