// Strict JSON (RFC 8259). `JSON.parse` would hide repeated names and the digits of numbers.

import { BynameError } from "../error.js";
import { LONE_SURROGATE } from "../text.js";

export type Json =
  | { kind: "string"; value: string }
  | { kind: "literal"; text: string }
  | { kind: "array"; items: Json[] }
  | { kind: "object"; members: Member[] };

export type Member = [name: string, value: Json];

/** The identity itself is the first level. */
const MAX_DEPTH = 8;

const SPACE = /[ \t\n\r]*/y;
const STRING = /"(?:[^"\\]|\\.)*"/sy;
const LITERAL = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

export function checkDepth(depth: number): void {
  if (depth >= MAX_DEPTH)
    throw new BynameError("too-large", "the identity is nested more than 8 levels deep");
}

export function checkSurrogates(text: string): string {
  if (!LONE_SURROGATE.test(text)) return text;
  throw new BynameError("invalid-identity", "the identity has a lone surrogate");
}

/** The members of the object that `text` begins with and holds. */
export function parseObject(text: string): Member[] {
  const scanner = new Scanner(text);
  const members = scanner.members(0);
  if (!scanner.isAtEnd) throw syntax("more text follows the closing brace");
  return members;
}

function syntax(cause: string): BynameError {
  const form = '{"id":"kim@example.org"}';
  const message = `the identity is not valid JSON: ${cause}. Write it as ${form}`;
  return new BynameError("invalid-identity", message);
}

class Scanner {
  readonly #text: string;
  #offset = 0;

  constructor(text: string) {
    this.#text = text;
  }

  get isAtEnd(): boolean {
    return this.#peek() === undefined;
  }

  members(depth: number): Member[] {
    return this.#list(depth, "}", () => {
      const name = this.#string();
      if (!this.#eat(":")) throw syntax("a colon is missing");
      return [name, this.#value(depth + 1)];
    });
  }

  #value(depth: number): Json {
    switch (this.#peek()) {
      case "{":
        return { kind: "object", members: this.members(depth) };
      case "[":
        return { kind: "array", items: this.#list(depth, "]", () => this.#value(depth + 1)) };
      case '"':
        return { kind: "string", value: this.#string() };
      default: {
        const text = this.#match(LITERAL);
        if (text === undefined) throw syntax("a value is missing, or lacks its double quotes");
        return { kind: "literal", text };
      }
    }
  }

  /** Starts at an opening bracket. */
  #list<T>(depth: number, close: string, item: () => T): T[] {
    checkDepth(depth);
    this.#offset++;
    const items: T[] = [];
    if (this.#eat(close)) return items;
    do items.push(item());
    while (this.#eat(","));
    if (!this.#eat(close)) throw syntax("a comma or a closing bracket is missing");
    return items;
  }

  #string(): string {
    if (this.#peek() !== '"') throw syntax("a name is missing, or lacks its double quotes");
    const quoted = this.#match(STRING);
    if (quoted === undefined) throw syntax("a string has no closing quote");
    let value: string;
    try {
      value = JSON.parse(quoted) as string;
    } catch {
      throw syntax("a string has a control character, or a backslash that begins no escape");
    }
    return checkSurrogates(value);
  }

  #eat(mark: string): boolean {
    if (this.#peek() !== mark) return false;
    this.#offset++;
    return true;
  }

  #peek(): string | undefined {
    this.#match(SPACE);
    return this.#text[this.#offset];
  }

  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#offset;
    const match = pattern.exec(this.#text)?.[0];
    this.#offset += match?.length ?? 0;
    return match;
  }
}
