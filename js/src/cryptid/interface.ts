// What a program sees of an instance.

import type { Bytes } from "../arguments.js";
import type { BynameError } from "../error.js";
import type { Ciphertext, Point, PublicParameters, Signature } from "./shapes.js";

/** `error` is not enumerable, so a result logs, compares and serialises as CryptID's does. */
export type Result<T> =
  | (T & { success: true; error?: undefined })
  | ({ [K in keyof T]: null } & { success: false; error: BynameError });

export interface InstanceOptions {
  /** "rfc5091" has the RFC's own encoding, and no zero byte after `cipherV` and `cipherW`. */
  dialect?: "cryptid" | "rfc5091" | undefined;
}

/**
 * An identity is any JSON value, or a Uint8Array that is taken as raw bytes.
 *
 * @example
 * const instance = await getInstance();
 * // LOWEST is quick, but too weak for real data.
 * const { publicParameters, masterSecret } = instance.setup(SecurityLevel.LOWEST);
 * const kim = { email: "kim@example.org" };
 * const { privateKey } = instance.extract(publicParameters, masterSecret, kim);
 *
 * const { ciphertext } = instance.encrypt(publicParameters, kim, "hello");
 * instance.decrypt(publicParameters, privateKey, ciphertext).plaintext; // => "hello"
 *
 * const { signature } = instance.sign(publicParameters, privateKey, kim, "report");
 * instance.verify(publicParameters, kim, "report", signature).success; // => true
 * instance.dispose();
 */
export interface CryptID {
  /** Makes a new curve, which takes seconds at HIGH and minutes at HIGHEST. */
  setup(
    securityLevel: number,
  ): Result<{ masterSecret: string; publicParameters: PublicParameters }>;
  extract(
    publicParameters: PublicParameters,
    masterSecret: string,
    identity: unknown,
  ): Result<{ privateKey: Point }>;
  encrypt(
    publicParameters: PublicParameters,
    identity: unknown,
    message: Bytes,
  ): Result<{ ciphertext: Ciphertext }>;
  /** `plaintext` is `bytes` read as UTF-8. `bytes` is not enumerable. */
  decrypt(
    publicParameters: PublicParameters,
    privateKey: Point,
    ciphertext: Ciphertext,
  ): Result<{ plaintext: string; bytes: Uint8Array<ArrayBuffer> }>;
  sign(
    publicParameters: PublicParameters,
    privateKey: Point,
    identity: unknown,
    message: Bytes,
  ): Result<{ signature: Signature }>;
  verify(
    publicParameters: PublicParameters,
    identity: unknown,
    message: Bytes,
    signature: Signature,
  ): Result<unknown>;
  /** Wipes the private keys that are kept loaded. Any later call of this object throws. */
  dispose(): void;
}
