/**
 * Several files or a folder as one streamed zip, for `encrypt`.
 *
 * @module
 */

import { type Bytes, tagOf, textOf, wrongType } from "../arguments.js";
import { BynameError } from "../error.js";
import { Input } from "../stream/input.js";
import { isBlob, type Streamed } from "../stream/source.js";
import { encodeText } from "../text.js";
import { makeZip } from "./library.js";

/** A file in a zip. A `File` is named by its `webkitRelativePath`, or else by its `name`. */
export type ZipEntry =
  | File
  | {
      /** A relative path, with `/` between its parts. A name that ends in `/` is an empty folder. */
      name: string;
      /** A folder has none. */
      data?: Bytes | Streamed | undefined;
      /** The default is now. */
      lastModified?: Date | number | undefined;
    };

/** The library counts entries in 16 bits, even in Zip64. A name's length has as many. */
const MAX_16_BITS = 0xffff;
const DATA = "a file's data";
/** Absolute, with a drive, with an empty, `.` or `..` part, or with a backslash or a NUL. */
const UNSAFE_NAME = /^[a-z]:|(^|\/)\.{0,2}(\/|$)|[\\\0]/i;
/** A zip cannot hold an earlier time. */
const EARLIEST = new Date(1980, 0, 1).getTime();

/**
 * Puts up to 65,535 files of any size in a zip, with UTF-8 names and no compression. The files are read
 * in turn, as the result is read.
 *
 * The stream fails if a file cannot be read, or if a name is repeated or could lead out of the folder.
 *
 * @example
 * const files = [new File(["hello"], "a.txt"), { name: "notes/b.txt", data: "world" }];
 * const encrypted = await encrypt(params, "kim@example.org", zip(files));
 * (await new Response(await decrypt(key, encrypted)).text()).slice(0, 2); // => "PK"
 */
export function zip(
  entries: Iterable<ZipEntry> | AsyncIterable<ZipEntry>,
): ReadableStream<Uint8Array<ArrayBuffer>> {
  const isIterable = [Symbol.iterator, Symbol.asyncIterator].some((it) => it in Object(entries));
  if (!isIterable) throw wrongType("the entries", "an array or an iterable", entries);

  // Streams that are already open are taken over now: an error of one of Node's would end the process.
  const open = new Map<unknown, Input>();
  for (const entry of Array.isArray(entries) ? (entries as unknown[]) : []) {
    const { data } = Object(entry) as { data?: unknown };
    if (data !== undefined && !isBlob(data)) open.set(entry, new Input(data, DATA));
  }
  const members = membersOf(entries, open);
  const stop = (reason: unknown): void => {
    const cancelAll = (): void => {
      for (const input of open.values()) input.cancel(reason);
    };
    cancelAll();
    // An entry may still be on its way.
    members.return(undefined).then(cancelAll, cancelAll);
  };
  let reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  const source: UnderlyingDefaultSource<Uint8Array<ArrayBuffer>> = {
    async pull(controller) {
      try {
        const { done, value } = await (reader ??= makeZip(members).getReader()).read();
        if (done) controller.close();
        else controller.enqueue(value as Uint8Array<ArrayBuffer>);
      } catch (error) {
        stop(error);
        throw error;
      }
    },
    cancel: stop,
  };
  return new ReadableStream(source, { highWaterMark: 0 });
}

async function* membersOf(
  entries: Iterable<ZipEntry> | AsyncIterable<ZipEntry>,
  open: Map<unknown, Input>,
) {
  const paths = new Map<string, PathKind>();
  let count = 0;
  for await (const entry of entries) {
    if (++count > MAX_16_BITS)
      throw new BynameError("too-large", "a zip holds at most 65,535 files");
    const { name, data, lastModified = Date.now() } = fieldsOf(entry);
    const input = data === undefined ? data : (open.get(entry) ?? new Input(data, DATA));
    if (input) open.set(entry, input);
    const time = new Date(Math.max(Number(lastModified), EARLIEST));
    if (Number.isNaN(time.getTime())) throw wrongType("lastModified", "a Date", lastModified);
    const member = { name: textOf(name, "a file's name"), lastModified: time };
    addName(paths, member.name);
    if (member.name.endsWith("/") === !!input)
      throw badName(member.name, input ? "is a folder's, but has data" : "has no data");
    yield input ? { ...member, input: piecesOf(input) } : member;
    open.delete(entry);
  }
}

function fieldsOf(entry: unknown): Partial<Record<"name" | "data" | "lastModified", unknown>> {
  if (tagOf(entry) !== "File") return Object(entry) as object;
  const { webkitRelativePath: path, name, lastModified } = entry as File;
  return { name: path || name, data: entry, lastModified };
}

/** The pieces are copies, since the library reads ahead and a source may reuse its buffer. */
async function* piecesOf(input: Input): AsyncGenerator<Uint8Array> {
  for (let piece; (piece = await input.next());) yield piece.slice();
}

/** A `parent` is a folder that only the names of its files imply. */
type PathKind = "file" | "folder" | "parent";

function addName(paths: Map<string, PathKind>, name: string): void {
  const path = name.replace(/\/$/, "");
  if (UNSAFE_NAME.test(path)) throw badName(name, "could lead out of the folder");
  if (encodeText(name).length > MAX_16_BITS)
    throw new BynameError("too-large", "a file's name is over 65,535 bytes");
  const [kind, earlier] = [path === name ? "file" : "folder", paths.get(path)] as const;
  if (earlier && !(earlier === "parent" && kind === "folder")) throw badName(name, "is repeated");
  paths.set(path, kind);
  for (const { index } of path.matchAll(/\//g)) {
    const parent = path.slice(0, index);
    if (paths.get(parent) === "file") throw badName(parent, "is both a file's and a folder's");
    if (!paths.has(parent)) paths.set(parent, "parent");
  }
}

function badName(name: string, fault: string): BynameError {
  return new BynameError("invalid-argument", `the name "${name}" in the zip ${fault}`);
}
