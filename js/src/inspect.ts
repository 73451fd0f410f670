import { type Bytes, optionsOf, textOf } from "./arguments.js";
import { Authority } from "./authority.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import { type Header, peekHeader } from "./header.js";
import { type Identity, identityFrom } from "./identity/index.js";
import type { Period } from "./identity/time.js";
import { Keyring, type KeyUse } from "./key.js";
import { MAIN, schemesIn } from "./modules.js";
import { paramsFrom, PublicParams } from "./params.js";
import { isPostQuantumKey, readRecipient } from "./recipients.js";
import { MAX_SEALED_LENGTH, sealedFileOf } from "./sealed.js";
import { detect, type ParseOptions, withSecretFile } from "./secret.js";
import { Status, type StatusHead, STATUSES } from "./status.js";
import { type Input, STREAM_OPTIONS, withInput } from "./stream/input.js";
import { Collector, readUpTo } from "./stream/output.js";
import type { Streamed } from "./stream/source.js";
import { readClaims, type SignatureClaims } from "./verify.js";

export interface AuthorityInfo {
  /** Its fingerprint. */
  authority: string;
  encryption: string;
  signature: string;
  period?: Period;
  /** The URL of the key server that it names. */
  server?: string;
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
  | ({ type: "identity"; identity: Identity; use: KeyUse } & AuthorityInfo)
  | { type: "x25519" | "mlkem768x25519" };

/** What `inspect` finds. Later releases may add types. */
export type Description =
  | EncryptedFileInfo
  | SealedMessageInfo
  | ({ type: "signature" } & SignatureClaims)
  | ({ type: "status" } & StatusHead)
  | ({ type: "authority-public" | "authority-secret" } & AuthorityInfo)
  | { type: "key-file"; keys: KeyInfo[] }
  | ({
      type: "recipient";
      identity: Identity;
      hidden: boolean;
      allowsMixing: boolean;
    } & AuthorityInfo)
  | {
      type:
        | "x25519-recipient"
        | "mlkem768x25519-recipient"
        | "passphrase-protected"
        | "authority-share";
    };

export interface InspectOptions extends ParseOptions {
  signal?: AbortSignal | undefined;
}

/** How many bytes at the start of a file are needed to tell its type. */
const DETECT_LENGTH = 64 * 1024;

/**
 * Describes any Byname file, without showing secrets. The details of an encrypted file, a signature,
 * a status or a sealed message are not verified. Only the command line reads a device's bundle.
 *
 * Only the first 64 KiB of an encrypted file are read, or more if its header is longer. A stream is then cancelled.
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
        type === undefined ? start : await readUpTo(input, collected, MAX_SEALED_LENGTH + 1),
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
  const header = await peekHeader(input);
  const named = header.recipients.flatMap((each) =>
    each.type === "identity" ? [each.authority] : [],
  );
  const [authority, ...others] = new Set(named);
  const hasOne = authority !== undefined && others.length === 0;
  return { type: "encrypted-file", ...(hasOne && { authority }), ...header };
}

async function describe(type: string | undefined, file: Uint8Array): Promise<Description> {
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
      if (typeof recipient === "string")
        return {
          type: isPostQuantumKey(recipient) ? "mlkem768x25519-recipient" : "x25519-recipient",
        };
      const { identity, hidden, allowsMixing = false, params } = recipient;
      return {
        type,
        identity: identityFrom(identity),
        hidden,
        allowsMixing,
        ...authorityInfo(paramsFrom(params)),
      };
    }
    case "signature": {
      const { claimedSigner, stampedAt, ...claims } = await readClaims(file);
      const [signer, scheme] = [identityFrom(claimedSigner), await schemeNameOf(file)];
      return { type, claimedSigner: signer, ...claims, scheme, ...(stampedAt && { stampedAt }) };
    }
    case "status":
      return { type, ...STATUSES.of(await Status.parse(file)).head };
    case "sealed-message":
      return describeSealed(sealedFileOf(file));
    default:
      throw new BynameError(
        "malformed",
        "this is not a Byname file (a compact signature cannot be inspected)",
      );
  }
}

function authorityInfo({
  fingerprint,
  encryption,
  signature,
  period,
  server,
}: PublicParams): AuthorityInfo {
  return {
    authority: fingerprint,
    encryption,
    signature,
    ...(period && { period }),
    ...(server && { server }),
  };
}

async function describeKeys(file: Uint8Array): Promise<KeyInfo[]> {
  const keyring = await Keyring.parse(file);
  keyring.dispose();
  return [
    ...keyring.identityKeys.map(({ identity, use, publicParams }) => {
      return { type: "identity" as const, identity, use, ...authorityInfo(publicParams) };
    }),
    ...Array.from({ length: keyring.x25519KeyCount }, () => ({ type: "x25519" as const })),
    ...Array.from({ length: keyring.mlkem768x25519KeyCount }, () => ({
      type: "mlkem768x25519" as const,
    })),
  ];
}

async function describeSealed(file: Uint8Array): Promise<SealedMessageInfo> {
  const { authorityHint, cipher, epoch } = await MAIN.call(operations.readSealed, { file });
  return {
    type: "sealed-message",
    authorityHint: authorityHint.toString(16).padStart(8, "0"),
    scheme: await schemeNameOf(file),
    cipher,
    ...(epoch !== undefined && { epoch }),
  };
}

async function schemeNameOf(file: Uint8Array): Promise<string> {
  const [scheme] = await schemesIn(file);
  return scheme?.info.name ?? "unknown";
}
