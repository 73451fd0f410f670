import { type Bytes, flagOf, optionsOf } from "./arguments.js";
import type { IdentityInput } from "./identity/index.js";
import type { PublicParams } from "./params.js";
import { RECIPIENT_OPTIONS, recipientFields, type RecipientOptions } from "./recipients.js";
import { STREAM_OPTIONS, type StreamOptions, withInput } from "./stream/input.js";
import { Job } from "./stream/job.js";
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
 * @param params The authority of the identities. It may be null if there are none.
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
    const recipients = await recipientFields(params, to, checked);
    return transform(await Job.start(() => ["encrypt", checked.armor, ...recipients]), input);
  });
}
