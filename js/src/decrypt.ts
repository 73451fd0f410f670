import { type Bytes, optionsOf } from "./arguments.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import { peekHeader, readHeader, type RecipientInfo } from "./header.js";
import { formatTime } from "./identity/time.js";
import { type Keys, type KeySet, keySetOf } from "./key.js";
import { type Input, STREAM_OPTIONS, type StreamOptions, withInput } from "./stream/input.js";
import { closingOnError, type Output, type OutputFor, transform } from "./stream/output.js";
import type { Streamed } from "./stream/source.js";

/** Returns the key for one of a file's recipients, or nothing if no key is available. */
export type KeyFinder = (recipients: RecipientInfo[]) => FoundKeys | Promise<FoundKeys>;

type FoundKeys = Keys | null | undefined;

/**
 * Decrypts an age file, binary or armored. A file in memory gives bytes, once all of it has been
 * checked.
 *
 * A Blob or a stream gives a stream, as soon as the key is found. Every chunk is authentic,
 * but the file is known to be complete only when the stream ends without an error.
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
    const given = typeof keys === "function" ? keys : keySetOf(keys);
    checkNotMangled(file);

    // The keys decide which module decrypts, so a finder must see the header first.
    const { module, secrets } = typeof given === "function" ? await findKeys(given, input) : given;
    const stream = await module.call(operations.startDecrypting, {});
    await closingOnError(stream, async () => {
      const { recipients } = await readHeader(stream, input);
      try {
        stream.call(operations.unlock, { keys: secrets });
      } catch (error) {
        throw withTimeLock(error, recipients);
      }
    });
    return transform(stream, input);
  });
}

async function findKeys(finder: KeyFinder, input: Input): Promise<KeySet> {
  const { recipients } = await peekHeader(input);
  return keySetOf((await input.abortable(finder(recipients))) ?? []);
}

/** Decoding a binary file as text has already destroyed it. */
function checkNotMangled(file: unknown): void {
  if (typeof file !== "string" || !file.startsWith("age-encryption.org/")) return;
  const message =
    "this is a binary encrypted file that was read as text; read it as bytes, or encrypt with { armor: true }";
  throw new BynameError("mangled", message);
}

/** If the key is missing because of a time lock, the error also says when the lock ends. */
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
    `${error.message}; the file is time-locked, and unlocks at ${first}`,
  );
}
