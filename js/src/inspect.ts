import { type Bytes, optionsOf, textOf } from "./arguments.js";
import { Authority } from "./authority.js";
import { BynameError } from "./error.js";
import { type Header, readHeader } from "./header.js";
import { type Identity, identityFrom } from "./identity/index.js";
import type { Period } from "./identity/time.js";
import { Keyring, type KeyUse } from "./key.js";
import { paramsFrom, PublicParams } from "./params.js";
import { readRecipient } from "./recipients.js";
import { MAX_SEALED_LENGTH, sealedFileOf } from "./sealed.js";
import { detect, type ParseOptions, withSecretFile } from "./secret.js";
import { readClaims, type SignatureClaims } from "./verify.js";
import { type Input, STREAM_OPTIONS, withInput } from "./stream/input.js";
import { Job } from "./stream/job.js";
import { Collector, readUpTo } from "./stream/output.js";
import type { Streamed } from "./stream/source.js";
import { call } from "./wasm/engine.js";

export interface AuthorityInfo {
  /** Its fingerprint. */
  authority: string;
  encryption: string;
  signature: string;
  period?: Period;
}

export interface EncryptedFileInfo extends Header {
  type: "encrypted-file";
  /** The fingerprint of the authority, if the file names just one. */
  authority?: string;
}

export interface SealedMessageInfo {
  type: "sealed-message";
  /** The start of the authority's fingerprint. */
  authorityHint: string;
  scheme: string;
  cipher: string;
  epoch?: string;
}

export type KeyInfo =
  ({ type: "identity"; identity: Identity; use: KeyUse } & AuthorityInfo) | { type: "x25519" };

/** What `inspect` finds. Later releases may add types. */
export type Description =
  | EncryptedFileInfo
  | SealedMessageInfo
  | ({ type: "signature" } & SignatureClaims)
  | ({ type: "authority-public" | "authority-secret" } & AuthorityInfo)
  | { type: "key-file"; keys: KeyInfo[] }
  | ({ type: "recipient"; identity: Identity; hidden: boolean } & AuthorityInfo)
  | { type: "x25519-recipient" | "passphrase-protected" | "authority-share" };

export interface InspectOptions extends ParseOptions {
  signal?: AbortSignal | undefined;
}

/** How much of a file's start shows what it is. */
const DETECT_LENGTH = 64 * 1024;

/**
 * Describes any file of Byname's, never its secrets. What an encrypted file, a signature or a sealed
 * message says of itself is not verified here. Only the command line reads a device's bundle.
 *
 * Of an encrypted file only the first 64 KiB, or a longer header, is read. A stream is then cancelled.
 *
 * @example
 * const { type, recipients } = await inspect(await encrypt(params, "lee", "hello"));
 * [type, recipients[0].identity]; // => ["encrypted-file", { id: "lee" }]
 */
export async function inspect(
  file: Bytes | Streamed,
  options?: InspectOptions,
): Promise<Description> {
  return withInput(file, "the file", (input) => {
    const checks = { passphrase: textOf, signal: STREAM_OPTIONS.signal };
    return describeInput(input, input.watch(optionsOf(options, checks)).passphrase);
  });
}

async function describeInput(input: Input, passphrase: string | undefined): Promise<Description> {
  const collected = new Collector(0);
  try {
    const start = await readUpTo(input, collected, DETECT_LENGTH);
    const type = await detect(start);
    if (type === "encrypted-file") {
      input.unread(start);
      return await describeEncrypted(input);
    }
    if (type !== "passphrase-protected") {
      return await describe(
        type,
        type === "" ? start : await readUpTo(input, collected, MAX_SEALED_LENGTH + 1),
      );
    }
    if (passphrase === undefined) return { type };
    const whole = await readUpTo(input, collected, MAX_SEALED_LENGTH);
    return await withSecretFile(whole, { passphrase }, async (plain) =>
      describe(await detect(plain), plain),
    );
  } finally {
    collected.wipe();
    input.cancel();
  }
}

async function describeEncrypted(input: Input): Promise<EncryptedFileInfo> {
  const job = await Job.start(() => ["decrypt"]);
  const header = await readHeader(job, input).finally(() => {
    job.close();
  });
  const named = header.recipients.flatMap((each) =>
    each.type === "identity" ? [each.authority] : [],
  );
  const [authority, ...others] = new Set(named);
  const hasOne = authority !== undefined && others.length === 0;
  return { type: "encrypted-file", ...(hasOne && { authority }), ...header };
}

async function describe(type: string, file: Uint8Array): Promise<Description> {
  switch (type) {
    case "authority-public":
      return { type, ...authorityInfo(await PublicParams.parse(file)) };
    case "authority-secret": {
      const authority = await Authority.parse(file);
      authority.dispose();
      return { type, ...authorityInfo(authority.publicParams) };
    }
    case "authority-share":
      return { type };
    case "key-file":
      return { type, keys: await describeKeys(file) };
    case "recipient": {
      const recipient = await readRecipient(file);
      if (typeof recipient === "string") return { type: "x25519-recipient" };
      const { identity, hidden, params } = recipient;
      return {
        type,
        identity: identityFrom(identity),
        hidden,
        ...authorityInfo(paramsFrom(params)),
      };
    }
    case "signature":
      return { type, ...(await readClaims(file)) };
    case "sealed-message":
      return describeSealed(sealedFileOf(file));
    default:
      throw new BynameError(
        "malformed",
        "this is nothing that Byname knows, unless it is a compact signature",
      );
  }
}

function authorityInfo({
  fingerprint,
  encryption,
  signature,
  period,
}: PublicParams): AuthorityInfo {
  return { authority: fingerprint, encryption, signature, ...(period && { period }) };
}

async function describeKeys(file: Uint8Array): Promise<KeyInfo[]> {
  const keyring = await Keyring.parse(file);
  keyring.dispose();
  return [
    ...keyring.identityKeys.map(({ identity, use, publicParams }) => {
      return { type: "identity" as const, identity, use, ...authorityInfo(publicParams) };
    }),
    ...Array.from({ length: keyring.x25519KeyCount }, () => ({ type: "x25519" as const })),
  ];
}

function describeSealed(file: Uint8Array): Promise<SealedMessageInfo> {
  return call(
    () => ["read-sealed", file],
    (reply) => {
      const authorityHint = reply.number().toString(16).padStart(8, "0");
      const [scheme, cipher, epoch] = [reply.text(), reply.text(), reply.text()];
      return {
        type: "sealed-message",
        authorityHint,
        scheme,
        cipher,
        ...(epoch !== "" && { epoch }),
      };
    },
  );
}
