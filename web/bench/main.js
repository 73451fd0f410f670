// @ts-check
// Prints what the first page transfers, and how fast it encrypts beside the package in Node.

import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";

import { encrypt, PublicParams } from "../../js/dist/esm/index.js";
import { appOn, launch } from "../test/support/browser.js";

const [MIB, LENGTH_IN_MIB, ROUNDS] = [2 ** 20, 1024, 5];
const TO = "kim@example.org";

const program = process.env.BYNAME ?? "byname";
const cwd = fs.mkdtempSync(join(tmpdir(), "byname-bench-"));
const [input, output] = [join(cwd, "input"), join(cwd, "output")];

/** @type {(isMet: boolean) => string} */
const verdict = (isMet) => (isMet ? "met" : "MISSED");
/** @type {(values: number[]) => number} */
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1] ?? NaN;

/**
 * Counts all that the server sends, with its headers, whichever of the page's threads asks.
 * @param {URL} url
 */
async function meter({ hostname, port }) {
  const metered = { url: "", bytes: 0 };
  const relay = createServer((near) => {
    const far = connect(Number(port), hostname).on(
      "data",
      (data) => (metered.bytes += data.length),
    );
    pipeline(near, far, near).catch(() => {});
  });
  await once(relay.listen(0, hostname).unref(), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (relay.address());
  return Object.assign(metered, { url: `http://${hostname}:${address.port}` });
}

/** @type {(work: () => Promise<unknown>) => Promise<number>} */
async function mibPerSecond(work) {
  execFileSync("sync");
  const started = performance.now();
  await work();
  return (1000 * LENGTH_IN_MIB) / (performance.now() - started);
}

/** @type {(params: PublicParams) => Promise<void>} */
async function encryptInNode(params) {
  const source = Readable.toWeb(fs.createReadStream(input, { highWaterMark: MIB }));
  const encrypted = await encrypt(params, TO, /** @type {ReadableStream} */ (source));
  await pipeline(encrypted, fs.createWriteStream(output, { highWaterMark: MIB }));
}

execFileSync(program, ["setup", "acme"], { cwd, stdio: "ignore" });
const flags = ["serve", "-m", "acme/authority.key", "--init", "--listen", "127.0.0.1:0"];
const server = spawn(program, flags, { cwd, stdio: ["ignore", "pipe", "ignore"] });
const browser = await launch();
try {
  const [url] = await once(createInterface(server.stdout), "line");
  const [metered, app] = [await meter(new URL(url)), appOn(await browser.newPage(), "")];
  await app.page.goto(metered.url);
  await app.prepare("note", TO);
  await app.button("Encrypt").click();
  await app.says("Encrypted");
  const { bytes } = metered;
  console.log(`\nThe first page, up to an encrypted note: ${bytes} bytes`);
  console.log(`  (target: under 280000, ${verdict(bytes < 280_000)})`);

  const block = randomBytes(MIB);
  await pipeline(Array(LENGTH_IN_MIB).fill(block), fs.createWriteStream(input));
  const params = await PublicParams.parse(fs.readFileSync(join(cwd, "acme/authority.pub")));
  const [inPage, inNode] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
  for (let round = 0; round < ROUNDS; round++) {
    inNode.push(await mibPerSecond(() => encryptInNode(params)));
    fs.rmSync(output);
    await app.page.reload();
    await app.prepare({ path: input }, TO);
    let saved = "";
    const encryptInPage = async () => {
      saved = await (await app.download(app.button("Encrypt"))).path();
    };
    inPage.push(await mibPerSecond(encryptInPage));
    if (fs.statSync(saved).size <= LENGTH_IN_MIB * MIB) throw new Error("the download is short");
    fs.rmSync(saved);
  }
  const [page, node] = [median(inPage), median(inNode)];
  console.log(`\nEncrypting 1 GiB from file to file, in MiB/s (medians of ${ROUNDS})`);
  console.log(
    `  the page ${page.toFixed(0)}, Node ${node.toFixed(0)}: ${(page / node).toFixed(2)}`,
  );
  console.log(`  (target: at least 0.5, ${verdict(page >= node / 2)})`);
} finally {
  await browser.close();
  await once((server.kill(), server), "exit");
  fs.rmSync(cwd, { recursive: true });
}
