// Runs shell lines from the documentation, with the files and the key server that they take for granted.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createECDH, createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";

import {
  deployment,
  freeAddress,
  KIM,
  LEE,
  month,
  NO_LIMITS,
} from "../server/support/deployment.js";
import { BY_MAIL, startMailpit } from "../server/support/mailpit.js";
import { attend, startProvider } from "../server/support/provider.js";
import { BUILD, textOf, workspace } from "./index.js";

const REPORT = "the report\n";
const PASSPHRASE = "a long passphrase\n";
const ON_TERMINAL = /--passphrase$|age -p|trust add http/;
const NEEDS_SERVER = /(--server|trust add) https:|byname (stamp|status -a)/;
/** What a line makes, and so must not find there. */
const OUTPUTS = /(-o|>|setup) \S+/g;
const ELSEWHERE = /:\/\/(?!127\.0\.0\.1:)|(?<![\d.])(?!127\.0\.0\.1:)[\d.]{7,}:\d|[a-z\]]:\d/;

/** An enrolment request, by docs/formats.md. */
function requestOf(id, { fingerprint }) {
  const [key, hash] = [createECDH("prime256v1").generateKeys(), createHash("sha256")];
  for (const part of [
    "byname/v1/enrolment",
    Buffer.from(fingerprint, "hex"),
    JSON.stringify(id),
    key,
  ])
    hash.update(Buffer.from(part.length.toString(16).padStart(16, "0"), "hex")).update(part);
  return `enrol1${key.toString("hex")}${hash.digest("hex").slice(0, 8)}`;
}

/** Files under an authority whose store is made, and whose server is not running. */
async function offlineStock(t) {
  const site = deployment(t);
  const { byname, folder, read, write } = site;
  const issue = (id, file) => byname`extract -m acme/authority.key ${id} -o ${file}`;
  mkdirSync(join(folder, "photos"));
  for (const name of ["report.pdf", "note.txt", "reading.bin", "photos/a"]) write(name, REPORT);
  write("payroll.csv", `id,payslip\n${KIM},${join(folder, "report.pdf")}\n`);
  write("devices.csv", "id,site\nsensor-17,Oslo\n");
  write("team.csv", `id\n${KIM}\n`);
  const mail = (await startMailpit(t)).config();
  write("server.toml", `public_url = "http://127.0.0.1:8470"\n${mail}`);
  write("passphrase", PASSPHRASE);

  await byname`setup acme --signature tso-bls12381`;
  await byname`setup new`;
  await byname`setup . --shares 3 --threshold 2`;
  await (await site.serve`-m acme/authority.key --init`).stop();
  const keys = { kim: KIM, lee: LEE, sensor: "sensor-17", "sensor-17": "sensor-17" };
  for (const [name, id] of Object.entries(keys)) await issue(id, `${name}.key`);
  // It is also called by its address.
  const gateway = [await issue("gateway", "-"), await issue("127.0.0.1", "-")];
  write("gateway.key", gateway.map(({ stdout }) => stdout).join(""));
  mkdirSync(join(folder, "keys"));
  write("keys/kim.key", read("kim.key"));
  write("requests.csv", `id,request\nsensor-17,${requestOf("sensor-17", await site.params())}\n`);
  write("partner.pub", read("new/authority.pub"));

  await byname`encrypt --to ${KIM} --sign lee.key -o photos.zip.age photos`;
  await byname`encrypt --to ${KIM} -o report.age report.pdf`;
  write("archive", read("report.age"));
  await byname`sign -k kim.key -o report.sig report.pdf`;
  write("report.pdf.sig", read("report.sig"));
  await byname`sign -k sensor.key --compact --embed -o reading.signed reading.bin`;
  await byname`seal --to sensor-17 --aad config -o config.sealed reading.bin`;
  for (const name of ["authority.pub", "authority.key"]) write(name, read(`acme/${name}`));
  cpSync(join(folder, "acme"), join(folder, "old"), { recursive: true });
  return site;
}

/** Files under an authority with a period, whose server is running. */
async function onlineStock(t) {
  const [site, provider] = [deployment(t), await startProvider(t)];
  const renewals = '[[renew]]\nids = { prefix = "sensor-" }';
  const admin = `[[admin]]\nprovider = "staff"\npeople = ["${KIM}"]\nids = { prefix = "sensor-" }`;
  const mailpit = await startMailpit(t);
  site.write(
    "server.toml",
    [NO_LIMITS, provider.policy(), renewals, admin, mailpit.config(), BY_MAIL].join("\n"),
  );
  for (const name of ["devices.csv", "leavers.csv"]) site.write(name, "id\nsensor-1\n");
  site.write("report.pdf", REPORT);
  const address = await freeAddress();
  await site.byname`setup acme --period month --server ${`http://${address}`}`;
  const { url } =
    await site.serve`-m acme/authority.key --config server.toml --init --listen ${address}`;
  await site.byname`encrypt --to ${KIM} -o report.age report.pdf`;
  await site.byname`extract -m acme/authority.key sensor-17 -o sensor.key`;
  await site.byname`invite ${KIM} -o code`;
  await site.byname`extract -m acme/authority.key ${KIM} -o kim.key`;
  await site.byname`sign -k kim.key --offline -o report.sig report.pdf`;
  for (const name of ["archive", "authority.pub"])
    site.write(name, site.read(name === "archive" ? "report.age" : `acme/${name}`));
  return { ...site, url, mailpit };
}

