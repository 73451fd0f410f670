// What a caller wants a status to say, checked.

import { anyOf, flagOf, listOf, optionsOf, textOf, wrongType } from "./arguments.js";
import { BynameError } from "./error.js";
import type { StatusEntry } from "./generated/operations/main.js";
import { isGeneration } from "./identity/canonical.js";
import { canonicalIdentity, identityFrom } from "./identity/index.js";
import { formatTime, limitOf, timeOf } from "./identity/time.js";
import { isJson } from "./identity/typed.js";

export interface Revocation {
  id: string;
  /** From when the earlier keys do not count. Give the same time in each later status. */
  since: Date | string;
}

export interface Reissue extends Revocation {
  /** The generation that begins, counted from 1. */
  generation: number;
  /** Whether the id passes to someone else. */
  newOwner?: boolean | undefined;
}

export interface StatusContents {
  /** Every revocation that still holds. */
  revoked?: readonly Revocation[] | undefined;
  /** Every reissue that was ever made. */
  reissued?: readonly Reissue[] | undefined;
  /** A Date, RFC 3339, or a time from now such as `1d12h`. The default is `7d`. */
  expires?: Date | string | undefined;
  /** Orders the statuses that are signed within one second. The default is 0. */
  serial?: number | undefined;
  /** Whether another authority has replaced this one, so that nobody should encrypt to it. */
  retired?: boolean | undefined;
}

const REVOCATION = { id: textOf, since: timeOf };
const REISSUE = { ...REVOCATION, generation: anyOf, newOwner: flagOf };

interface Checked {
  entries: StatusEntry[];
  issuedAt: string;
  expiresAt: string;
  serial: number;
  retired: boolean;
}

export function statusContentsOf(contents: unknown): Checked {
  const issuedAt = formatTime(Date.now());
  const {
    revoked = [],
    reissued = [],
    expires = limitOf("7d", "expires"),
    serial = 0,
    retired = false,
  } = optionsOf(contents, {
    revoked: (value) => listOf(value).flatMap((it) => entriesOf(optionsOf(it, REVOCATION))),
    reissued: (value) => listOf(value).flatMap(reissueOf),
    expires: limitOf,
    serial: (value, name) => {
      if (Number.isSafeInteger(value) && Number(value) >= 0) return Number(value);
      throw wrongType(name, "a whole number from 0", value);
    },
    retired: flagOf,
  });
  if (expires.time <= issuedAt)
    throw new BynameError("invalid-time", `expires (${expires.time}) is not in the future`);
  return { entries: [...revoked, ...reissued], issuedAt, expiresAt: expires.time, serial, retired };
}

/** An international domain is listed both as it is given and in its ASCII form. */
function entriesOf({ id, since }: { id?: string; since?: string }): StatusEntry[] {
  if (id === undefined || since === undefined)
    throw new BynameError("invalid-argument", "each entry of a status needs an id and since");
  const forms = /@.*\P{ASCII}/u.test(id) && !isJson(id) ? [id, { id }] : [id];
  const ids = new Set(forms.map((form) => identityFrom(canonicalIdentity(form)).id));
  return [...ids].map((it) => ({ id: it, since, generation: undefined, newOwner: false }));
}

function reissueOf(given: unknown): StatusEntry[] {
  const { generation, newOwner = false, ...rest } = optionsOf(given, REISSUE);
  if (isGeneration(generation))
    return entriesOf(rest).map((it) => ({ ...it, generation, newOwner }));
  throw new BynameError("invalid-argument", "a reissue needs a generation from 1 to 65535");
}
