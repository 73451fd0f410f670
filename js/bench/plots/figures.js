// @ts-check
// What each plot of docs/performance.md shows. Further right is always better.

import { chart } from "./chart.js";
import { find, numbersIn, rowsOf } from "./tables.js";

/** @typedef {import("./chart.js").Item} Item */

/** @type {(heading: string) => import("./tables.js").Row[]} */
const section = (heading) => rowsOf("performance.md", heading);

/** @type {(label: string, figures: number[]) => Item} */
const speed = (label, [ratio]) => ({ label, ratios: [ratio] });

/** @type {(label: string, figures: number[]) => Item} */
const time = (label, [ratio]) => speed(label, [1 / ratio]);

/** @returns {string} */
function native() {
  const headings = ["Files", "The default encryption", "Signatures", "Type-1 curves", "Lattices"];
  const [files, pairings, signatures, type1, lattices] = headings.map(section);
  const channels = section("Channels");
  /** @type {(scheme: string, peer: string) => Item[]} */
  const signature = (scheme, peer) =>
    ["Sign", "Verify"].map((work) =>
      time(`${work} with ${scheme}, beside ${peer}`, find(signatures, scheme, work)),
    );
  /** @type {(label: string, row: string) => Item} */
  const lattice = (label, row) =>
    time(`${label} with lattice-2048, beside ML-KEM-1024`, find(lattices, row, "Divided by"));
  const [, handshake] = find(channels, "lattice-2048", "Divided by");

  return chart(
    "Times as fast as the peer",
    [],
    [
      speed("Encrypt 1 GiB, beside age", find(files, "Encrypt 1 GiB", "Ratio")),
      speed("Decrypt 1 GiB, beside age", find(files, "Decrypt 1 GiB", "Ratio")),
      time("Encapsulate, beside one pairing", find(pairings, "Encapsulate", "Ratio")),
      speed("Encapsulate, beside the ibe crate", find(pairings, "CGWKV", "Ratio")),
      ...signature("vbnn-ristretto255", "Ed25519"),
      ...signature("vbnn-p256", "ECDSA"),
      ...signature("vbnn-curve383187", "ECDSA"),
      ...signature("vbnn-ss1536", "ECDSA"),
      ...signature("tso-bls12381", "one pairing"),
      ...signature("shamir-3072", "RSA's signing"),
      time("A product of 1536 bits, beside GMP", find(type1, "GMP's time", "1536")),
      speed("A pairing of 1536 bits, beside PARI", find(type1, "as fast as PARI", "1536")),
      lattice("Encapsulate", "prepared identity"),
      lattice("Decapsulate", "Decapsulate"),
      speed("A handshake with lattice-2048, beside RSA-3072", [handshake]),
      speed("A channel's records, beside rustls", find(channels, "Byname", "Times as fast")),
    ],
  );
}

/** @returns {string} */
function javascript() {
  const engines = ["Node", "Chromium", "Firefox"];
  const rows = [...section("JavaScript"), ...section("Primitives")];
  /** @type {(label: string, row: string) => Item} */
  const item = (label, row) => {
    const ratios = engines.map((engine) => find(rows, row, engine).at(-1) ?? NaN);
    return { label, ratios };
  };
  return chart("Times as fast as the peer", engines, [
    item("Encrypt to a new identity, beside tlock-js", "tlock-js"),
    item("One pairing, beside mcl-wasm", "mcl-wasm"),
    item("Encrypt 64 MiB, beside age-encryption", "age-encryption"),
    item("byname/cryptid, beside CryptID", "CryptID 1"),
    item("CHAM-64/128, beside plain JavaScript", "CHAM-64/128"),
    item("CHAM-128/128, beside plain JavaScript", "CHAM-128/128"),
    item("HMAC of 1 MiB, beside hash-wasm", "HMAC, 1 MiB"),
    item("HMAC of 64 bytes, beside hash-wasm", "HMAC, 64 bytes"),
    item("ECDH, beside @noble/curves", "@noble/curves"),
  ]);
}

/** @returns {string} */
function papers() {
  let [core, n] = ["", ""];
  const cycles = section("Microcontrollers")
    .filter((row) => "Cycles" in row)
    .map((row) => {
      [core, n] = [row.Core || core, row.n || n];
      const share = numbersIn(row.Ratio);
      return time(`Cortex-${core}, n = ${n}: modelled cycles to ${row.Work}`, share);
    });
  const fpga = rowsOf("fpga.md", "Timing and area");
  const columns = ["Encrypt", "Decrypt", "LUTs", "Flip-flops", "Block RAMs", "DSPs"];
  const cores = [512, 1024].flatMap((n) =>
    columns.map((column, at) => {
      const [ours, theirs] = find(fpga, `legacy-${n}`, column);
      const label = `FPGA, n = ${n}: ${at < 2 ? `cycles to ${column.toLowerCase()}` : column}`;
      return { label, ratios: [theirs / ours] };
    }),
  );
  return chart("Güneysu and Oder's figure, divided by Byname's", [], [...cycles, ...cores]);
}

/** Each file of docs/plots. */
export const PLOTS = { "native.svg": native, "javascript.svg": javascript, "papers.svg": papers };