/** Gives a function that runs lines one after another in a new folder. Each must succeed. */
export async function prepareShell(t) {
  const [offline, online] = await Promise.all([offlineStock(t), onlineStock(t)]);
  const recipient = (await offline.byname`recipient ${LEE}`).stdout.trim();
  const invitation = await offline.invite(LEE);
  await offline.byname`extract -m acme/authority.key ${KIM} --new-passphrase-file passphrase -o protected.key`;
  const PATH = BUILD + delimiter + process.env.PATH;

  return async (t, lines) => {
    const script = lines.join("\n");
    const stock = NEEDS_SERVER.test(script) ? online : offline;
    const { folder, read } = workspace();
    // The home is shared, so that one login serves all.
    const env = {
      PATH,
      HOME: script.includes("--login") ? online.folder : folder,
      SHELL: "/bin/bash",
    };
    let [url, address, listener] = [stock.url];

    function supply(line) {
      const filter = (path) => !(script.includes("--init") && path.includes("byname.db"));
      // `verify` finds the signature by itself.
      const named = line.replace(OUTPUTS, "").replace(/(?<=^byname verify .*)\S+$/, "$& $&.sig");
      // So does `--config` the store.
      const needs = named.replace(/(?<=^byname (invite|revoke|audit) .*)--config/, "acme $&");
      for (const [name] of needs.matchAll(/(?<=[ =])\w[\w.-]*/g)) {
        const stocked = name === "kim.key" && line.includes("age -p") ? "protected.key" : name;
        const [from, to] = [join(stock.folder, stocked), join(folder, name)];
        if (existsSync(from) && !existsSync(to)) cpSync(from, to, { recursive: true, filter });
      }
    }

    for (const written of lines) {
      const line = written
        .replace(/(?<=--server |trust add )https:\S+|(?<=--server )\S+/, () => url)
        .replace(/[\d.]+:7000/, address ?? "127.0.0.1:0")
        .replace("0.0.0.0:7001", "127.0.0.1:0")
        .replace(/^byname serve[^#]*/, "$& --listen 127.0.0.1:0 ")
        .replace("--since 2026-01 ", `--since ${month(-1)} `)
        .replace("age1...", recipient)
        .replace("byn-…", invitation);
      assert.doesNotMatch(line.replace(/--link \S+/, ""), ELSEWHERE, "it would leave this machine");
      supply(line);
      const [, name, value] = /^export (\w+)=(\S+)/.exec(line) ?? [];
      if (name) env[name] = value;
      else if (/^byname serve(?!.*--check)/.test(line))
        [url] = await awaitText(start(t, `exec ${line}`, folder, env), "stdout", /^http\S+(?=\n)/);
      else if (line.includes("--keep"))
        await awaitText(start(t, `exec ${line}`, folder, env), "stderr", /listening/);
      else if (line.startsWith("byname listen")) {
        listener = start(t, `exec ${line}`, folder, env);
        [address] = await awaitText(listener, "stderr", /(?<=listening on )\S+(?=\n)/);
      } else {
        const command = start(t, line, folder, env);
        const [, address] = /--email (\S+)/.exec(line) ?? [];
        if (address) command.child.stdin.end(await online.mailpit.codeFor(address));
        await attend(command, KIM);
        await succeeded(command);
      }
    }
    if (listener) await succeeded(listener);
    if (script.includes("-o report.pdf")) assert.equal(textOf(read("report.pdf")), REPORT);
  };
}

function start(t, line, cwd, env) {
  const isTyped = ON_TERMINAL.test(line);
  const [program, ...args] = isTyped
    ? ["script", "-qec", line, "/dev/null"]
    : ["bash", "--norc", "-o", "pipefail", "-c", line];
  const child = spawn(program, args, { cwd, env, timeout: 300_000, killSignal: "SIGKILL" });
  const seen = { child, line, stdout: "", stderr: "", ended: once(child, "close") };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => (seen[name] += text));
  }
  if (isTyped) {
    let answered = 0;
    child.stdout.on("data", () => {
      const prompts = seen.stdout.match(/(passphrase|again)[^\n]*: |yes or no:/gi) ?? [];
      for (; answered < prompts.length; answered++) {
        child.stdin.write(prompts[answered].startsWith("yes") ? "yes\n" : PASSPHRASE);
      }
    });
  } else if (!line.includes("--email")) child.stdin.end();
  t.after(() => (child.kill("SIGKILL"), seen.ended));
  return seen;
}

async function succeeded(command) {
  const [status] = await command.ended;
  assert.equal(status, 0, `${command.line}\n${command.stderr || command.stdout}`);
}

function awaitText(command, stream, pattern) {
  return new Promise((resolve, reject) => {
    command.child[stream].on("data", () => {
      const found = pattern.exec(command[stream]);
      if (found) resolve(found);
    });
    command.ended.then(() => reject(new Error(`${command.line}\n${command.stderr}`)));
  });
}
