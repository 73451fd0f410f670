import { SCHEMES } from "./generated/schemes.js";
import type { SchemeKind } from "./modules.js";

/** The facts about a scheme that help to choose it. */
export interface SchemeInfo {
  readonly name: string;
  /** Whether a new authority uses this scheme when no other is named. */
  readonly default: boolean;
  /** The estimated strength against classical attacks. */
  readonly securityBits: number;
  readonly postQuantum: boolean;
  /** Whether the scheme is too weak for anything but comparisons and old data. */
  readonly weak: boolean;
  readonly publicKeyBytes: number;
  readonly identityKeyBytes: number;
  /** The length of an encapsulation, or of a compact signature. */
  readonly outputBytes: number;
  /** How much of a message a signature can carry inside itself: 0 without message recovery. */
  readonly recoverableBytes: number;
}

/**
 * Lists every scheme. No WebAssembly is loaded for this.
 *
 * @example
 * const { encryption } = await schemes();
 * encryption.find((scheme) => scheme.default).name; // => "bf-bls12381"
 */
export function schemes(): Promise<{ encryption: SchemeInfo[]; signature: SchemeInfo[] }> {
  const list = (kind: SchemeKind) => SCHEMES[kind].map(({ info }) => ({ ...info }));
  return Promise.resolve({ encryption: list("encryption"), signature: list("signature") });
}
