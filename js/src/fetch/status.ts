import { flagOf, functionOf, optionsOf } from "../arguments.js";
import { BynameError } from "../error.js";
import * as operations from "../generated/operations/main.js";
import { PARAMS, type PublicParams } from "../params.js";
import { Status, STATUSES } from "../status.js";
import { STREAM_OPTIONS } from "../stream/input.js";
import { drive, warn } from "./driver.js";
import { clientFor, noServer, urlOf } from "./server.js";
import { NEWEST_STATUSES, type StatusStorage, storageWith } from "./storage.js";

export interface FetchStatusOptions {
  /** The key server. The default is `params.server`. Never take it from a file, a signature or a peer. */
  server?: string | URL | undefined;
  /** Use no network, and go on with the newest status at hand, even if it has expired or there is none. */
  offline?: boolean | undefined;
  /** Ask the server whatever is saved, and fail if it does not answer. */
  refresh?: boolean | undefined;
  /** Called when an old status is used, or none, or one cannot be saved. The default is `console.warn`. */
  onWarning?: ((warning: BynameError) => void) | undefined;
  /** Where the newest status is kept. The default is IndexedDB, or files in Node. */
  storage?: StatusStorage | undefined;
  signal?: AbortSignal | undefined;
}

/** By fingerprint. While a status does not change, the modules need only one copy of it. */
const lastFetched = new Map<string, WeakRef<Status>>();

/**
 * Gives `params` with the authority's current status. The server is asked when the saved status is five
 * minutes old. If it does not answer, a status that has not expired serves. An older status than the
 * saved one is refused.
 *
 * If no server is known and no status was ever seen, the result has no `status`.
 *
 * @example
 * const current = await fetchStatus(params, { server: "https://keys.example.org" });
 * current.status.entryCount; // => 0
 */
export async function fetchStatus(
  params: PublicParams,
  options?: FetchStatusOptions,
): Promise<PublicParams> {
  const { binary, module, followed } = PARAMS.of(params, "params");
  const {
    server = params.server && urlOf(params.server),
    offline = false,
    refresh = false,
    onWarning = warn,
    storage = NEWEST_STATUSES,
    signal,
  } = optionsOf(options, {
    server: urlOf,
    offline: flagOf,
    refresh: flagOf,
    onWarning: functionOf,
    storage: storageWith<StatusStorage>("load", "save"),
    signal: STREAM_OPTIONS.signal,
  });
  if (refresh && offline)
    throw new BynameError("invalid-argument", "refresh and offline cannot be combined");
  if (refresh && server === undefined) throw noServer();

  const attached = followed && STATUSES.of(followed.status).bytes;
  const [bytes] = await clientFor(module).withOwnInstance((instance) => {
    const request = { params: binary, attached, server, offline, refresh };
    return drive(instance.call(operations.startFetchingStatus, request), {
      storage: {
        load: (name) => storage.load(name),
        save: (name, status) => storage.save(name, status),
      },
      // The client takes an abort for a server that is down, and would warn of that.
      onWarning: (warning) => {
        if (!signal?.aborted) onWarning(warning);
      },
      signal,
    });
  });
  signal?.throwIfAborted();
  if (!bytes) return params;

  const last = lastFetched.get(params.fingerprint)?.deref();
  const status =
    last && areEqual(STATUSES.of(last).bytes, bytes) ? last : await Status.parse(bytes);
  lastFetched.set(params.fingerprint, new WeakRef(status));
  return params.withStatus(status, { ignoreExpiry: offline });
}

function areEqual(left: Uint8Array, right: Uint8Array): boolean {
  if (left.length !== right.length) return false;
  for (let at = 0; at < left.length; at++) if (left[at] !== right[at]) return false;
  return true;
}
