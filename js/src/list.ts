import { type Bytes, bytesOf, functionOf, listOf, optionsOf, textOf } from "./arguments.js";
import { BynameError, type ErrorCode } from "./error.js";
import * as operations from "./generated/operations/list.js";
import { type Identity, identityFrom } from "./identity/index.js";
import { Module } from "./wasm/module.js";

const LIST = new Module(() => import("./generated/list.js"));

export interface ListOptions {
  /** The heading of the column that has the identities, for a table that has several candidates. */
  idColumn?: string | undefined;
  /** The headings of columns that become attributes. */
  columns?: readonly string[] | undefined;
  /** Gets the error of each bad row, which is then left out. By default, the first such error is thrown. */
  onBadRow?: ((error: BynameError, line: number) => void) | undefined;
}

/** What a list holds. */
export interface List {
  /** Each identity or recipient string once, in the list's order. */
  entries: (Identity | string)[];
  /** What to tell the user: the column that was taken, and the lines that were skipped. */
  notes: string[];
}

/**
 * Reads a list as the command line does: one identity on each line, a mail's To line, or CSV with a
 * header row. Pass a file as bytes.
 *
 * @example
 * const { entries, notes } = await readList("Name;E-Mail\nKim Lee;Kim@example.org\n");
 * entries; // => [{ id: "kim@example.org" }]
 * notes; // => ['took the identities from the column "E-Mail"']
 */
export async function readList(file: Bytes, options?: ListOptions): Promise<List> {
  const {
    idColumn,
    columns = [],
    onBadRow,
  } = optionsOf(options, {
    idColumn: textOf,
    columns: (value, name) => listOf(value).map((it) => textOf(it, name)),
    onBadRow: functionOf,
  });
  const values = { file: bytesOf(file, "the list"), idColumn, columns };
  // A long list needs much memory, which an instance of its own gives back.
  const { entries, notes } = await LIST.withOwnInstance((it) =>
    it.call(operations.readList, values),
  );
  const texts = new Set<string>();
  for (const { line, text, errorCode } of entries) {
    if (errorCode === undefined) texts.add(text);
    else if (onBadRow) onBadRow(new BynameError(errorCode as ErrorCode, text), line);
    else throw new BynameError(errorCode as ErrorCode, `line ${String(line)}: ${text}`);
  }
  return { entries: [...texts].map((it) => (it.startsWith("{") ? identityFrom(it) : it)), notes };
}
