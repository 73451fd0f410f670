import { type Bytes, flagOf, optionsOf } from "./arguments.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import { findFileKey, type Header, peekHeader, readHeader, type RecipientInfo } from "./header.js";
import { formatTime } from "./identity/time.js";
import { type Keys, type KeySet, keySetOf } from "./key.js";
import {
  checkDemands,
  type Demands,
  finishSigned,
  type Sender,
  SENDER_OPTIONS,
  type SenderOptions,
  unlockSigned,
} from "./sender.js";
import { type Input, STREAM_OPTIONS, type StreamOptions, withInput } from "./stream/input.js";
import {
  closingOnError,
  type FileStream,
  type Hooks,
  type Output,
  type OutputFor,
  transform,
} from "./stream/output.js";
import type { Streamed } from "./stream/source.js";

/** Returns the key for one of a file's recipients, or nothing if no key is available. */
export type KeyFinder = (recipients: RecipientInfo[]) => FoundKeys | Promise<FoundKeys>;

type FoundKeys = Keys | null | undefined;

export interface DecryptOptions extends SenderOptions, StreamOptions {
  /** Whether to return the sender too, and not only the data. */
  details?: boolean | undefined;
}

/** A file's content, and who sent it. */
export interface Decrypted<File> {
  data: OutputFor<File>;
  /**
   * There is none if the file is not signed, or with `unverified`. For a stream it is a promise: read
   * `data` to its end first.
   */
  sender: File extends Bytes ? Sender | undefined : Promise<Sender | undefined>;
}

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
  options?: DecryptOptions & { details?: false | undefined },
): Promise<OutputFor<File>>;
/**
 * Decrypts a file, and also gives its proved sender. A signed file needs `authorities` or `unverified`.
 *
 * @example
 * const file = await encrypt(params, "kim@example.org", "hello", { sign: await authority.extract("lee") });
 * const { data, sender } = await decrypt(key, file, { authorities: params, from: "lee", details: true });
 * [new TextDecoder().decode(data), sender.signer]; // => ["hello", { id: "lee" }]
 */
export function decrypt<File extends Bytes | Streamed>(
  keys: Keys | KeyFinder,
  file: File,
  options: DecryptOptions & { details: true },
): Promise<Decrypted<File>>;
export function decrypt<File extends Bytes | Streamed>(
  keys: Keys | KeyFinder,
  file: File,
  options?: DecryptOptions,
): Promise<OutputFor<File> | Decrypted<File>>;
export async function decrypt(
  keys: Keys | KeyFinder,
  file: Bytes | Streamed,
  options?: DecryptOptions,
): Promise<Output | { data: Output; sender: unknown }> {
  return withInput(file, "the file", async (input) => {
    const checks = { ...SENDER_OPTIONS, details: flagOf, ...STREAM_OPTIONS };
    const checked = input.watch(optionsOf(options, checks));
    checkDemands(checked);
    const given = typeof keys === "function" ? keys : keySetOf(keys);
    checkNotMangled(file);

    const { stream, signed } = await unlock(given, input, checked);
    const [sender, hooks] = signed
      ? senderOf(stream, input, checked)
      : [Promise.resolve(undefined)];
    const data = await transform(stream, input, hooks);
    return checked.details ? { data, sender: input.isInMemory ? await sender : sender } : data;
  });
}

async function unlock(given: KeySet | KeyFinder, input: Input, demands: Demands) {
  // The keys and the signature decide which module decrypts, so the header may be needed first.
  let header: Header | undefined;
  const keys =
    typeof given === "function"
      ? keySetOf(
          (await input.abortable(given((header = await peekHeader(input)).recipients))) ?? [],
        )
      : given;
  const opensSigned = !!demands.authorities || !!demands.unverified;
  if (opensSigned) header ??= await peekHeader(input);
  try {
    if (opensSigned && (header?.signed || demands.from !== undefined))
      return { stream: await unlockSigned(keys, input, demands), signed: true };
    const stream = await keys.module.call(operations.startDecrypting, {});
    await closingOnError(stream, async () => {
      header = await readHeader(stream, input);
      await findFileKey(stream, input, keys);
      stream.call(operations.unlock, {});
    });
    return { stream, signed: false };
  } catch (error) {
    throw withTimeLock(error, header?.recipients ?? []);
  }
}

/** The hooks settle the promise. */
function senderOf(
  file: FileStream,
  input: Input,
  demands: Demands,
): [Promise<Sender | undefined>, Hooks] {
  const hooks: Hooks = {};
  const sender = new Promise<Sender | undefined>((resolve, reject) => {
    hooks.beforeEnd = () => finishSigned(file, input, demands).then(resolve);
    hooks.onStop = (reason) => {
      const message = "the stream was cancelled before its end, so no sender is proved";
      reject((reason as Error | undefined) ?? new BynameError("cut", message));
    };
  });
  // The stream reports the same failure, so a caller need not look here.
  sender.catch(() => undefined);
  return [sender, hooks];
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
