// The authorities of this page: a key server's, or the one in authority.pub beside it.

import { fetchStatus, PublicParams } from "byname";

import { problem } from "../problem.js";

export interface Login {
  name: string;
  issuer: string;
  client_id: string;
  public_client_secret?: string;
  scopes: string[];
}

interface Site {
  current: PublicParams;
  /** With those that it has replaced. */
  all: PublicParams[];
  /** The key server, if there is one. */
  server: string | undefined;
  logins: Login[];
  hasMail: boolean;
}

export interface SiteDescription extends Pick<Site, "logins" | "hasMail"> {
  fingerprint: string;
  scheme: string;
  hasServer: boolean;
}

interface ServerDescription {
  authorities: { public_file: string }[];
  app_logins: Login[];
  mail: boolean;
}

export const BASE = new URL(".", location.href);

const STATUS_MILLISECONDS = 5 * 60_000;
/** How long to wait for a file of which there is a copy. */
const PATIENCE_MILLISECONDS = 5000;

let loading: Promise<Site> | undefined;
const followed = new Map<PublicParams, { params: PublicParams; fetchedAt: number }>();

export function site(): Promise<Site> {
  return (loading ??= load());
}

export async function describe(): Promise<SiteDescription> {
  const { current, server, logins, hasMail } = await site();
  const { fingerprint, encryption } = current;
  return { fingerprint, scheme: encryption, hasServer: server !== undefined, logins, hasMail };
}

/** The site's own copy of an authority, if it has that one. */
export async function ownAuthority(fingerprint: string): Promise<PublicParams | undefined> {
  return (await site()).all.find((it) => it.fingerprint === fingerprint);
}

/** One of the site's authorities, following its status. A page stays open for long, so ask for each use. */
export async function withStatus(params: PublicParams): Promise<PublicParams> {
  if (!(await site()).server) {
    const file = await get("authority.status").catch(() => undefined);
    return fetchStatus(file ? await params.withStatus(file) : params);
  }
  // `fetchStatus` would double the first page, to guard against a server that could as well change this code.
  const last = followed.get(params);
  if (last && Date.now() - last.fetchedAt < STATUS_MILLISECONDS) return last.params;
  const file = await get(`v1/status?fingerprint=${params.fingerprint}`).catch(() => undefined);
  if (!file) throw problem("no-status");
  const next = await params.withStatus(file);
  if (!(await outdatedStatusTime(next)))
    followed.set(params, { params: next, fetchedAt: Date.now() });
  return next;
}

/** When the status was signed, if a newer one was due but could not be had. */
export async function outdatedStatusTime({ status }: PublicParams): Promise<string | undefined> {
  const isOld = status && Date.now() - Date.parse(status.issuedAt) > 2 * STATUS_MILLISECONDS;
  return isOld && (await site()).server ? status.issuedAt : undefined;
}

export async function fetchStatuses(): Promise<void> {
  await Promise.allSettled((await site()).all.map(withStatus));
}

/** A public file, or its last copy while the host is failing. Gives nothing if the host lacks the file. */
async function get(path: string): Promise<ArrayBuffer | undefined> {
  const url = new URL(path, BASE);
  // There is no cache without HTTPS, or in some private windows.
  const cache = await Promise.resolve()
    .then(() => caches.open("byname-public-files"))
    .catch(() => undefined);
  const copy = await cache?.match(url);
  try {
    const signal = copy ? AbortSignal.timeout(PATIENCE_MILLISECONDS) : null;
    const response = await fetch(url, { cache: "no-cache", signal });
    if (response.status === 429 || response.status >= 500) throw problem("unavailable");
    // Some hosts answer every path with a page.
    const isThere = response.ok && !response.headers.get("content-type")?.startsWith("text/html");
    const bytes = isThere ? await response.arrayBuffer() : new ArrayBuffer(0);
    await cache?.put(url, new Response(bytes)).catch(() => undefined);
    return isThere ? bytes : undefined;
  } catch {
    if (!copy) throw problem("unavailable");
    const bytes = await copy.arrayBuffer();
    return bytes.byteLength > 0 ? bytes : undefined;
  }
}

async function load(): Promise<Site> {
  const description = new Response(await get(".well-known/byname"));
  const reply = (await description.json().catch(() => ({}))) as Partial<ServerDescription>;
  const { authorities = [], app_logins: logins = [], mail: hasMail = false } = reply;
  const all = await Promise.all(authorities.map((it) => PublicParams.parse(it.public_file)));
  if (all[0]) return { current: all[0], all, server: BASE.href, logins, hasMail };

  const file = await get("authority.pub");
  if (!file) throw problem("no-authority");
  const current = await PublicParams.parse(file);
  return { current, all: [current], server: undefined, logins, hasMail };
}
