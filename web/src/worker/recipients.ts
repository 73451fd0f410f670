// Recipients as people type and paste them.

import { BynameError, type Identity, inspect, readList } from "byname";

import { problem } from "../problem.js";
import { outdatedStatusTime, site, withStatus } from "./site.js";

export interface Recipient {
  identity: Identity;
  /** What `encrypt` takes: the identity, or a recipient string. */
  to: Identity | string;
  /** The fingerprint of its authority, if that is not the page's. */
  partner: string | undefined;
}

export interface Recipients {
  recipients: Recipient[];
  /** What cannot be used, and why. */
  faults: { typed: string; cause: string }[];
  notes: string[];
}

/** One word is no list, and spares the first page the module that reads lists. */
const ONE_WORD = /^[\w.+@-]+$/;

export async function read(text: string): Promise<Recipients> {
  const found: Recipients = { recipients: [], faults: [], notes: [] };
  if (!text.trim()) return found;
  const lines = text.split("\n");
  const refuse = (typed: string, error: unknown): void => {
    if (!(error instanceof BynameError) || error.code === "load-failed") throw error;
    found.faults.push({ typed, cause: inPlainWords(error) });
  };
  const onBadRow = (error: BynameError, line: number): void => {
    refuse(lines[line - 1] ?? "", error);
  };
  const list = ONE_WORD.test(text.trim())
    ? { entries: [text.trim()], notes: [] }
    : await readList(text, { onBadRow }).catch((error: unknown) => {
        refuse(lines[0] ?? "", error);
      });
  for (const entry of list?.entries ?? []) {
    try {
      found.recipients.push(await recipientOf(entry));
    } catch (error) {
      refuse(typeof entry === "string" ? entry : entry.id, error);
    }
  }
  return { ...found, notes: list?.notes.map((it) => it.split("; ")[0] ?? it) ?? [] };
}

async function recipientOf(entry: Identity | string): Promise<Recipient> {
  const { current } = await site();
  if (typeof entry !== "string" || !/^age1\w{50,}$/i.test(entry)) {
    const identity = current.resolve(entry);
    return { identity, to: identity, partner: undefined };
  }
  const described = await inspect(entry).catch(() => {
    throw new BynameError("invalid-recipient", "this recipient string is damaged or incomplete");
  });
  if (described.type !== "recipient")
    throw new BynameError(
      "invalid-recipient",
      "this is an age key, and this page encrypts only to names",
    );
  const { identity, authority } = described;
  return {
    identity,
    to: entry,
    partner: authority === current.fingerprint ? undefined : authority,
  };
}

/** After its cause, the package's message gives a step for programmers. */
function inPlainWords({ code, message }: BynameError): string {
  if (code === "column-needed")
    return "several columns could hold the recipients, so paste only one";
  const [cause = ""] = message.split("; ");
  return /[{}]|JSON|--/.test(cause) ? "this is not a valid name" : cause;
}

/** Names a recipient who is revoked. Gives the time of the status, if that is outdated. */
export async function check(recipients: Recipient[]): Promise<string | undefined> {
  const params = await withStatus((await site()).current);
  const revoked = recipients.find((it) => !it.partner && params.standing(it.identity).revokedAt);
  if (revoked) throw problem("revoked-recipient", revoked.identity.id);
  return outdatedStatusTime(params);
}
