// A service worker that turns a stream into a download, so that no file has to fit in memory or to
// lie in the browser's storage. Its scope is download/, so it sees no other request.

import { wrap } from "comlink";

import type { Offer, Tap } from "../handover.js";

declare const self: ServiceWorkerGlobalScope;

const offers = new Map<string, Offer>();
const known = new Set<string>();

self.addEventListener("install", () => void self.skipWaiting());

// A path only keeps this running. It is sent back if this was stopped meanwhile, and so lost that download.
self.addEventListener("message", ({ data, source }) => {
  const offer = data as Offer | string;
  if (typeof offer === "string") {
    if (!known.has(offer)) source?.postMessage(offer);
    return;
  }
  known.add(offer.path);
  offers.set(offer.path, offer);
  offer.accepted.postMessage(undefined);
});

self.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  const offer = offers.get(pathname);
  offers.delete(pathname);
  event.respondWith(offer ? download(offer) : new Response(null, { status: 204 }));
});

function download({ name, length, tap: port }: Offer): Response {
  const tap = wrap<Tap>(port);
  const source: UnderlyingDefaultSource<Uint8Array> = {
    async pull(controller) {
      const pieces = await tap.read();
      for (const piece of pieces) controller.enqueue(piece);
      if (pieces.length === 0) controller.close();
    },
    cancel: () => tap.cancel(),
  };
  const escape = (byte: number): string => `%${byte.toString(16).padStart(2, "0")}`;
  const encodedName = Array.from(new TextEncoder().encode(name), escape).join("");
  // That is about 16 MiB, so that the worker need not wait for the disk.
  return new Response(new ReadableStream(source, { highWaterMark: 128 }), {
    headers: {
      "Content-Type": "application/octet-stream",
      "Content-Disposition": `attachment; filename*=UTF-8''${encodedName}`,
      "X-Content-Type-Options": "nosniff",
      ...(length !== undefined && { "Content-Length": String(length) }),
    },
  });
}
