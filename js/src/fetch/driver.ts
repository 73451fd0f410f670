// Does the HTTP, the waiting and the storing for the client in the module, which makes every decision. The other
// side is crates/wasm/src/client/driver.rs.

import { bytesOf, isBytes, wrongType } from "../arguments.js";
import { BynameError, type ErrorCode } from "../error.js";
import * as operations from "../generated/operations/main.js";
import { unixNow } from "../identity/time.js";
import { onAbort } from "../stream/abort.js";
import type { Handle } from "../wasm/handle.js";

export type OnServerError = (server: string, error: BynameError) => void;

/** What one fetch needs of its caller. */
interface Host {
  /** Only the methods that this fetch uses. */
  storage?: Partial<
    Record<"load" | "save" | "loadOrSave", (name: string, bytes: Uint8Array) => unknown>
  > & { keep?: (name: string, until: Date) => unknown };
  onServerError?: OnServerError;
  onWarning?: (warning: BynameError) => void;
  signal: AbortSignal | undefined;
}

export function warn({ message }: BynameError): void {
  console.warn(`byname: ${message}`);
}

/**
 * Gives the results. An abort fails each task at once, and the client ends by itself.
 * So it still combines the parts that it has, which may have cost invitations.
 */
export async function drive(
  handle: Handle<"Fetch">,
  { storage = {}, onServerError, onWarning, signal }: Host,
): Promise<Uint8Array[]> {
  const controller = new AbortController();
  const stopListening = onAbort(signal, () => {
    controller.abort();
  });
  const running = new Map<number, Promise<operations.Outcome>>();
  try {
    for (let outcome: operations.Outcome | undefined; ; running.delete(outcome.number)) {
      const progress = handle.call(operations.resumeFetch, { now: unixNow(), outcome });
      if (progress.error) signal?.throwIfAborted();
      const causes = progress.failedServers.map((it) => report(it, onServerError));
      for (const warning of progress.warnings) onWarning?.(errorOf(warning));
      if (progress.results) return progress.results;
      if (progress.error) throw errorOf(progress.error, causes);

      for (const task of progress.tasks)
        running.set(task.number, perform(task, storage, controller.signal));
      outcome = await Promise.race(running.values());
    }
  } finally {
    stopListening();
    controller.abort();
  }
}

function errorOf({ code, message }: operations.Problem, causes: Error[] = []): BynameError {
  const options = causes.length > 0 ? { cause: new AggregateError(causes) } : undefined;
  return new BynameError(code as ErrorCode, message, options);
}

/** A fault in the caller's function must not lose the key. */
function report(problem: operations.Problem, onServerError?: OnServerError): BynameError {
  const error = errorOf(problem);
  try {
    onServerError?.(problem.server, error);
  } catch (fault) {
    console.warn("byname: onServerError failed", fault);
  }
  return error;
}

async function perform(
  task: operations.Task,
  storage: NonNullable<Host["storage"]>,
  signal: AbortSignal,
): Promise<operations.Outcome> {
  const empty = {
    number: task.number,
    lost: undefined,
    status: 0,
    retryAfter: undefined,
    body: [],
  };
  if (task.storage) return { ...empty, ...(await callStorage(storage, task.storage)) };
  try {
    if (task.url !== undefined) return { ...empty, ...(await exchange(task.url, task, signal)) };
    await new Promise<void>((resume) => {
      const timer = setTimeout(resume, task.pauseMilliseconds);
      onAbort(signal, () => {
        clearTimeout(timer);
        resume();
      });
    });
    return empty;
  } catch (error) {
    const hint = "document" in globalThis ? "; is this page among the allowed_origins?" : "";
    return { ...empty, lost: String((error as Error | undefined)?.cause ?? error) + hint };
  }
}

/** The client can go on without saving. Any other failure of the storage is the caller's. */
async function callStorage(
  storage: NonNullable<Host["storage"]>,
  { method, name, bytes, until }: operations.StorageCall,
): Promise<Partial<operations.Outcome>> {
  if (method === "save" || method === "keep") {
    try {
      if (method === "save") await storage.save?.(name, bytes);
      else await storage.keep?.(name, new Date(1000 * until));
      return {};
    } catch (error) {
      return { lost: String(error) };
    }
  }
  const saved = await storage[method as "load" | "loadOrSave"]?.(name, bytes);
  if (method === "load" && (saved === undefined || saved === null)) return {};
  const result = `the result of storage.${method}`;
  if (!isBytes(saved) || typeof saved === "string") throw wrongType(result, "a Uint8Array", saved);
  return { body: [bytesOf(saved, result).slice()] };
}

async function exchange(
  url: string,
  { json, maxReplyLength }: operations.Task,
  signal: AbortSignal,
): Promise<Pick<operations.Outcome, "status" | "retryAfter" | "body">> {
  const headers = { "content-type": "application/json" };
  const response = await fetch(url, {
    ...(json && { method: "POST", headers, body: json }),
    // A redirect could take the credential anywhere.
    redirect: "manual",
    referrerPolicy: "no-referrer",
    signal,
  });
  const [reader, body] = [response.body?.getReader(), [] as Uint8Array<ArrayBuffer>[]];
  for (let length = 0, piece; length <= maxReplyLength; length += piece.length) {
    if (!(piece = (await reader?.read())?.value)) break;
    body.push(piece);
  }
  const retryAfter = response.headers.get("retry-after") ?? undefined;
  return { status: response.status, retryAfter, body };
}
