import { type Bytes, flagOf, optionsOf } from "./arguments.js";
import * as operations from "./generated/operations/main.js";
import type { IdentityInput } from "./identity/index.js";
import type { PublicParams } from "./params.js";
import { addresseesOf, RECIPIENT_OPTIONS, type RecipientOptions } from "./recipients.js";
import { STREAM_OPTIONS, type StreamOptions, withInput } from "./stream/input.js";
import { type Output, type OutputFor, transform } from "./stream/output.js";
import type { Streamed } from "./stream/source.js";

export interface EncryptOptions extends RecipientOptions, StreamOptions {
  /** Whether to write ASCII text, which is a third longer. */
  armor?: boolean | undefined;
}

/**
 * Encrypts data as an age file. Data in memory gives bytes; a Blob or a stream gives a stream, and
 * takes bounded memory.
 *
 * @param params The authority of the identities. Pass null if every recipient is an `age1…` string.
 * @param to Identities and `age1…` recipient strings: one, or up to 1,024.
 *
 * @example
 * const file = await encrypt(params, ["kim@example.org", "lee@example.org"], "hello");
 * new TextDecoder().decode(await decrypt(key, file)); // => "hello"
 */
export function encrypt<Data extends Bytes | Streamed>(
  params: PublicParams | null,
  to: IdentityInput | readonly IdentityInput[],
  data: Data,
  options?: EncryptOptions,
): Promise<OutputFor<Data>>;
export async function encrypt(
  params: unknown,
  to: unknown,
  data: Bytes | Streamed,
  options?: EncryptOptions,
): Promise<Output> {
  return withInput(data, "the data", async (input) => {
    const checked = input.watch(
      optionsOf(options, { armor: flagOf, ...RECIPIENT_OPTIONS, ...STREAM_OPTIONS }),
    );
    const { module, addresseesIn } = await addresseesOf(params, to, checked);
    const stream = await module.call(operations.startEncrypting, (instance) => ({
      to: addresseesIn(instance),
      armor: checked.armor ?? false,
    }));
    return transform(stream, input);
  });
}
