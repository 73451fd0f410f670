import { closeSync, openSync, truncateSync, writeSync } from "node:fs";

export const MIB = 2 ** 20;

/** Mostly holes, with marks that show any piece that is lost or moved. */
export function sparseFile(path, length) {
  const file = openSync(path, "w");
  for (let at = 0; at < length; at += MIB + 1) writeSync(file, String(at), at);
  closeSync(file);
  truncateSync(path, length);
  return { path };
}
