// What the header of an encrypted file says. Until the file is decrypted, it is only a claim.

import * as operations from "./generated/operations/main.js";
import { type Identity, identityFrom } from "./identity/index.js";
import type { KeySet } from "./key.js";
import { MAIN } from "./modules.js";
import type { Input } from "./stream/input.js";
import { Collector, closing, type FileStream } from "./stream/output.js";
import { inTurns } from "./turns.js";

/** One recipient of a file. Later releases may add types. */
export type RecipientInfo =
  | {
      type: "identity";
      /** The identity whose key opens the file. */
      identity: Identity;
      /** The fingerprint of the authority to ask for that key. */
      authority: string;
      scheme: string;
    }
  | { type: "hidden"; identity?: undefined; scheme: string }
  | { type: "x25519" | "mlkem768x25519" | "passphrase"; identity?: undefined }
  | { type: "other"; identity?: undefined; tag: string };

export interface Header {
  armored: boolean;
  /** Whether the file is marked as signed. Only decrypting shows by whom. */
  signed: boolean;
  recipients: RecipientInfo[];
}

/** More than the longest header, armored and saved as UTF-16. Reading past this can only fail. */
const MAX_ENCODED_HEADER_LENGTH = 8 * 2 ** 20;

/** Feeds a stream that decrypts until it has the whole header. `seen` gets a copy of that input. */
export async function readHeader(
  file: FileStream,
  input: Input,
  seen?: Collector,
): Promise<Header> {
  for (;;) {
    const piece = await input.next();
    if (piece && seen && seen.length < MAX_ENCODED_HEADER_LENGTH) seen.add(piece);
    const header = file.call(operations.readHeader, { piece });
    if (!header) continue;
    const { stanzas, ...flags } = header;
    return { ...flags, recipients: stanzas.map(recipientOf) };
  }
}

/** Finds the key of a file whose header has been read. */
export function findFileKey(file: FileStream, input: Input, keys: KeySet): Promise<void> {
  file.call(operations.startSearch, { keys: keys.secrets });
  return inTurns(input.signal, () => file.call(operations.tryNextKey, {}));
}

/** Reads the header, and leaves it in the input. No key is needed, so the smallest module does this. */
export async function peekHeader(input: Input): Promise<Header> {
  const [file, seen] = [await MAIN.call(operations.startDecrypting, {}), new Collector(0)];
  const header = await closing(file, () => readHeader(file, input, seen));
  input.unread(seen.finish());
  return header;
}

function recipientOf({ kind, scheme, authority, identity, tag }: operations.Stanza): RecipientInfo {
  const type = kind as RecipientInfo["type"];
  switch (type) {
    case "identity":
      return { type, identity: identityFrom(identity), authority, scheme };
    case "hidden":
      return { type, scheme };
    case "other":
      return { type, tag };
    default:
      return { type };
  }
}
