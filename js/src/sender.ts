// Decrypting a signed file, and judging its sender.

import { flagOf } from "./arguments.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import { findFileKey, readHeader } from "./header.js";
import { canonicalIdentity, type IdentityInput } from "./identity/index.js";
import type { KeySet } from "./key.js";
import { largestOf, POST_QUANTUM } from "./modules.js";
import type { PublicParams } from "./params.js";
import type { Input } from "./stream/input.js";
import { closingOnError, Collector, type FileStream } from "./stream/output.js";
import { encodeText } from "./text.js";
import type { TrustList } from "./trust-list.js";
import {
  authoritiesOf,
  momentOf,
  readClaims,
  requestFor,
  type Verified,
  verifiedFrom,
} from "./verify.js";
import type { Module } from "./wasm/module.js";

type Trusted = PublicParams | readonly PublicParams[];

/**
 * Chooses the authority of a sender. It is called at the start of the file and at its end. `signature`
 * is not verified yet, and is for `inspect` or `TrustList.forSignature`.
 */
export type AuthorityFinder = (signature: string) => Trusted | Promise<Trusted>;

export interface SenderOptions {
  /** The authorities that a signed file's sender may be under. The checks are those of `verify`. */
  authorities?: Trusted | TrustList | AuthorityFinder | undefined;
  /** Demands a signature, by a sender who has these attributes. With null, any sender passes. */
  from?: IdentityInput | null | undefined;
  /** As for `verify`: when the sender must be valid, or "signed". */
  at?: Date | string | undefined;
  /** Opens a signed file, and **proves no sender**. A file that was changed or cut still fails. */
  unverified?: boolean | undefined;
}

/** The proved sender of a signed file. `stampedAt` dates the content. */
export interface Sender extends Verified {
  /** The fingerprint of the authority that vouches for the signer. */
  authority: string;
  /** When the signer claims to have signed, in RFC 3339. */
  claimedTime: string;
}

export const SENDER_OPTIONS = {
  authorities: finderOf,
  from: (value: unknown): string | null =>
    value === null ? null : canonicalIdentity(value as IdentityInput),
  at: momentOf,
  unverified: flagOf,
};

/** The {@link SenderOptions} of a call, checked. */
export type Demands = {
  [K in keyof typeof SENDER_OPTIONS]?: ReturnType<(typeof SENDER_OPTIONS)[K]>;
};

function finderOf(value: unknown): (signature: string) => unknown {
  if (typeof value === "function") return value as AuthorityFinder;
  // Not `instanceof`, which would put the client's module in every bundle.
  if ("forSignature" in Object(value)) return (it) => (value as TrustList).forSignature(it);
  authoritiesOf(value, "authorities");
  return () => value;
}

export function checkDemands({ authorities, from, at, unverified }: Demands): void {
  const needsProof = from !== undefined || at !== undefined;
  if (unverified && (authorities || needsProof)) {
    const message = "unverified proves no sender, so it cannot go with authorities, from or at";
    throw new BynameError("invalid-argument", message);
  }
  if (needsProof && !authorities) {
    const message = "from and at need the sender's authority; pass { authorities }";
    throw new BynameError("invalid-argument", message);
  }
}

/** Gives the file once its sender is accepted for the first time. */
export async function unlockSigned(
  keys: KeySet,
  input: Input,
  demands: Demands,
  module: Module = largestOf([keys.module, POST_QUANTUM]),
): Promise<FileStream> {
  const [file, seen] = [await module.call(operations.startDecrypting, {}), new Collector(0)];
  return closingOnError(file, async () => {
    await readHeader(file, input, seen);
    await findFileKey(file, input, keys);
    file.call(operations.unlockSigned, {});
    const request = await requestOf(file, input, demands);
    // The sender is encrypted, so only now is it known which schemes are needed.
    const needed = largestOf([module, request?.module]);
    if (needed === module) {
      accept(file, request);
      return file;
    }
    file.close();
    input.unread(seen.finish());
    return unlockSigned(keys, input, demands, needed);
  });
}

/** Judges the sender again, at the stamp that dates the content. This frees the last segment. */
export async function finishSigned(
  file: FileStream,
  input: Input,
  demands: Demands,
): Promise<Sender | undefined> {
  file.call(operations.endSignedFile, {});
  return accept(file, await requestOf(file, input, demands));
}

async function requestOf(file: FileStream, input: Input, { authorities, from, at }: Demands) {
  if (!authorities) return undefined;
  const text = file.call(operations.claimedSignature, {});
  const trusted = authoritiesOf(await input.abortable(authorities(text)), "authorities");
  const claim = { authorities: trusted, signer: from ?? undefined, file: encodeText(text) };
  const { authority, claimedTime } = await readClaims(claim.file);
  return { ...(await requestFor(claim, false, undefined, at)), claims: { authority, claimedTime } };
}

function accept(
  file: FileStream,
  request: Awaited<ReturnType<typeof requestOf>>,
): Sender | undefined {
  const verified = file.call(operations.acceptSender, {
    claim: request?.values(file.instance).claim,
  });
  return request && verified && { ...verifiedFrom(verified), ...request.claims };
}
