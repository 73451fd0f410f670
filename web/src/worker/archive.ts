// Several files in one zip.

import { inReusedMemory } from "./reading.js";

/** A name that ends in a slash is an empty folder's, and has no data. */
export interface Entry {
  name: string;
  data: File | undefined;
}

const MAX_LISTED = 50;

export async function pack(entries: Entry[]): Promise<ReadableStream<Uint8Array>> {
  const { zip } = await import("byname/zip");
  function* opened() {
    for (const { name, data } of entries)
      yield { name, data: data && inReusedMemory(data), lastModified: data?.lastModified };
  }
  return zip(opened());
}

/** The files of a short zip as Byname writes it. Any other zip gives none, so that nothing can swell. */
export async function unpack(archive: Blob): Promise<File[]> {
  try {
    const [{ unzipSync }, bytes] = [await import("./unzip.js"), await archive.arrayBuffer()];
    const names = new Set<string>();
    let total = 0;
    const files = unzipSync(new Uint8Array(bytes), {
      filter({ name, compression, size }) {
        const isPlain = compression === 0 && !names.has(name) && (total += size) <= archive.size;
        if (!isPlain || names.add(name).size > MAX_LISTED) throw new RangeError(name);
        return !name.endsWith("/");
      },
    });
    return Object.entries(files).map(([name, data]) => new File([data.slice()], name));
  } catch {
    return [];
  }
}
