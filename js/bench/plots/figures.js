// @ts-check
// What each plot of docs/performance.md shows. Further right is always better.

import { chart } from "./chart.js";
import { find, numbersIn, rowsOf } from "./tables.js";

/** @typedef {import("./chart.js").Item} Item */

/** @type {(heading: string) => import("./tables.js").Row[]} */
const section = (heading) => rowsOf("performance.md", heading);

/** @type {(label: string, figures: number[], target: number) => Item} */
const speed = (label, [ratio], target) => ({ label, ratios: [ratio], target });

/** @type {(label: string, figures: number[], target: number) => Item} */
const time = (label, [ratio], target) => speed(label, [1 / ratio], 1 / target);

/** @returns {string} */
function native() {
  const headings = ["Files", "The default encryption", "Signatures", "Type-1 curves", "Lattices"];
  const [files, pairings, signatures, type1, lattices] = headings.map(section);
  const channels = section("Channels");
  /** @type {(scheme: string, peer: string, targets: number[]) => Item[]} */
  const signature = (scheme, peer, targets) =>
    ["Sign", "Verify"].map((work, at) =>
      time(`${work} with ${scheme}, beside ${peer}`, find(signatures, scheme, work), targets[at]),
    );
  /** @type {(label: string, row: string, target: number) => Item} */
  const lattice = (label, row, target) =>
    time(
      `${label} with lattice-2048, beside ML-KEM-1024`,
      find(lattices, row, "In ML-KEM"),
      target,
    );
  const [, handshake] = find(channels, "lattice-2048", "In RSA");

  return chart(
    "Times as fast as the peer",
    [],
    [
      speed("Encrypt 1 GiB, beside age", find(files, "Encrypt 1 GiB", "Ratio"), 1.3),
      speed("Decrypt it", find(files, "Decrypt it", "Ratio"), 1.3),
      time("Encapsulate, beside one pairing", find(pairings, "Encapsulate", "Ratio"), 1.6),
      speed("Encapsulate, beside the ibe crate", find(pairings, "CGWKV", "Ratio"), 2),
      ...signature("vbnn-ristretto255", "Ed25519", [1.2, 1.5]),
      ...signature("vbnn-p256", "ECDSA", [1.1, 1.4]),
      ...signature("vbnn-curve383187", "ECDSA", [1.1, 1.4]),
      ...signature("vbnn-ss1536", "ECDSA", [1.1, 1.4]),
      ...signature("tso-bls12381", "one pairing", [0.8, 2]),
      ...signature("shamir-3072", "RSA's signing", [1, 1]),
      time("A product of 1536 bits, beside GMP", find(type1, "in GMP's time", "1536"), 0.8),
      speed("A pairing of 1536 bits, beside PARI", find(type1, "as fast as PARI", "1536"), 2.5),
      lattice("Encapsulate", "prepared identity", 2),
      lattice("Decapsulate", "Decapsulate", 3),
      speed("A handshake with lattice-2048, beside RSA-3072", [handshake], 5),
      speed("A channel's records, beside rustls", find(channels, "Byname", "Over rustls"), 1),
    ],
  );
}

/** @returns {string} */
function javascript() {
  const engines = ["Node", "Chromium", "Firefox"];
  const rows = [...section("JavaScript"), ...section("Primitives")];
  /** @type {(label: string, row: string, target?: number) => Item} */
  const item = (label, row, target) => {
    const ratios = engines.map((engine) => find(rows, row, engine).at(-1) ?? NaN);
    return { label, ratios, target };
  };
  return chart("Times as fast as the peer", engines, [
    item("Encrypt to a new identity, beside tlock-js", "tlock-js", 4),
    item("One pairing, beside mcl-wasm", "mcl-wasm"),
    item("Encrypt 64 MiB, beside age-encryption", "age-encryption", 3),
    item("byname/cryptid, beside CryptID", "CryptID 1", 75),
    item("CHAM-64/128, beside plain JavaScript", "CHAM-64/128", 4),
    item("CHAM-128/128, beside plain JavaScript", "CHAM-128/128", 4),
    item("HMAC of 1 MiB, beside hash-wasm", "HMAC, 1 MiB", 1),
    item("HMAC of 64 bytes, beside hash-wasm", "HMAC, 64 bytes", 1),
    item("ECDH, beside @noble/curves", "@noble/curves", 4),
  ]);
}

/** @returns {string} */
function papers() {
  let [core, n] = ["", ""];
  const cycles = section("Microcontrollers")
    .filter((row) => "Cycles" in row)
    .map((row) => {
      [core, n] = [row.Core || core, row.n || n];
      const share = numbersIn(row["Ratio (target: 0.25)"]);
      return time(`Cortex-${core}, n = ${n}: modelled cycles to ${row.Work}`, share, 0.25);
    });
  const fpga = rowsOf("fpga.md", "Timing and area");
  const columns = ["Encrypt", "Decrypt", "LUTs", "Flip-flops", "Block RAMs", "DSPs"];
  const cores = [512, 1024].flatMap((n) =>
    columns.map((column, at) => {
      const [ours, theirs] = find(fpga, `legacy-${n}`, column);
      const label = `FPGA, n = ${n}: ${at < 2 ? `cycles to ${column.toLowerCase()}` : column}`;
      return { label, ratios: [theirs / ours], target: at < 4 ? 2 : undefined };
    }),
  );
  return chart("Güneysu and Oder's figure, over Byname's", [], [...cycles, ...cores]);
}

/** Each file of docs/plots. */
export const PLOTS = { "native.svg": native, "javascript.svg": javascript, "papers.svg": papers };
