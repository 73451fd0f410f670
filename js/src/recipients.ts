// Turns the recipients that a caller names into those of a file.

import { flagOf, listOf, textOf } from "./arguments.js";
import { encodeBase64Url } from "./base64.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import {
  canonicalIdentity,
  identityFrom,
  type IdentityInput,
  isRecipientString,
  withAttributes,
} from "./identity/index.js";
import { epochStart, limitOf } from "./identity/time.js";
import { largestOf, moduleForFile } from "./modules.js";
import { PARAMS, type ParamsRecord, paramsRecord, resolve, warnOfWeakSchemes } from "./params.js";
import { fillRandom } from "./random.js";
import { encodeText } from "./text.js";
import type { Argument } from "./wasm/codec.js";
import type { Module } from "./wasm/module.js";

/** These apply to every identity of a file, and not to an X25519 recipient. */
export interface RecipientOptions {
  /** The validity period. Under an authority with a period, the default is the current one. */
  epoch?: string | undefined;
  /** A time lock: a Date, RFC 3339, or a time from now such as `1d12h`. */
  after?: Date | string | undefined;
  /** An expiry time, written like `after`. */
  until?: Date | string | undefined;
  /** Whether each key is to be issued one time only. */
  once?: boolean | undefined;
  /** Whether to leave the identities and their authority out of the file. */
  hideRecipients?: boolean | undefined;
}

export const RECIPIENT_OPTIONS = {
  epoch: textOf,
  after: limitOf,
  until: limitOf,
  once: flagOf,
  hideRecipients: flagOf,
};

type Restrictions = {
  [K in keyof typeof RECIPIENT_OPTIONS]?: ReturnType<(typeof RECIPIENT_OPTIONS)[K]>;
};

const MAX_RECIPIENTS = 1024;

interface Named {
  params: ParamsRecord;
  identity: string;
  hidden: boolean;
}

/** An identity, or the string of an X25519 recipient. */
type Recipient = Named | string;

export async function readRecipient(string: Uint8Array): Promise<Recipient> {
  const module = await moduleForFile(string);
  const { text, named } = await module.call(operations.readRecipient, { text: string });
  return named ? { ...named, params: paramsRecord(named.params) } : text;
}

/** Each recipient once, and the smallest module that can encrypt to all of them. */
export async function addresseesOf(
  params: unknown,
  to: unknown,
  restrictions: Restrictions,
): Promise<{ module: Module; addressees: Argument<typeof operations.Addressee>[] }> {
  const authority = params === null ? undefined : PARAMS.of(params, "params");
  const recipients = new Map<string, Recipient>();
  for (const given of listOf(to)) {
    // The module refuses so many, and says so.
    if (recipients.size > MAX_RECIPIENTS) break;
    const recipient = await recipientOf(authority, given);
    if (typeof recipient === "string") {
      recipients.set(recipient, recipient);
      continue;
    }
    const named = restrict(recipient, restrictions);
    const name = named.params.fingerprint + named.identity;
    // If a recipient is listed twice and hidden once, it stays hidden.
    if (named.hidden || !recipients.has(name)) recipients.set(name, named);
  }
  const { epoch, after, until, once } = restrictions;
  const hasNoIdentity = [...recipients.values()].every((each) => typeof each === "string");
  if ((epoch ?? after ?? until ?? once) && recipients.size > 0 && hasNoIdentity) {
    const message =
      "epoch, after, until and once apply only to identities, but every recipient is an X25519 key";
    throw new BynameError("invalid-argument", message);
  }
  const all = [...recipients.values()];
  const addressees = all.map((recipient) => {
    if (typeof recipient === "string") return { params: undefined, name: recipient, hidden: false };
    const name = withAttributes(recipient.identity, { once: once ? newOnce() : undefined });
    return { params: recipient.params.binary, name, hidden: recipient.hidden };
  });
  const modules = all.map((each) => (typeof each === "string" ? undefined : each.params.module));
  return { module: largestOf(modules), addressees };
}

async function recipientOf(
  authority: ParamsRecord | undefined,
  given: unknown,
): Promise<Recipient> {
  if (typeof given === "string" && isRecipientString(given)) {
    const recipient = await readRecipient(encodeText(given));
    if (typeof recipient !== "string") warnOfWeakSchemes(recipient.params);
    return recipient;
  }
  const identity = canonicalIdentity(given as IdentityInput);
  if (authority) return { params: authority, identity, hidden: false };
  throw new BynameError(
    "invalid-argument",
    "params is null, which is allowed only if every recipient is an age1… string",
  );
}

function restrict(
  named: Named,
  { epoch, after, until, once, hideRecipients }: Restrictions,
): Named {
  const hidden = named.hidden || hideRecipients === true;
  if (hidden && (once || after?.isRelative || until?.isRelative)) {
    const message =
      "a hidden recipient cannot be combined with once or a relative time: the reader would not know which key to ask for";
    throw new BynameError("invalid-argument", message);
  }
  const attributes = { epoch, after: after?.time, until: until?.time };
  const identity = resolve(named.params, withAttributes(named.identity, attributes));
  const { epoch: period, until: end } = identityFrom(identity);
  if (period !== undefined && end !== undefined && end < epochStart(period)) {
    throw new BynameError("invalid-time", `until (${end}) comes before the epoch ${period} begins`);
  }
  return { ...named, identity, hidden };
}

function newOnce(): string {
  return encodeBase64Url(fillRandom(new Uint8Array(16)));
}
