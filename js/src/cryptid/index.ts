/**
 * Takes the place of `@cryptid/cryptid-js`: RFC 5091's encryption, and Hess's signatures.
 *
 * A wrong type throws a `BynameError`. Any other failure gives `success: false`, and its `error`.
 *
 * @module
 */

import { bytesOf, oneOf, textOf } from "../arguments.js";
import { BynameError } from "../error.js";
import { decodeText } from "../text.js";
import type { Field, Fields } from "../wasm/message.js";
import { identityBytes } from "./identity.js";
import type { CryptID, InstanceOptions, Result } from "./interface.js";
import { call, forgetKeys, MODULE } from "./module.js";
import {
  decodePart,
  encodePart,
  newLevel,
  numberOf,
  objectOf,
  parameterFields,
  pointFields,
  readPoint,
  SecurityLevel,
} from "./shapes.js";

export { BynameError, SecurityLevel };
export type { CryptID, InstanceOptions, Result };
export type { Ciphertext, Point, PublicParameters, Signature } from "./shapes.js";

/** Base64 of more than this could be longer than an engine's longest string. */
const MAX_MESSAGE_LENGTH = 256 * 2 ** 20;

/**
 * Loads the module, after which no call is async.
 *
 * @example
 * const instance = await getInstance({ dialect: "rfc5091" });
 * instance.setup(SecurityLevel.LOWEST).success; // => true
 */
export async function getInstance(options?: InstanceOptions): Promise<CryptID> {
  // CryptID's ignores its arguments, so programs pass it to `then` as it is.
  const dialect = oneOf("cryptid", "rfc5091")(options?.dialect ?? "cryptid", "dialect");
  const [module, isCryptId] = [await MODULE.load(), dialect === "cryptid"];
  let isDisposed = false;

  function checkLive(): void {
    if (isDisposed)
      throw new BynameError("disposed", "this instance was disposed of; get a new one");
  }

  /** `fields` runs once the types are known to be right, and its failure is a result. */
  function attempt<T extends object>(
    operation: string,
    fields: () => Field[],
    failed: { [K in keyof T]: null },
    read: (reply: Fields) => T,
  ): Result<T> {
    checkLive();
    try {
      const result = call(module, [operation, !isCryptId, ...fields()], read);
      return hideAdditions({ ...result, success: true });
    } catch (error) {
      if (!(error instanceof BynameError)) throw error;
      return hideAdditions({ ...failed, success: false as const, error });
    }
  }

  return {
    setup(securityLevel) {
      const level = newLevel(securityLevel);
      return attempt(
        "setup",
        () => [level],
        { masterSecret: null, publicParameters: null },
        (reply) => ({
          masterSecret: reply.text(),
          publicParameters: {
            fieldOrder: reply.text(),
            subgroupOrder: reply.text(),
            pointP: readPoint(reply),
            pointPpublic: readPoint(reply),
            securityLevel: level,
          },
        }),
      );
    },

    extract(publicParameters, masterSecret, identity) {
      const fields = [
        ...parameterFields(publicParameters),
        numberOf(masterSecret, "masterSecret"),
        identityBytes(identity),
      ];
      return attempt(
        "extract",
        () => fields,
        { privateKey: null },
        (reply) => ({ privateKey: readPoint(reply) }),
      );
    },

    encrypt(publicParameters, identity, message) {
      const fields = [...parameterFields(publicParameters), identityBytes(identity)];
      const bytes = bytesOf(message, "message");
      return attempt(
        "encrypt",
        () => [...fields, withinLimit(bytes)],
        { ciphertext: null },
        (reply) => ({
          ciphertext: {
            cipherU: readPoint(reply),
            cipherV: encodePart(reply.view(), isCryptId),
            cipherW: encodePart(reply.view(), isCryptId),
          },
        }),
      );
    },

    decrypt(publicParameters, privateKey, ciphertext) {
      const { cipherU, cipherV, cipherW } = objectOf(ciphertext, "ciphertext");
      const [v, w] = [textOf(cipherV, "ciphertext.cipherV"), textOf(cipherW, "ciphertext.cipherW")];
      const numbers = [
        ...parameterFields(publicParameters),
        ...pointFields(privateKey, "privateKey"),
        ...pointFields(cipherU, "ciphertext.cipherU"),
      ];
      const fields = (): Field[] => [
        ...numbers,
        decodePart(v, "cipherV", isCryptId),
        withinLimit(decodePart(w, "cipherW", isCryptId)),
      ];
      return attempt("decrypt", fields, { plaintext: null, bytes: null }, (reply) => {
        const bytes = reply.bytes();
        return { plaintext: decodeText(bytes), bytes };
      });
    },

    sign(publicParameters, privateKey, identity, message) {
      const fields = [
        ...parameterFields(publicParameters),
        ...pointFields(privateKey, "privateKey"),
        identityBytes(identity),
        bytesOf(message, "message"),
      ];
      return attempt(
        "sign",
        () => fields,
        { signature: null },
        (reply) => ({
          signature: { u: readPoint(reply), v: reply.text() },
        }),
      );
    },

    verify(publicParameters, identity, message, signature) {
      const { u, v } = objectOf(signature, "signature");
      const fields = [
        ...parameterFields(publicParameters),
        ...pointFields(u, "signature.u"),
        numberOf(v, "signature.v"),
        identityBytes(identity),
        bytesOf(message, "message"),
      ];
      return attempt(
        "verify",
        () => fields,
        {},
        () => ({}),
      );
    },

    dispose() {
      checkLive();
      isDisposed = true;
      forgetKeys(module);
    },
  };
}

function withinLimit(message: Uint8Array): Uint8Array {
  if (message.length <= MAX_MESSAGE_LENGTH) return message;
  throw new BynameError("too-large", "a message has at most 256 MiB");
}

function hideAdditions<const T extends object>(result: T): T {
  for (const name of ["bytes", "error"].filter((each) => each in result)) {
    Object.defineProperty(result, name, { enumerable: false });
  }
  return result;
}

export default Object.freeze({ SecurityLevel, getInstance, BynameError });
