import { type Bytes, flagOf, listOf, optionsOf, shortBytesOf } from "./arguments.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import {
  canonicalIdentity,
  type Identity,
  identityFrom,
  type IdentityInput,
} from "./identity/index.js";
import { timeOf } from "./identity/time.js";
import { MAIN } from "./modules.js";
import { inUse, PARAMS, type ParamsRecord, type PublicParams, withGeneration } from "./params.js";
import { detect, fileOf } from "./secret.js";
import { STREAM_OPTIONS, type StreamOptions, withInput } from "./stream/input.js";
import { closing } from "./stream/output.js";
import type { Streamed } from "./stream/source.js";
import type { Argument } from "./wasm/codec.js";
import type { Instance } from "./wasm/instance.js";
import type { Module } from "./wasm/module.js";

export interface RecoverOptions {
  /** The context that the signer gave. */
  context?: Bytes | undefined;
  /**
   * When the signer's `epoch`, `after` and `until` must hold. The default is now. "signed" trusts the
   * time that the signer claims, which the holder of an expired key can choose. A stamped signature is
   * judged at its stamp's time. This option never overrides a status.
   */
  at?: Date | string | undefined;
}

export interface VerifyOptions extends RecoverOptions, StreamOptions {
  /** Whether to return the time of the stamp too, and not only the signer. */
  details?: boolean | undefined;
}

/** What a valid signature proves. */
export interface Verified {
  /** The signer's whole identity. */
  signer: Identity;
  /** If the signature has a stamp: a time at which the signature existed, in RFC 3339. */
  stampedAt?: string;
}

/** The contents of a valid signature. */
export interface Recovered extends Verified {
  message: Uint8Array<ArrayBuffer>;
}

/** What a signature claims. None of it is verified. */
export interface SignatureClaims {
  claimedSigner: Identity;
  claimedTime: string;
  /** The time in the signature's stamp, if it has one. */
  stampedAt?: string;
  /** The fingerprint of the authority under which it is to be verified. */
  authority: string;
  scheme: string;
  /** Whether the signature was made with `embed`, so that `recover` returns its message. */
  holdsMessage: boolean;
}

/**
 * Verifies a signature. Returns the signer's whole identity, or throws.
 *
 * @param params The authority, or a list of authorities that are all trusted. If it has a status, a revoked
 *   or replaced key fails, unless a stamp shows that the signature came first.
 * @param from Attributes that the signer must have. With null, any identity passes, so look at the
 *   result. A compact signature needs the whole identity, with its epoch, and one authority.
 *
 * @example
 * const signature = await sign(key, "report");
 * await verify(params, "kim@example.org", "report", signature); // => { id: "kim@example.org" }
 * await verify(params, "lee", "report", signature).catch((error) => error.code); // => "wrong-signer"
 */
export function verify(
  params: PublicParams | readonly PublicParams[],
  from: IdentityInput | null,
  data: Bytes | Streamed,
  signature: Bytes,
  options?: VerifyOptions & { details?: false | undefined },
): Promise<Identity>;
/**
 * Verifies a signature. Returns the signer and the time of the stamp, or throws.
 *
 * @example
 * const signature = await fetchStampedSignature(key, "report", { server: "https://keys.example.org" });
 * const { signer, stampedAt } = await verify(params, null, "report", signature, { details: true });
 * [signer.id, Date.parse(stampedAt) <= Date.now()]; // => ["kim@example.org", true]
 */
export function verify(
  params: PublicParams | readonly PublicParams[],
  from: IdentityInput | null,
  data: Bytes | Streamed,
  signature: Bytes,
  options: VerifyOptions & { details: true },
): Promise<Verified>;
export function verify(
  params: PublicParams | readonly PublicParams[],
  from: IdentityInput | null,
  data: Bytes | Streamed,
  signature: Bytes,
  options?: VerifyOptions,
): Promise<Identity | Verified>;
export async function verify(
  params: PublicParams | readonly PublicParams[],
  from: IdentityInput | null,
  data: Bytes | Streamed,
  signature: Bytes,
  options?: VerifyOptions,
): Promise<Identity | Verified> {
  return withInput(data, "the data", async (input) => {
    const claim = claimOf(params, from, signature);
    const { context, at, details } = input.watch(
      optionsOf(options, { ...CHECKS, details: flagOf, ...STREAM_OPTIONS }),
    );
    const { authorities, file } = claim;
    const fits = authorities.some(({ signature: scheme }) => scheme.outputBytes === file.length);
    // A compact signature can begin as any file does, so only reading it whole tells them apart.
    const isCompact = fits && !(await readClaims(file).catch(() => false));

    const { module, values } = await requestFor(claim, isCompact, context, at);
    const verifier = await module.call(operations.startVerifying, values);
    const verdict = closing(verifier, async () => {
      for (let piece; (piece = await input.next());)
        verifier.call(operations.updateVerifying, { piece });
      const verified = verifiedFrom(verifier.call(operations.finishVerifying, {}));
      return details ? verified : verified.signer;
    });
    return isCompact || at === "signed"
      ? verdict
      : verdict.catch((error: unknown) => explainExpiry(error, file));
  });
}

