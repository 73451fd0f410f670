import { call } from "./wasm/engine.js";
import type { Fields } from "./wasm/message.js";

/** The facts about a scheme that help to choose it. */
export interface SchemeInfo {
  readonly name: string;
  /** Whether an authority gets it unless another is named. */
  readonly default: boolean;
  /** Its estimated strength against classical attacks. */
  readonly securityBits: number;
  readonly postQuantum: boolean;
  /** Whether it is fit only for comparisons and old data. */
  readonly weak: boolean;
  readonly publicKeyBytes: number;
  readonly identityKeyBytes: number;
  /** Of an encapsulation, or of a compact signature. */
  readonly outputBytes: number;
  /** How much of a message a signature can carry inside itself: 0 without message recovery. */
  readonly recoverableBytes: number;
}

/**
 * Every scheme. Listing them loads none of their modules.
 *
 * @example
 * const { encryption } = await schemes();
 * encryption.find((scheme) => scheme.default).name; // => "bf-bls12381"
 */
export function schemes(): Promise<{ encryption: SchemeInfo[]; signature: SchemeInfo[] }> {
  return call(
    () => ["schemes"],
    (reply) => ({
      encryption: reply.nested().each(readScheme),
      signature: reply.nested().each(readScheme),
    }),
  );
}

export function readScheme(reply: Fields): SchemeInfo {
  return {
    name: reply.text(),
    default: reply.flag(),
    securityBits: reply.number(),
    postQuantum: reply.flag(),
    weak: reply.flag(),
    publicKeyBytes: reply.number(),
    identityKeyBytes: reply.number(),
    outputBytes: reply.number(),
    recoverableBytes: reply.number(),
  };
}
