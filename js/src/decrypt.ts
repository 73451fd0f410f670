import { type Bytes, optionsOf } from "./arguments.js";
import { BynameError } from "./error.js";
import { readHeader, type RecipientInfo } from "./header.js";
import { formatTime } from "./identity/time.js";
import { type Keys, keysOf } from "./key.js";
import { STREAM_OPTIONS, type StreamOptions, withInput } from "./stream/input.js";
import { Job } from "./stream/job.js";
import { guarded, type Output, type OutputFor, transform } from "./stream/output.js";
import type { Streamed } from "./stream/source.js";
import { loading } from "./wasm/engine.js";
import { ignore } from "./wasm/instance.js";

/** Gets the key for one of a file's recipients, or nothing if there is none to be had. */
export type KeyFinder = (recipients: RecipientInfo[]) => FoundKeys | Promise<FoundKeys>;

type FoundKeys = Keys | null | undefined;

/**
 * Decrypts an age file, binary or armored. A file in memory gives bytes, once all of it has been
 * checked.
 *
 * A Blob or a stream gives a stream, as soon as the key is found. All that it yields is authentic,
 * but only its clean end shows that the file was whole.
 *
 * @example
 * const encrypted = await encrypt(params, "kim@example.org", new Blob(["hello"]));
 * await new Response(await decrypt(key, encrypted)).text(); // => "hello"
 */
export function decrypt<File extends Bytes | Streamed>(
  keys: Keys | KeyFinder,
  file: File,
  options?: StreamOptions,
): Promise<OutputFor<File>>;
export async function decrypt(
  keys: Keys | KeyFinder,
  file: Bytes | Streamed,
  options?: StreamOptions,
): Promise<Output> {
  return withInput(file, "the file", async (input) => {
    input.watch(optionsOf(options, STREAM_OPTIONS));
    if (typeof keys !== "function") keysOf(keys);
    checkNotMangled(file);

    const job = await Job.start(() => ["decrypt"]);
    await guarded(job, async () => {
      const { recipients } = await readHeader(job, input);
      const found =
        typeof keys === "function" ? await input.abortable(keys([...recipients])) : keys;
      const fields = keysOf(found ?? []);
      await loading(() => {
        job.call("unlock", fields(), ignore);
      }).catch((error: unknown) => {
        throw withTimeLock(error, recipients);
      });
    });
    return transform(job, input);
  });
}

/** Decoding a binary file as text has already destroyed it. */
function checkNotMangled(file: unknown): void {
  if (typeof file !== "string" || !file.startsWith("age-encryption.org/")) return;
  const message =
    "this is a binary encrypted file that was read as text; read it as bytes, or use armor";
  throw new BynameError("mangled", message);
}

/** That there is no key yet is best explained by when there will be. */
function withTimeLock(error: unknown, recipients: RecipientInfo[]): unknown {
  const now = formatTime(Date.now());
  const [first] = recipients
    .map(({ identity }) => identity?.after ?? "")
    .filter((after) => after > now)
    .sort();
  const lacksKey = error instanceof BynameError && error.code === "no-matching-key";
  if (!lacksKey || first === undefined) return error;
  return new BynameError(
    error.code,
    `${error.message}; it is time-locked, and unlocks at ${first}`,
  );
}
