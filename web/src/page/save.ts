// Getting a result out of the page, as a download.

import { proxy, transfer } from "comlink";

import type { Offer } from "../handover.js";
import { problem } from "../problem.js";
import type { Job } from "../worker/files.js";
import type { OnProgress } from "../worker/watch.js";
import { make, withoutInvisible } from "./dom.js";
import { engine, scriptUrl } from "./engine.js";

/** Longer files are streamed. */
export const MAX_IN_MEMORY = 32 * 2 ** 20;
/** Browsers stop a service worker that gets no message for 30 seconds. */
const HEARTBEAT_MILLISECONDS = 5000;

export function saveBlob(blob: Blob, name: string): void {
  // With any other type, the browser could be made to show it as a page of this origin.
  const href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
  make("a", { href, download: withoutInvisible(name) }).click();
  setTimeout(() => {
    URL.revokeObjectURL(href);
  }, 60_000);
}

/** If the job fails or is cancelled, so does its download. */
export async function saveJob(
  job: Job,
  name: string,
  report: OnProgress,
  length?: number,
): Promise<void> {
  const service = await startService().catch(() => undefined);
  if (!service) {
    saveBlob(await engine.collect(job, report), name);
    return;
  }
  const [data, answer] = [new MessageChannel(), new MessageChannel()];
  const { pathname: path } = new URL(`download/${crypto.randomUUID()}`, location.href);
  const [tap, accepted] = [data.port2, answer.port2];
  const offer: Offer = { path, name: withoutInvisible(name), length, tap, accepted };
  const frame = make("iframe", { hidden: true, src: path });
  answer.port1.onmessage = () => {
    document.body.append(frame);
  };
  const isLost = new Promise<never>((_, reject) => {
    navigator.serviceWorker.onmessage = ({ data }) => {
      if (data !== path) return;
      reject(problem("download-stopped"));
      void engine.cancel();
    };
  });

  // The download begins only once the job has, so that an early error starts no download.
  let heartbeat: number | undefined;
  const begin = () => {
    service.postMessage(offer, [tap, accepted]);
    heartbeat = setInterval(() => {
      service.postMessage(path);
    }, HEARTBEAT_MILLISECONDS);
  };
  try {
    const port = transfer(data.port1, [data.port1]);
    await Promise.race([engine.pour(job, port, report, proxy(begin)), isLost]);
  } finally {
    clearInterval(heartbeat);
  }
}

/** Fails where service workers are switched off, as in some private windows. */
export async function startService(): Promise<ServiceWorker | undefined> {
  const { active, waiting, installing } = await navigator.serviceWorker.register(
    scriptUrl("download.js"),
    { scope: "download/" },
  );
  const service = active ?? waiting ?? installing;
  while (service && !["activated", "redundant"].includes(service.state)) {
    await new Promise((resolve) => (service.onstatechange = resolve));
  }
  return service?.state === "activated" ? service : undefined;
}
