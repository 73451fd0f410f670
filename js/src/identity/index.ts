// Identities as callers give and get them.

import { isPlainObject, kindOf, tagOf, wrongType } from "../arguments.js";
import { canonicalize, checkLength, MAX_TYPED_LENGTH } from "./canonical.js";
import { checkDepth } from "./json.js";
import { invalidIdentity } from "./name.js";
import { timeOf } from "./time.js";
import { isJson, typedId } from "./typed.js";

export type JsonValue =
  string | number | boolean | null | readonly JsonValue[] | { readonly [name: string]: JsonValue };

/** An identity in canonical form. It is frozen. */
export type Identity = Readonly<Record<string, JsonValue>> & {
  readonly id: string;
  /** The validity period: `2027`, `2027-01` or `2027-01-31`, in UTC. */
  readonly epoch?: string;
  /** No key is to be issued before this time. */
  readonly after?: string;
  /** No key is to be issued after this time. */
  readonly until?: string;
  /** Random bits that mark a key which is to be issued one time only. */
  readonly once?: string;
  /** How often the id had been reissued when this identity was made, if it ever was. */
  readonly $generation?: number;
  /**
   * `$generation`, or 0. It is not part of the JSON. An identity's own attribute of this name hides it,
   * so base no decision about a stranger on it.
   */
  readonly generation: number;
};

/** The attributes that have a meaning. Any others are plain JSON. */
interface Attributes {
  readonly id: string;
  readonly epoch?: string;
  readonly after?: string | Date;
  readonly until?: string | Date;
  readonly once?: string;
  readonly $generation?: number;
}

/** An `id` such as an e-mail address, an object with an `id`, or that object's JSON. */
export type IdentityInput = string | Attributes | (Attributes & Readonly<Record<string, unknown>>);

/**
 * The canonical JSON of an identity. Every spelling gives the same text, and keys are bound to that text.
 *
 * @example
 * canonicalIdentity("Kim Lee <Kim@Example.ORG>"); // => '{"id":"kim@example.org"}'
 * canonicalIdentity({ id: "lee", dept: "audit" }); // => '{"dept":"audit","id":"lee"}'
 */
export function canonicalIdentity(identity: IdentityInput): string {
  if (typeof identity === "string")
    return canonicalize(isJson(identity) ? identity : JSON.stringify({ id: typedId(identity) }));
  if (!isPlainObject(identity))
    throw wrongType("an identity", "a string or a plain object", identity);
  return canonicalize(stringify(identity, 0, ""));
}

/** `JSON.stringify` would drop or change what is not JSON, and so name someone else. */
function stringify(value: unknown, depth: number, name: string): string {
  if (
    value === null ||
    typeof value === "boolean" ||
    typeof value === "string" ||
    Number.isFinite(value)
  ) {
    return JSON.stringify(value);
  }
  if (depth === 1 && (name === "after" || name === "until") && tagOf(value) === "Date") {
    return JSON.stringify(timeOf(value, name));
  }
  const isArray = Array.isArray(value);
  if (!isArray && !isPlainObject(value)) {
    const kind = typeof value === "number" ? String(value) : kindOf(value);
    throw invalidIdentity(`an identity is plain JSON, but "${name}" holds ${kind}`);
  }

  checkDepth(depth);
  let text = "";
  for (const [key, item] of isArray ? value.entries() : Object.entries(value)) {
    const label = typeof key === "string" ? `${JSON.stringify(key)}:` : "";
    text += `,${label}${stringify(item, depth + 1, typeof key === "string" ? key : name)}`;
    checkLength(text.length, MAX_TYPED_LENGTH);
  }
  return isArray ? `[${text.slice(1)}]` : `{${text.slice(1)}}`;
}

export function identityFrom(canonical: string): Identity {
  const identity = {
    ...(JSON.parse(canonical, (_, value: unknown) => Object.freeze(value)) as Identity),
  };
  if (!Object.hasOwn(identity, "generation"))
    Object.defineProperty(identity, "generation", { value: identity.$generation ?? 0 });
  return Object.freeze(identity);
}

/** Adds the attributes that have a value. It is an error if the identity already has a different value. */
export function withAttributes(
  canonical: string,
  attributes: Record<string, string | number | undefined>,
): string {
  const identity: Record<string, JsonValue> = { ...identityFrom(canonical) };
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    if ((identity[name] ??= value) !== value) {
      const [has, wanted] = [JSON.stringify(identity[name]), JSON.stringify(value)];
      throw invalidIdentity(`the identity has "${name}":${has}, so it cannot also have ${wanted}`);
    }
  }
  return canonicalize(JSON.stringify(identity));
}
