// Identity keys and key files.

import { bech32 } from "@scure/base";

import * as bf from "./boneh-franklin.js";
import type { Binding } from "./hashes.js";
import { ObjectReader, Unknown } from "./objects.js";
import type { PointOfG1 } from "./pairing.js";
import { readParams } from "./params.js";
import { linesOf } from "./text.js";

const PREFIX = "age-plugin-byname-";

export interface Key {
  /** For the encryption scheme. */
  binding: Binding;
  /** Null in a key that only signs. */
  d: PointOfG1 | null;
}

function readKey(object: Uint8Array): Key {
  const reader = new ObjectReader(object, 0xb3);
  const { fingerprint, encryptionKey, verifier } = readParams(reader.field());
  const [identity, decryption, signing] = [reader.field(), reader.field(), reader.field()];
  reader.finish();

  if (decryption.length + signing.length === 0) throw new Error("both keys are absent");
  if (signing.length > 0) {
    verifier.checkKey({ scheme: verifier.name, fingerprint, identity }, signing);
  }
  const binding = { scheme: bf.NAME, fingerprint, identity };
  const d = decryption.length > 0 ? bf.readKey(binding, encryptionKey, decryption) : null;
  return { binding, d };
}

export function readKeyFile(file: Uint8Array): Key[] {
  return linesOf(file).flatMap((line) => {
    if (!/^(#|age-secret-key-|age-plugin-)/i.test(line)) throw new Error("a line that is no key");
    if (!line.toLowerCase().startsWith(`${PREFIX}1`)) return [];
    try {
      return readKey(bech32.fromWords(bech32.decode(line, false).words));
    } catch (error) {
      if (error instanceof Unknown) return [];
      throw error;
    }
  });
}
