// What was chosen or dropped: files, and folders with all that is in them.

import type { Entry } from "../worker/archive.js";

export interface Item {
  name: string;
  isFolder: boolean;
  /** Each name goes on from the item's own: it is empty for a file, and starts with a slash in a folder. */
  entries: Entry[];
}

export const sizeOf = (entries: Entry[]): number =>
  entries.reduce((sum, it) => sum + (it.data?.size ?? 0), 0);

export function itemOf(data: File): Item {
  return { name: data.name, isFolder: false, entries: [{ name: "", data }] };
}

export function chosenItems(files: File[]): Item[] {
  const [name] = files[0]?.webkitRelativePath.split("/") ?? [];
  if (!name) return files.map(itemOf);
  const entries = files.map((data) => ({ name: data.webkitRelativePath.slice(name.length), data }));
  return [{ name, isFolder: true, entries }];
}

/** Call this in the event's handler, since its data is gone afterwards. */
export function droppedItems({ items }: DataTransfer): Promise<Item[]> {
  const read = async (item: DataTransferItem): Promise<Item | undefined> => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (!entry?.isDirectory) return file ? itemOf(file) : undefined;
    return { name: entry.name, isFolder: true, entries: await walk(entry, "") };
  };
  return Promise.all(Array.from(items, read)).then((all) => all.filter((it) => it !== undefined));
}

async function walk(entry: FileSystemEntry, name: string): Promise<Entry[]> {
  if (!entry.isDirectory) {
    const data = await new Promise<File>((...ends) => {
      (entry as FileSystemFileEntry).file(...ends);
    });
    return [{ name, data }];
  }
  const [reader, found] = [(entry as FileSystemDirectoryEntry).createReader(), [] as Entry[][]];
  // Each call gives only some of a folder.
  const next = () =>
    new Promise<FileSystemEntry[]>((...ends) => {
      reader.readEntries(...ends);
    });
  for (let some; (some = await next()).length > 0;)
    found.push(...(await Promise.all(some.map((it) => walk(it, `${name}/${it.name}`)))));
  return found.length > 0 ? found.flat() : [{ name: `${name}/`, data: undefined }];
}

/** All entries under their whole names. Items of one name are numbered, as a file manager would. */
export function entriesOf(items: Item[]): Entry[] {
  const taken = new Set<string>();
  return items.flatMap(({ name, entries }) => {
    let free = name;
    for (let number = 2; taken.has(free.toLowerCase()); number++)
      free = name.replace(/(?<=.)(\.[^.]*)?$/s, ` (${String(number)})$1`);
    taken.add(free.toLowerCase());
    return entries.map((it) => ({ ...it, name: free + it.name }));
  });
}

/** The name of a file that has changed or moved since it was chosen. */
export async function unreadableIn({ name, entries }: Item): Promise<string | undefined> {
  for (const { name: rest, data } of entries) {
    const last = await data
      ?.slice(-1)
      .arrayBuffer()
      .catch(() => null);
    if (last === null || (data?.size && !last?.byteLength)) return name + rest;
  }
  return undefined;
}
