// Recipients as people type and paste them.

import { BynameError, type Identity, readList } from "byname";

import { site } from "./site.js";

export interface Recipients {
  identities: Identity[];
  /** What cannot be used, and why. */
  faults: { typed: string; cause: string }[];
  notes: string[];
}

export async function read(text: string): Promise<Recipients> {
  const found: Recipients = { identities: [], faults: [], notes: [] };
  if (!text.trim()) return found;
  const [{ current }, lines] = [await site(), text.split("\n")];
  const refuse = (typed: string, error: unknown): void => {
    if (!(error instanceof BynameError) || error.code === "load-failed") throw error;
    found.faults.push({ typed, cause: error.message });
  };
  const onBadRow = (error: BynameError, line: number): void => {
    refuse(lines[line - 1] ?? "", error);
  };
  const list = await readList(text, { onBadRow }).catch((error: unknown) => {
    refuse(lines[0] ?? "", error);
  });
  for (const entry of list?.entries ?? []) {
    try {
      found.identities.push(current.resolve(entry));
    } catch (error) {
      refuse(typeof entry === "string" ? entry : entry.id, error);
    }
  }
  return { ...found, notes: list?.notes ?? [] };
}
