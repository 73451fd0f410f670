/**
 * Takes the place of `@cryptid/cryptid-js`: RFC 5091's encryption, and Hess's signatures.
 *
 * A wrong type throws a `BynameError`. Any other failure gives `success: false`, and its `error`.
 *
 * @module
 */

import { bytesOf, oneOf, textOf } from "../arguments.js";
import { BynameError } from "../error.js";
import * as operations from "../generated/operations/cryptid.js";
import { decodeText } from "../text.js";
import type { Instance } from "../wasm/instance.js";
import { Module } from "../wasm/module.js";
import { identityBytes } from "./identity.js";
import type { CryptID, InstanceOptions, Result } from "./interface.js";
import {
  decodePart,
  encodePart,
  newLevel,
  numberOf,
  objectOf,
  parametersOf,
  pointOf,
  SecurityLevel,
} from "./shapes.js";

export { BynameError, SecurityLevel };
export type { CryptID, InstanceOptions, Result };
export type { Ciphertext, Point, PublicParameters, Signature } from "./shapes.js";

/** Every CryptID object shares its instance, and so the parameters that it has validated. */
const MODULE = new Module(() => import("../generated/cryptid.js"));

/** Memory never shrinks, so an instance that a large message has grown past this is replaced. */
const MAX_IDLE_MEMORY = 128 * 2 ** 20;

/** Base64 of more than this could be longer than an engine's longest string. */
const MAX_MESSAGE_LENGTH = 256 * 2 ** 20;

/**
 * Loads the module. The methods of the result are all synchronous.
 *
 * @example
 * const instance = await getInstance({ dialect: "rfc5091" });
 * instance.setup(SecurityLevel.LOWEST).success; // => true
 */
export async function getInstance(options?: InstanceOptions): Promise<CryptID> {
  // CryptID's `getInstance` ignores its arguments, so some programs pass it straight to `then`.
  const dialect = oneOf("cryptid", "rfc5091")(options?.dialect ?? "cryptid", "dialect");
  const isRfc = dialect === "rfc5091";
  await MODULE.load();
  let isDisposed = false;

  function checkLive(): void {
    if (isDisposed)
      throw new BynameError(
        "disposed",
        "this instance cannot be used after dispose(); call getInstance() again",
      );
  }

  /** A failure of `work` becomes a result, so check the types of the arguments before this. */
  function attempt<T extends object>(
    failed: { [K in keyof T]: null },
    work: (instance: Instance) => T,
  ): Result<T> {
    checkLive();
    const { instance } = MODULE;
    try {
      return hideAdditions({ ...work(instance), success: true });
    } catch (error) {
      if (!(error instanceof BynameError)) throw error;
      return hideAdditions({ ...failed, success: false as const, error });
    } finally {
      if (instance.memorySize > MAX_IDLE_MEMORY) instance.discard();
    }
  }

  return {
    setup(level) {
      const securityLevel = newLevel(level);
      return attempt({ masterSecret: null, publicParameters: null }, (instance) =>
        instance.call(operations.setup, { securityLevel }),
      );
    },

    extract(publicParameters, masterSecret, identity) {
      const values = {
        parameters: parametersOf(publicParameters),
        secret: numberOf(masterSecret, "masterSecret"),
        identity: identityBytes(identity),
      };
      return attempt({ privateKey: null }, (instance) => ({
        privateKey: instance.call(operations.extract, values),
      }));
    },

    encrypt(publicParameters, identity, message) {
      const values = {
        isRfc,
        parameters: parametersOf(publicParameters),
        identity: identityBytes(identity),
        message: bytesOf(message, "message"),
      };
      return attempt({ ciphertext: null }, (instance) => {
        withinLimit(values.message);
        const { u, v, w } = instance.call(operations.encrypt, values);
        const [cipherV, cipherW] = [encodePart(v, !isRfc), encodePart(w, !isRfc)];
        return { ciphertext: { cipherU: u, cipherV, cipherW } };
      });
    },

    decrypt(publicParameters, privateKey, given) {
      const { cipherU, cipherV, cipherW } = objectOf(given, "ciphertext");
      const [v, w] = [textOf(cipherV, "ciphertext.cipherV"), textOf(cipherW, "ciphertext.cipherW")];
      const [parameters, key] = [parametersOf(publicParameters), pointOf(privateKey, "privateKey")];
      const u = pointOf(cipherU, "ciphertext.cipherU");
      return attempt({ plaintext: null, bytes: null }, (instance) => {
        const ciphertext = {
          u,
          v: decodePart(v, "cipherV", !isRfc),
          w: withinLimit(decodePart(w, "cipherW", !isRfc)),
        };
        const bytes = instance.call(operations.decrypt, { isRfc, parameters, key, ciphertext });
        return { plaintext: decodeText(bytes), bytes };
      });
    },

    sign(publicParameters, privateKey, identity, message) {
      const values = {
        isRfc,
        parameters: parametersOf(publicParameters),
        key: pointOf(privateKey, "privateKey"),
        identity: identityBytes(identity),
        message: bytesOf(message, "message"),
      };
      return attempt({ signature: null }, (instance) => ({
        signature: instance.call(operations.sign, values),
      }));
    },

    verify(publicParameters, identity, message, signature) {
      const { u, v } = objectOf(signature, "signature");
      const values = {
        isRfc,
        parameters: parametersOf(publicParameters),
        signature: { u: pointOf(u, "signature.u"), v: numberOf(v, "signature.v") },
        identity: identityBytes(identity),
        message: bytesOf(message, "message"),
      };
      return attempt({}, (instance) => {
        instance.call(operations.verify, values);
        return {};
      });
    },

    dispose() {
      checkLive();
      isDisposed = true;
      MODULE.running?.call(operations.forgetKeys, {});
    },
  };
}

function withinLimit(message: Uint8Array): Uint8Array {
  if (message.length <= MAX_MESSAGE_LENGTH) return message;
  throw new BynameError("too-large", "the message is over the limit of 256 MiB");
}

function hideAdditions<const T extends object>(result: T): T {
  for (const name of ["bytes", "error"].filter((each) => each in result)) {
    Object.defineProperty(result, name, { enumerable: false });
  }
  return result;
}

export default Object.freeze({ SecurityLevel, getInstance, BynameError });
