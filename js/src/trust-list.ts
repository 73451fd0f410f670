import type { Bytes } from "./arguments.js";
import { BynameError } from "./error.js";
import { CLIENT } from "./fetch/server.js";
import * as operations from "./generated/operations/main.js";
import { canonicalIdentity, type IdentityInput } from "./identity/index.js";
import { unixNow } from "./identity/time.js";
import { Internals } from "./internals.js";
import { EVERYTHING } from "./modules.js";
import { PARAMS, paramsFrom, PublicParams } from "./params.js";
import { fileOf } from "./secret.js";
import type { Operation } from "./wasm/codec.js";

interface ListRecord {
  file: Uint8Array;
  fingerprints: string[];
}

const LISTS = new Internals<ListRecord>("TrustList");

/**
 * The authorities that a user trusts, and the names that each speaks for. `byname trust add` writes the
 * list. The parameters that it gives have the list's `server`, and no status yet.
 *
 * @example
 * (await TrustList.parse('{ "authorities": [] }')).fingerprints; // => []
 */
export class TrustList {
  /** Of all the list's authorities, the one that was added last first. */
  readonly fingerprints: readonly string[];

  private constructor(record: ListRecord) {
    LISTS.attach(this, record);
    this.fingerprints = Object.freeze(record.fingerprints);
    Object.freeze(this);
  }

  /**
   * Reads `trust.json`, in whatever text encoding it was saved.
   *
   * @example
   * await TrustList.parse("[1]").catch((error) => error.code); // => "invalid-trust-list"
   */
  static async parse(file: Bytes): Promise<TrustList> {
    const bytes = fileOf(file).slice();
    const fingerprints = await CLIENT.call(operations.readTrustList, { file: bytes });
    return LISTS.construct(TrustList, { file: bytes, fingerprints });
  }

  /**
   * The authority to encrypt to: that of the recipient's domain, or else the default one.
   *
   * @example
   * const scopes = [{ names: { domain: "example.org" } }];
   * const authorities = [{ fingerprint: params.fingerprint, scopes, public_file: params.serialize() }];
   * const list = await TrustList.parse(JSON.stringify({ authorities }));
   * (await list.forRecipient("kim@example.org")).fingerprint; // => params.fingerprint
   */
  async forRecipient(identity: IdentityInput): Promise<PublicParams> {
    const values = { file: LISTS.of(this).file, recipient: canonicalIdentity(identity) };
    return choose(operations.authorityForRecipient, values);
  }

  /**
   * The authority to verify a signature under. It fails unless that authority speaks for the signer, or
   * did so at the time of the signature's stamp. **This does not verify the signature.**
   *
   * @example
   * const list = await TrustList.parse('{ "authorities": [] }');
   * await list.forSignature(await sign(key, "report")).catch((error) => error.code); // => "wrong-authority"
   */
  async forSignature(signature: Bytes): Promise<PublicParams> {
    const values = { file: LISTS.of(this).file, signature: fileOf(signature, "the signature") };
    return choose(operations.authorityForSignature, { ...values, now: unixNow() });
  }
}

/** Which schemes the authority has is known only once it is chosen. */
async function choose<Arguments>(
  operation: Operation<Arguments, operations.Listed>,
  values: NoInfer<Arguments>,
): Promise<PublicParams> {
  const { publicFile, server } = await CLIENT.call(operation, values).catch((error: unknown) => {
    if (!(error instanceof BynameError) || error.code !== "unsupported") throw error;
    return EVERYTHING.call(operation, values);
  });
  return paramsFrom({ ...PARAMS.of(await PublicParams.parse(publicFile)), server });
}
