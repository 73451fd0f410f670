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

export interface Site {
  current: PublicParams;
  /** With those that it has replaced. */
  all: PublicParams[];
  /** The key server, if there is one. */
  server: string | undefined;
  /** A split authority has no status. */
  isSplit: boolean;
  logins: Login[];
  hasMail: boolean;
}

export interface SiteDescription {
  fingerprint: string;
  scheme: string;
  hasServer: boolean;
  logins: Login[];
  hasMail: boolean;
}

interface ServerDescription {
  authorities: { public_file: string; share?: number }[];
  app_logins: Login[];
  mail: boolean;
}

export const BASE = new URL(".", location.href);
let loading: Promise<Site> | undefined;

export function site(): Promise<Site> {
  return (loading ??= load());
}

export async function describe(): Promise<SiteDescription> {
  const { current, server, logins, hasMail } = await site();
  const { fingerprint, encryption } = current;
  return { fingerprint, scheme: encryption, hasServer: server !== undefined, logins, hasMail };
}

/** One of the site's authorities, following its status. A page stays open for long, so ask for each use. */
export async function withStatus(params: PublicParams): Promise<PublicParams> {
  const { server, isSplit } = await site();
  if (isSplit) return params;
  if (server) return fetchStatus(params, { server });
  const file = await get("authority.status");
  // Some hosts answer every path with a page.
  const isThere = file.ok && !file.headers.get("content-type")?.startsWith("text/html");
  return fetchStatus(isThere ? await params.withStatus(await file.arrayBuffer()) : params);
}

/** A host that is failing must not look as if it lacked the file. */
async function get(path: string): Promise<Response> {
  const response = await fetch(new URL(path, BASE), { cache: "no-cache" });
  if (response.status === 429 || response.status >= 500) throw problem("unavailable");
  return response;
}

async function load(): Promise<Site> {
  const response = await get(".well-known/byname");
  // Some hosts answer every path with a page.
  const reply: unknown = await response.json().catch(() => ({}));
  const {
    authorities = [],
    app_logins: logins = [],
    mail = false,
  } = reply as Partial<ServerDescription>;
  const all = await Promise.all(authorities.map((it) => PublicParams.parse(it.public_file)));
  const isSplit = authorities.some(({ share }) => share !== undefined);
  if (all[0]) return { current: all[0], all, server: BASE.href, isSplit, logins, hasMail: mail };

  const file = await get("authority.pub");
  if (!file.ok) throw problem("no-authority", `authority.pub: status ${String(file.status)}`);
  const current = await PublicParams.parse(await file.arrayBuffer());
  return { current, all: [current], server: undefined, isSplit, logins: [], hasMail: false };
}
