import { listOf, oneOf, optionsOf, wrongType } from "../arguments.js";
import { BynameError } from "../error.js";
import * as operations from "../generated/operations/main.js";
import { canonicalIdentity, type IdentityInput } from "../identity/index.js";
import { type IdentityKey, keyFrom, keyRecord, type KeyUse } from "../key.js";
import { PARAMS, type PublicParams } from "../params.js";
import { STREAM_OPTIONS } from "../stream/input.js";
import { checkEachIsForOneServer, type Credential, credentialOf } from "./credential.js";
import { gather, type OnServerError } from "./parts.js";
import { checkAnswer, orWrongAnswer, request, type Wish } from "./request.js";
import { naming, serverOf, wrongAnswer } from "./server.js";
import { Transport } from "./transport.js";

export interface FetchKeyOptions {
  /** The key server, or for a split authority one for each share. Never take it from a file's sender. */
  servers: string | URL | readonly (string | URL)[];
  /** The authority that you trust. The key is checked against it. */
  params: PublicParams;
  /** The default is that of the credential. */
  identity?: IdentityInput | undefined;
  /** The default is "decrypt" for a token, and otherwise all that the credential grants. */
  use?: KeyUse | undefined;
  /**
   * What to show a server. A function is called for each, in turn, before anything is sent. Each needs
   * a token with an audience of its own, which you must know and not learn from that server.
   */
  credential: Credential | ((server: string) => Credential | Promise<Credential>);
  /** Hears of each of several servers that fails or lies. The default is a warning on the console. */
  onServerError?: OnServerError | undefined;
  signal?: AbortSignal | undefined;
}

/**
 * Gets a key from a key server, or puts it together from those of a split authority.
 *
 * @example
 * const key = await fetchKey({ servers: "https://keys.example.org", params, credential: invitation });
 * key.identity; // => { id: "kim@example.org" }
 */
export async function fetchKey(options: FetchKeyOptions): Promise<IdentityKey> {
  const given = optionsOf(options, {
    servers: (value) => listOf(value).map(serverOf),
    params: (value) => value,
    identity: (value) => canonicalIdentity(value as IdentityInput),
    use: oneOf("decrypt", "sign", "both"),
    credential: (value) => value,
    onServerError: (value, name) => {
      if (typeof value !== "function") throw wrongType(name, "a function", value);
      return value as OnServerError;
    },
    signal: STREAM_OPTIONS.signal,
  });
  const { servers = [], identity, use, credential, onServerError = warn, signal } = given;
  const wish = { params: PARAMS.of(given.params, "params"), identity, use, signal };
  if (servers.length === 0 || new Set(servers).size < servers.length) {
    throw new BynameError("invalid-argument", "servers must name at least one, and none twice");
  }

  return Transport.during(wish.params, async (transport) => {
    const threshold = checkCount(servers.length, transport);
    const asked: [server: string, credential: Credential][] = [];
    for (const server of servers) {
      signal?.throwIfAborted();
      const get = credential as (server: string) => unknown;
      asked.push([
        server,
        credentialOf(typeof get === "function" ? await get(server) : credential),
      ]);
    }
    const [first] = asked;
    if (first && threshold === 0) {
      return naming(first[0], async () =>
        load(await request(...first, wish, transport), wish, first[1]),
      );
    }
    checkEachIsForOneServer(asked.map(([, credential]) => credential));
    const parts = await gather(asked, wish, transport, threshold, onServerError);
    return load(transport.combine(parts), wish);
  });
}

/** Gives how many parts a key takes, or 0 if it comes whole. */
function checkCount(servers: number, transport: Transport): number {
  const threshold = transport.threshold();
  if (threshold === 0 ? servers === 1 : servers >= threshold) return threshold;
  throw threshold === 0
    ? new BynameError("invalid-argument", "these params list no shares, so give one server")
    : new BynameError(
        "too-few-shares",
        `a key of this authority takes ${String(threshold)} servers`,
      );
}

async function load(bytes: Uint8Array, wish: Wish, credential?: Credential): Promise<IdentityKey> {
  const read = () => wish.params.module.call(operations.readKey, { binary: bytes });
  const key = keyRecord(await orWrongAnswer(read));
  try {
    if (key.params.fingerprint !== wish.params.fingerprint) {
      throw wrongAnswer("it sent a key of another authority");
    }
    checkAnswer(wish, credential, key);
    return keyFrom(key);
  } catch (error) {
    key.secret.dispose();
    throw error;
  }
}

function warn(_server: string, error: BynameError): void {
  console.warn(`byname: ${error.message}`);
}
