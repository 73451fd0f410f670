// The three modules behind the main entry point, and which of them a call needs.

import * as operations from "./generated/operations/main.js";
import { SCHEMES } from "./generated/schemes.js";
import type { SchemeInfo } from "./schemes.js";
import { Module } from "./wasm/module.js";

export const MAIN = new Module(() => import("./generated/main.js"));
/** This is also the smallest module that has channels, packets and signed files, and signs statuses. */
export const POST_QUANTUM = new Module(() => import("./generated/post-quantum.js"));
export const EVERYTHING = new Module(() => import("./generated/everything.js"));

/** Each has all that the ones before it have. The order is that of scripts/build.js. */
export const MODULES = [MAIN, POST_QUANTUM, EVERYTHING];

export type SchemeKind = "encryption" | "signature";

/** A scheme, as the build lists it. */
export interface Scheme {
  code: number;
  /** The index in {@link MODULES} of the smallest module that has the scheme. */
  module: number;
  info: SchemeInfo;
}

export function schemeWithCode(kind: SchemeKind, code: number | undefined): Scheme | undefined {
  return SCHEMES[kind].find((scheme) => scheme.code === code);
}

/** The one module that can do the work of all these. */
export function largestOf(modules: readonly (Module | undefined)[]): Module {
  return MODULES.reduce((largest, module) => (modules.includes(module) ? module : largest));
}

/** An unknown name goes to the module whose error can list every scheme. */
export function moduleForName(kind: SchemeKind, name: string | undefined): Module {
  if (name === undefined) return MAIN;
  const scheme = SCHEMES[kind].find(({ info }) => info.name === name);
  return MODULES[scheme?.module ?? -1] ?? EVERYTHING;
}

/** The known schemes that a file names. The main module can tell them without having them. */
export async function schemesIn(file: Uint8Array): Promise<Scheme[]> {
  const codes = await MAIN.call(operations.schemeCodes, { file });
  const known = (kind: SchemeKind) => codes[kind].flatMap((it) => schemeWithCode(kind, it) ?? []);
  return [...known("encryption"), ...known("signature")];
}

export function moduleForSchemes(schemes: readonly Scheme[]): Module {
  return largestOf(schemes.map(({ module }) => MODULES[module]));
}

/** The smallest module that can read an authority's file, a key file or a recipient string. */
export async function moduleForFile(file: Uint8Array): Promise<Module> {
  return moduleForSchemes(await schemesIn(file));
}
