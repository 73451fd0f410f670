import { type Bytes, listOf, optionsOf, shortBytesOf } from "./arguments.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import {
  canonicalIdentity,
  type Identity,
  identityFrom,
  type IdentityInput,
} from "./identity/index.js";
import { formatTime, timeOf } from "./identity/time.js";
import { MAIN } from "./modules.js";
import { PARAMS, type ParamsRecord, type PublicParams } from "./params.js";
import { detect, fileOf } from "./secret.js";
import { STREAM_OPTIONS, type StreamOptions, withInput } from "./stream/input.js";
import { closing } from "./stream/output.js";
import type { Streamed } from "./stream/source.js";

export interface RecoverOptions {
  /** The context that the signer gave. */
  context?: Bytes | undefined;
  /**
   * When the signer's `epoch`, `after` and `until` must hold. The default is now. "signed" trusts the
   * time that the signer claims, which the holder of an expired key can choose.
   */
  at?: Date | string | undefined;
}

export interface VerifyOptions extends RecoverOptions, StreamOptions {}

/** The contents of a valid signature. */
export interface Recovered {
  /** The signer's whole identity. */
  signer: Identity;
  message: Uint8Array<ArrayBuffer>;
}

/** What a signature claims. None of it is verified. */
export interface SignatureClaims {
  claimedSigner: Identity;
  claimedTime: string;
  /** The fingerprint of the authority under which it is to be verified. */
  authority: string;
  scheme: string;
  /** Whether the signature was made with `embed`, so that `recover` returns its message. */
  holdsMessage: boolean;
}

/**
 * Verifies a signature. Returns the signer's whole identity, or throws.
 *
 * @param params The authority, or a list of authorities that are all trusted.
 * @param from Attributes that the signer must have. With null, any identity passes, so look at the
 *   result. A compact signature needs the whole identity, with its epoch, and one authority.
 *
 * @example
 * const signature = await sign(key, "report");
 * await verify(params, "kim@example.org", "report", signature); // => { id: "kim@example.org" }
 * await verify(params, "lee", "report", signature).catch((error) => error.code); // => "wrong-signer"
 */
export async function verify(
  params: PublicParams | readonly PublicParams[],
  from: IdentityInput | null,
  data: Bytes | Streamed,
  signature: Bytes,
  options?: VerifyOptions,
): Promise<Identity> {
  return withInput(data, "the data", async (input) => {
    const claim = claimOf(params, from, signature);
    const { context, at = formatTime(Date.now()) } = input.watch(
      optionsOf(options, { ...CHECKS, ...STREAM_OPTIONS }),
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
      return identityFrom(verifier.call(operations.finishVerifying, {}));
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
  const { context, at = formatTime(Date.now()) } = optionsOf(options, CHECKS);
  const attempt = async (isCompact: boolean): Promise<Recovered> => {
    const { module, values } = await requestFor(claim, isCompact, context, at);
    const { signer, message } = await module.call(operations.recover, values);
    return { signer: identityFrom(signer), message };
  };
  // The compact form is tried first, as the message at its end can make it look like any file.
  if (typeof signature !== "string") {
    try {
      return await attempt(true);
    } catch (error) {
      const held = error instanceof BynameError && /^(expired|not-yet-valid)$/.test(error.code);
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
  authorities: ParamsRecord[];
  signer: string | undefined;
  file: Uint8Array;
}

function claimOf(params: unknown, from: IdentityInput | null, signature: unknown): Claim {
  return {
    authorities: listOf(params).map((each) => PARAMS.of(each, "params")),
    // Not undefined, which a misspelt property would give.
    signer: from === null ? undefined : canonicalIdentity(from),
    file: fileOf(signature, "the signature"),
  };
}

async function requestFor(
  { authorities, signer, file }: Claim,
  isCompact: boolean,
  context: Uint8Array | undefined,
  at: string,
) {
  if (isCompact && (signer === undefined || authorities.length > 1)) {
    const message =
      "a compact signature does not name its signer or its authority; pass the signer and exactly one authority";
    throw new BynameError("invalid-argument", message);
  }
  const { module, binary } = await authorityOf(file, authorities);
  const claim = { params: binary, signature: file, compact: isCompact, from: signer, context };
  return { module, values: { claim: { ...claim, at: at === "signed" ? undefined : at } } };
}

async function explainExpiry(error: unknown, signature: Uint8Array): Promise<never> {
  if (!(error instanceof BynameError) || error.code !== "expired") throw error;
  const { claimedTime } = await readClaims(signature);
  const hint = `the signature claims the time ${claimedTime}; to trust that claim, pass { at: "signed" }`;
  throw new BynameError(error.code, `${error.message}; ${hint}`);
}

function momentOf(value: unknown, name: string): string {
  return value === "signed" ? value : timeOf(value, name);
}

/** Falls back to the first authority, so that verifying reports `wrong-authority`. */
async function authorityOf(
  signature: Uint8Array,
  [first, ...others]: ParamsRecord[],
): Promise<ParamsRecord> {
  if (!first) throw new BynameError("invalid-argument", "params is an empty array");
  if (others.length === 0) return first;
  const { authority } = await readClaims(signature);
  return others.find(({ fingerprint }) => fingerprint === authority) ?? first;
}

export function readClaims(signature: Uint8Array): Promise<operations.SignatureInfo> {
  return MAIN.call(operations.readSignature, { file: signature });
}