/**
 * Verifies a signature that was made with `embed`, and returns the message inside it. The checks are
 * those of `verify`.
 *
 * @example
 * const plant = await Authority.generate({ signature: "tso-bls12381" });
 * const packet = await sign(await plant.extract("sensor"), "21.5 C", { embed: true, compact: true });
 * const { message } = await recover(plant.publicParams, "sensor", packet);
 * new TextDecoder().decode(message); // => "21.5 C"
 */
export async function recover(
  params: PublicParams | readonly PublicParams[],
  from: IdentityInput | null,
  signature: Bytes,
  options?: RecoverOptions,
): Promise<Recovered> {
  const claim = claimOf(params, from, signature);
  const { context, at } = optionsOf(options, CHECKS);
  const attempt = async (isCompact: boolean): Promise<Recovered> => {
    const { module, values } = await requestFor(claim, isCompact, context, at);
    const { verified, message } = await module.call(operations.recover, values);
    return { ...verifiedFrom(verified), message };
  };
  // The compact form is tried first, as the message at its end can make it look like any file.
  if (typeof signature !== "string") {
    try {
      return await attempt(true);
    } catch (error) {
      const held =
        error instanceof BynameError && /^(expired|not-yet-valid|revoked)$/.test(error.code);
      if (held || (await detect(claim.file)) === undefined) throw error;
    }
  }
  return attempt(false).catch((error: unknown) => {
    if (at === "signed") throw error;
    return explainExpiry(error, claim.file);
  });
}

const CHECKS = { context: shortBytesOf, at: momentOf };

/** A signature, and whom it must come from. */
interface Claim {
  authorities: [ParamsRecord, ...ParamsRecord[]];
  signer: string | undefined;
  file: Uint8Array;
}

export function authoritiesOf(params: unknown, name: string): Claim["authorities"] {
  const [first, ...others] = listOf(params).map((each) => PARAMS.of(each, name));
  if (first) return [first, ...others];
  throw new BynameError("invalid-argument", `${name} is an empty array`);
}

function claimOf(params: unknown, from: IdentityInput | null, signature: unknown): Claim {
  return {
    authorities: authoritiesOf(params, "params"),
    // Not undefined, which a misspelt property would give.
    signer: from === null ? undefined : canonicalIdentity(from),
    file: fileOf(signature, "the signature"),
  };
}

export async function requestFor(
  { authorities, signer, file }: Claim,
  isCompact: boolean,
  context: Uint8Array | undefined,
  at: string | undefined,
): Promise<{
  module: Module;
  values: (instance: Instance) => { claim: Argument<typeof operations.Claim> };
}> {
  if (isCompact && (signer === undefined || authorities.length > 1)) {
    const message =
      "a compact signature does not name its signer or its authority; pass the signer and exactly one authority";
    throw new BynameError("invalid-argument", message);
  }
  const params = await authorityOf(file, authorities);
  const from = isCompact && signer ? withGeneration(params, signer) : signer;
  const claim = { signature: file, compact: isCompact, from, context, at };
  const values = (instance: Instance) => ({ claim: { ...claim, params: inUse(params, instance) } });
  return { module: params.module, values };
}

export function verifiedFrom({ signer, stampedAt }: operations.Verified): Verified {
  return { signer: identityFrom(signer), ...(stampedAt && { stampedAt }) };
}

async function explainExpiry(error: unknown, signature: Uint8Array): Promise<never> {
  if (!(error instanceof BynameError) || error.code !== "expired") throw error;
  const { claimedTime, stampedAt } = await readClaims(signature);
  if (stampedAt) throw error;
  const hint = `the signature claims the time ${claimedTime}; to trust that claim, pass { at: "signed" }`;
  throw new BynameError(error.code, `${error.message}; ${hint}`);
}

export function momentOf(value: unknown, name: string): string {
  return value === "signed" ? value : timeOf(value, name);
}

/** Falls back to the first authority, so that verifying reports `wrong-authority`. */
async function authorityOf(
  signature: Uint8Array,
  [first, ...others]: Claim["authorities"],
): Promise<ParamsRecord> {
  if (others.length === 0) return first;
  const { authority } = await readClaims(signature);
  return others.find(({ fingerprint }) => fingerprint === authority) ?? first;
}

export function readClaims(signature: Uint8Array): Promise<operations.SignatureInfo> {
  return MAIN.call(operations.readSignature, { file: signature });
}
