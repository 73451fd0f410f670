// A service worker that keeps one whole copy of the app, for when the network is down. Online, the server's
// files always win, so nobody goes on running an old version.

declare const self: ServiceWorkerGlobalScope;
/** The build sets these. */
declare const FILES: string[];
declare const VERSION: string;

const PATIENCE_MILLISECONDS = 5000;

const { scope } = self.registration;
const [family, urls] = [`byname-app ${scope} `, FILES.map((name) => new URL(name, scope).href)];
const cacheName = family + VERSION;

async function install(): Promise<void> {
  await (await caches.open(cacheName)).addAll(urls);
  await self.skipWaiting();
}

async function activate(): Promise<void> {
  for (const name of await caches.keys())
    if (name.startsWith(family) && name !== cacheName) await caches.delete(name);
  await self.clients.claim();
}

async function respond(request: Request, url: string): Promise<Response> {
  const copy = await caches.match(url, { cacheName, ignoreVary: true });
  // A chunk's name has its hash.
  if (copy && url.includes("/chunks/")) return copy;
  const fetching = fetch(request);
  if (!copy) return fetching;
  const late = new Promise<Response>((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS, copy));
  const response = await Promise.race([fetching.catch(() => copy), late]);
  return response.status >= 500 ? copy : response;
}

self.addEventListener("install", (event) => {
  event.waitUntil(install());
});
self.addEventListener("activate", (event) => {
  event.waitUntil(activate());
});
self.addEventListener("fetch", (event) => {
  const url = event.request.url.replace(/(index\.html)?([?#].*)?$/, "");
  if (event.request.method === "GET" && urls.includes(url))
    event.respondWith(respond(event.request, url));
});

export {};
