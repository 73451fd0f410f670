// Turns the recipients that a caller names into those of a file.

import { flagOf, listOf, textOf } from "./arguments.js";
import { encodeBase64Url } from "./base64.js";
import { BynameError } from "./error.js";
import * as operations from "./generated/operations/main.js";
import {
  canonicalIdentity,
  type Identity,
  identityFrom,
  type IdentityInput,
  withAttributes,
} from "./identity/index.js";
import { limitOf } from "./identity/time.js";
import { isRecipientString } from "./identity/typed.js";
import { largestOf, moduleForFile, POST_QUANTUM } from "./modules.js";
import {
  inUse,
  PARAMS,
  type ParamsRecord,
  paramsRecord,
  resolve,
  warnOfWeakSchemes,
} from "./params.js";
import { fillRandom } from "./random.js";
import { encodeText } from "./text.js";
import type { Argument } from "./wasm/codec.js";
import type { Instance } from "./wasm/instance.js";
import type { Module } from "./wasm/module.js";

/** These apply to every identity of a file. An X25519 recipient cannot be restricted. */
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
  /** Further recipients, such as an age key, to whom `after`, `until` and `once` do not apply. */
  backup?: IdentityInput | readonly IdentityInput[] | undefined;
}

export const RECIPIENT_OPTIONS = {
  epoch: textOf,
  after: limitOf,
  until: limitOf,
  once: flagOf,
  hideRecipients: flagOf,
  backup: listOf,
};

type Restrictions = {
  [K in keyof typeof RECIPIENT_OPTIONS]?: ReturnType<(typeof RECIPIENT_OPTIONS)[K]>;
};

const MAX_RECIPIENTS = 1024;

interface Named {
  params: ParamsRecord;
  identity: string;
  hidden: boolean;
  allowsMixing?: boolean;
}

/** An identity, or the string of an age key. */
type Recipient = Named | string;

export const isPostQuantumKey = (canonical: string): boolean => canonical.startsWith("age1pq1");

/** A string of `authority` follows that authority's status. */
export async function readRecipient(
  string: Uint8Array,
  authority?: ParamsRecord,
): Promise<Recipient> {
  const module = await moduleForFile(string);
  const read = (following?: ParamsRecord) =>
    module.call(operations.readRecipient, (instance) => ({
      text: string,
      following: following && inUse(following, instance),
    }));
  const { text, named } = await read();
  if (!named) return text;
  return authority?.followed && authority.fingerprint === named.params.fingerprint
    ? { ...named, ...(await read(authority)).named, params: authority }
    : { ...named, params: paramsRecord(named.params) };
}

type Addressee = Argument<typeof operations.Addressee>;

/** Each recipient once, and the smallest module that can encrypt to all of them. */
export async function addresseesOf(
  params: unknown,
  to: unknown,
  restrictions: Restrictions,
): Promise<{ module: Module; addresseesIn: (instance: Instance) => Addressee[] }> {
  const authority = params === null ? undefined : PARAMS.of(params, "params");
  const { epoch, hideRecipients, backup = [] } = restrictions;
  const recipients = new Map<string, Recipient>();
  async function add(group: readonly unknown[], limits: Restrictions): Promise<void> {
    for (const given of group) {
      // The module refuses so many, and says so.
      if (recipients.size > MAX_RECIPIENTS) break;
      const recipient = restrict(await recipientOf(authority, given), limits);
      if (typeof recipient === "string") {
        recipients.set(recipient, recipient);
        continue;
      }
      const name = recipient.params.fingerprint + recipient.identity + String(!!limits.once);
      // If a recipient is listed twice and hidden once, it stays hidden.
      if (recipient.hidden || !recipients.has(name)) {
        const once = limits.once ? newOnce() : undefined;
        recipients.set(name, {
          ...recipient,
          identity: withAttributes(recipient.identity, { once }),
        });
      }
    }
  }
  await add(listOf(to), restrictions);
  checkNoKeyIsRestricted([...recipients.values()], restrictions);
  await add(backup, { epoch, hideRecipients } as Restrictions);
  const all = [...recipients.values()];
  if (epoch !== undefined && all.length > 0 && all.every((each) => typeof each === "string")) {
    const message = "epoch applies only to identities, but every recipient is an X25519 key";
    throw new BynameError("invalid-argument", message);
  }
  const addresseesIn = (instance: Instance) =>
    all.map((each) =>
      typeof each === "string"
        ? { params: undefined, name: each, hidden: false }
        : { params: inUse(each.params, instance), name: each.identity, hidden: each.hidden },
    );
  const modules = all.map((each) =>
    typeof each !== "string"
      ? each.params.module
      : isPostQuantumKey(each)
        ? POST_QUANTUM
        : undefined,
  );
  return { module: largestOf(modules), addresseesIn };
}

/** A file must not seem locked while an X25519 key opens it, however the lock was given. */
function checkNoKeyIsRestricted(recipients: Recipient[], limits: Restrictions): void {
  const names = recipients.flatMap((each) =>
    typeof each === "string" ? [] : identityFrom(each.identity),
  );
  const isLocked = ({ after, until, once }: Restrictions | Identity): boolean =>
    !!(after ?? until ?? once);
  const seemsLocked = isLocked(limits) || (names.length > 0 && names.every(isLocked));
  if (!seemsLocked || names.length === recipients.length) return;
  const message =
    'an X25519 key opens the file at any time: "after", "until" and "once" do not hold for it; to allow that, pass the key as backup';
  throw new BynameError("invalid-argument", message);
}

async function recipientOf(
  authority: ParamsRecord | undefined,
  given: unknown,
): Promise<Recipient> {
  if (typeof given === "string" && isRecipientString(given)) {
    const recipient = await readRecipient(encodeText(given), authority);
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
  named: Recipient,
  { epoch, after, until, once, hideRecipients }: Restrictions,
): Recipient {
  if (typeof named === "string") return named;
  const hidden = named.hidden || hideRecipients === true;
  if (hidden && (once || after?.isRelative || until?.isRelative)) {
    const message =
      "a hidden recipient cannot be combined with once or a relative time: the reader would not know which key to ask for";
    throw new BynameError("invalid-argument", message);
  }
  const attributes = { epoch, after: after?.time, until: until?.time };
  const identity = resolve(named.params, withAttributes(named.identity, attributes));
  return { ...named, identity, hidden };
}

function newOnce(): string {
  return encodeBase64Url(fillRandom(new Uint8Array(16)));
}
