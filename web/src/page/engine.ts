// The worker, and the only scripts that this page may start.

import { wrap } from "comlink";

import { problem } from "../problem.js";
import type { Engine } from "../worker/main.js";

type Script = "worker.js" | "download.js" | "offline.js";

const policy = window.trustedTypes?.createPolicy("scripts", { createScriptURL: (url) => url });

export function scriptUrl(script: Script): string {
  return (policy?.createScriptURL(script) ?? script) as string;
}

const worker = new Worker(scriptUrl("worker.js"), { type: "module" });

export const engine = wrap<Engine>(worker);

/** Rejects if the worker fails to start. Calls to the worker would otherwise wait forever. */
export const failedToStart = new Promise<never>((_, reject) => {
  worker.onerror = () => {
    reject(problem("load-failed"));
  };
});
