// "Identities": only their validity and their generation. Callers bring the canonical bytes, so their form is not checked.

const EPOCH = /^(\d{4})(?:-(\d\d)(?:-(\d\d))?)?$/;

/** Reads only the canonical form of a time, though Byname takes others. */
function secondOf(time: unknown): number {
  const date = new Date(typeof time === "string" ? time : NaN);
  if (!(date.getTime() >= 0) || date.toISOString().replace(".000", "") !== time) {
    throw new Error("the identity has a time that cannot be read");
  }
  return date.getTime() / 1000;
}

function secondsOfEpoch(epoch: unknown): [first: number, last: number] {
  const [, year, month, day] = EPOCH.exec(typeof epoch === "string" ? epoch : "") ?? [];
  const first = secondOf(`${year ?? ""}-${month ?? "01"}-${day ?? "01"}T00:00:00Z`);
  const next = new Date(first * 1000);
  if (day) next.setUTCDate(next.getUTCDate() + 1);
  else next.setUTCMonth(next.getUTCMonth() + (month ? 1 : 12));
  return [first, next.getTime() / 1000 - 1];
}

function attributesOf(identity: Uint8Array): Record<string, unknown> {
  const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(identity);
  const attributes = JSON.parse(text) as Record<string, unknown>;
  const { id } = attributes;
  if (typeof id !== "string" || id === "") throw new Error("the identity has no id");
  return attributes;
}

/** The id is a JSON string. RFC 8785 writes strings as JavaScript does. */
export function nameOf(identity: Uint8Array): { id: string; generation: number } {
  const { id, $generation } = attributesOf(identity);
  const generation = typeof $generation === "number" ? $generation : 0;
  const isInRange = Number.isInteger(generation) && generation >= 1 && generation <= 0xffff;
  if ($generation !== undefined && !isInRange) throw new Error("a generation out of range");
  return { id: JSON.stringify(id), generation };
}

/** `at` is in Unix seconds. */
export function checkValidity(identity: Uint8Array, at: number): void {
  const { epoch, after, until } = attributesOf(identity);
  const [first, last] = epoch === undefined ? [-Infinity, Infinity] : secondsOfEpoch(epoch);
  if (at < first || (after !== undefined && at < secondOf(after))) {
    throw new Error("the signer is not valid yet");
  }
  if (at > last || (until !== undefined && at > secondOf(until))) {
    throw new Error("the signer has expired");
  }
}
