// "Pairings": the encodings on BLS12-381.

import { bls12_381 } from "@noble/curves/bls12-381.js";
import { bytesToNumberBE, concatBytes, numberToBytesBE } from "@noble/curves/utils.js";

export const { G1, G2, pairing } = bls12_381;
export const { Fp12, Fr } = bls12_381.fields;

export type PointOfG1 = typeof G1.Point.BASE;
export type PointOfG2 = typeof G2.Point.BASE;

/** The library checks the encoding, the curve and the subgroup, but takes uncompressed points too. */
export function decodeG1(bytes: Uint8Array): PointOfG1 {
  const point = G1.Point.fromBytes(bytes);
  if (bytes.length !== 48 || point.is0()) throw new Error("a bad point of G1");
  return point;
}

export function decodeG2(bytes: Uint8Array): PointOfG2 {
  const point = G2.Point.fromBytes(bytes);
  if (bytes.length !== 96 || point.is0()) throw new Error("a bad point of G2");
  return point;
}

export function scalarOf(bytes: Uint8Array): bigint {
  return Fr.create(bytesToNumberBE(bytes));
}

export function encodePairingValue({ c0, c1 }: typeof Fp12.ONE): Uint8Array {
  const parts = [c0.c0, c1.c0, c0.c1, c1.c1, c0.c2, c1.c2].flatMap((part) => [part.c0, part.c1]);
  return concatBytes(...parts.map((part) => numberToBytesBE(part, 48)));
}
