import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { Authority, BynameError } from "byname";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const BUILD = process.env.BYNAME_BUILD ?? join(ROOT, "target/debug");

const SCRATCH = mkdtempSync(join(tmpdir(), "byname-test-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));
// fetchKey and the server keep state there.
process.env.XDG_STATE_HOME = join(SCRATCH, "state");
process.env.XDG_CONFIG_HOME = join(SCRATCH, "config");

export const utf8 = (text) => new TextEncoder().encode(text);
export const textOf = (bytes) => Buffer.from(bytes).toString();
export const readAll = async (stream) => new Uint8Array(await new Response(stream).arrayBuffer());

/** A folder that goes when the tests of this file end, and the command line running in it. */
export function workspace() {
  const folder = mkdtempSync(join(SCRATCH, "workspace-"));
  const options = { cwd: folder, stdio: "pipe", maxBuffer: 2 ** 28 };
  return {
    folder,
    read: (name) => readFileSync(join(folder, name)),
    write: (name, contents) => writeFileSync(join(folder, name), contents),
    run: (program, ...args) => execFileSync(program, args, options),
    byname: (...args) => execFileSync(join(BUILD, "byname"), args, options),
  };
}

export async function kim(options) {
  const authority = await Authority.generate(options);
  const key = await authority.extract("kim@example.org");
  return { authority, params: authority.publicParams, key };
}

/** For `assert.throws` and `assert.rejects`. */
export function failure(code, pattern = /./) {
  return (error) => {
    assert.ok(error instanceof BynameError, error);
    assert.equal(error.code, code, error.message);
    assert.match(error.message, pattern);
    return true;
  };
}

export function seededBytes(seed, outputLength) {
  return new Uint8Array(createHash("shake128", { outputLength }).update(String(seed)).digest());
}

/** Choices that are the same in every run. */
export function seeded(seed) {
  let [block, words] = [0, []];
  const below = (limit) => {
    if (words.length === 0) words = [...new Uint32Array(seededBytes([seed, block++], 4096).buffer)];
    return words.pop() % limit;
  };
  return {
    below,
    pick: (choices) => choices[below(choices.length)],
    some: (most, make) => Array.from({ length: below(most + 1) }, make),
  };
}

/** Collects each instance of a module that is made from now on. */
export function watchInstances() {
  const instances = [];
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct(original, args) {
      const instance = { exports: { ...new original(...args).exports } };
      instances.push(instance.exports);
      return instance;
    },
  });
  return instances;
}
