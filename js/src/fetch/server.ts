// The module that talks to a key server, and the server's URL.

import { textOf } from "../arguments.js";
import { BynameError } from "../error.js";
import * as operations from "../generated/operations/main.js";
import { EVERYTHING, MAIN } from "../modules.js";
import { Module } from "../wasm/module.js";

/** It has the schemes of the main module. */
export const CLIENT = new Module(() => import("../generated/client.js"));

/** The client that has the schemes of `module`. */
export function clientFor(module: Module): Module {
  return module === MAIN ? CLIENT : EVERYTHING;
}

/** No message shows the URL, since a wrong one may hold a secret. */
export function urlOf(value: unknown): string {
  const text = value instanceof URL ? value.href : textOf(value, "a server");
  try {
    return new URL(text).href;
  } catch {
    throw new BynameError(
      "invalid-argument",
      "a server's URL must start with https://, or http:// on loopback",
    );
  }
}

/** Refuses a URL that no client would use. */
export function checkedUrl(url: string): Promise<string> {
  return CLIENT.call(operations.checkServerUrl, { url });
}

export function noServer(): BynameError {
  return new BynameError("invalid-argument", "the authority names no server; pass { server }");
}
