// "Encrypted files": the `byname` stanza. The age library does the rest.

import { chacha20poly1305 } from "@noble/ciphers/chacha.js";
import { equalBytes } from "@noble/curves/utils.js";
import { base64nopad } from "@scure/base";
import { armor, Decrypter, type Stanza } from "age-encryption";

import * as bf from "./boneh-franklin.js";
import type { Key } from "./keys.js";
import { decodeText } from "./text.js";

/** A file key and its tag. */
const WRAPPED_BYTES = 32;

interface BynameStanza {
  /** Null for a hidden recipient. */
  recipient: { fingerprint: Uint8Array; identity: Uint8Array } | null;
  body: Uint8Array;
}

function readStanza({ args, body }: Stanza): BynameStanza | null {
  const [type, version, scheme, ...names] = args;
  if (type !== "byname" || (version && version !== "v1")) return null;
  if (!scheme) throw new Error("too few arguments");
  if (scheme !== bf.NAME) return null;
  if (names.length !== 0 && names.length !== 2) throw new Error("a wrong number of arguments");
  if (body.length !== bf.OUTPUT_BYTES + WRAPPED_BYTES) throw new Error("a body of wrong length");
  const [fingerprint, identity] = names.map((name) => base64nopad.decode(name));
  if (fingerprint && fingerprint.length !== 32) throw new Error("a fingerprint of wrong length");
  return { recipient: fingerprint && identity ? { fingerprint, identity } : null, body };
}

function unwrap({ recipient, body }: BynameStanza, { binding, d }: Key): Uint8Array | null {
  if (!d) return null;
  if (recipient && !equalBytes(recipient.fingerprint, binding.fingerprint)) return null;
  if (recipient && !equalBytes(recipient.identity, binding.identity)) return null;
  const secret = bf.decapsulate(binding, d, "file", body.subarray(0, bf.OUTPUT_BYTES));
  if (!secret) return null;
  try {
    return chacha20poly1305(secret, new Uint8Array(12)).decrypt(body.subarray(bf.OUTPUT_BYTES));
  } catch {
    return null;
  }
}

function binary(file: Uint8Array): Uint8Array {
  const text = decodeText(file);
  return text.trimStart().startsWith("-----BEGIN") ? armor.decode(text) : file;
}

function isMark({ args, body }: Stanza): boolean {
  return args.length === 1 && args[0] === "byname" && body.length === 0;
}

/** The binary header, and the plaintext of the payload. */
export async function open(
  keys: Key[],
  file: Uint8Array,
  isSigned: boolean,
): Promise<{ header: Uint8Array; payload: Uint8Array }> {
  const [decrypter, bytes] = [new Decrypter(), binary(file)];
  decrypter.addIdentity({
    unwrapFileKey(all) {
      if (isSigned && !all.slice(-1).some(isMark)) throw new Error("the file is not signed");
      const stanzas = isSigned ? all.slice(0, -1) : all;
      for (const stanza of stanzas.flatMap((stanza) => readStanza(stanza) ?? [])) {
        for (const key of keys) {
          const fileKey = unwrap(stanza, key);
          if (fileKey) return fileKey;
        }
      }
      return null;
    },
  });
  const payload = await decrypter.decrypt(bytes);
  const lastLine = new TextDecoder("latin1").decode(bytes).indexOf("\n--- ");
  return { header: bytes.subarray(0, bytes.indexOf(0x0a, lastLine + 1) + 1), payload };
}

export async function decrypt(keys: Key[], file: Uint8Array): Promise<Uint8Array> {
  return (await open(keys, file, false)).payload;
}
