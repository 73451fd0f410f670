// What a login needs before `fetchKey` can use it.

import { optionsOf, textOf } from "../arguments.js";
import * as operations from "../generated/operations/main.js";
import { canonicalIdentity } from "../identity/index.js";
import { STREAM_OPTIONS } from "../stream/input.js";
import { decodeText } from "../text.js";
import type { Handle } from "../wasm/handle.js";
import type { Instance } from "../wasm/instance.js";
import { drive } from "./driver.js";
import { type Credential, keyServer } from "./keys.js";
import { CLIENT, urlOf } from "./server.js";

export interface LoginOptions {
  signal?: AbortSignal | undefined;
}

/**
 * The OpenID `nonce` for a login whose ID token will go to `server`. Other key servers refuse that
 * token, so this server cannot use it to get the user's keys elsewhere.
 *
 * @example
 * const nonce = await loginNonce("https://keys.example.org");
 * nonce.startsWith("byname1."); // => true
 */
export async function loginNonce(server: string | URL): Promise<string> {
  return CLIENT.call(operations.makeLoginNonce, { server: urlOf(server) });
}

/**
 * Has the server mail a code to `address`. Gives a secret session, for `confirmMailCode`. The reply is
 * the same for an address that may not log in, but then no mail comes.
 *
 * @example
 * const session = await requestMailCode("https://keys.example.org", "kim@example.org");
 * (await readCodeFromMail()).length; // => 17
 */
export async function requestMailCode(
  server: string | URL,
  address: string,
  options?: LoginOptions,
): Promise<string> {
  const request = { server: urlOf(server), address: canonicalIdentity(textOf(address, "address")) };
  return post((instance) => instance.call(operations.startRequestingCode, request), options);
}

/**
 * Gives the server the code that the user has typed. The session is then a credential for `fetchKey`, for
 * half an hour. After a mistyped code, which fails as "unauthenticated", call this again.
 *
 * @example
 * const server = "https://keys.example.org";
 * const session = await requestMailCode(server, "kim@example.org");
 * await confirmMailCode(server, session, await readCodeFromMail());
 * const key = await fetchKey({ servers: server, params, credential: session });
 * key.identity; // => { id: "kim@example.org" }
 */
export async function confirmMailCode(
  server: string | URL,
  session: string,
  code: string,
  options?: LoginOptions,
): Promise<void> {
  const request = {
    server: urlOf(server),
    session: textOf(session, "session"),
    code: textOf(code, "code"),
  };
  await post((instance) => instance.call(operations.startConfirmingCode, request), options);
}

/**
 * The `id` of whoever a credential is for, to show who is logged in. This spends nothing.
 *
 * @example
 * await fetchHolder("https://keys.example.org", invitation); // => "kim@example.org"
 */
export async function fetchHolder(
  server: string | URL,
  credential: Credential,
  options?: LoginOptions,
): Promise<string> {
  const request = { server: keyServer(urlOf(server), credential) };
  return post((instance) => instance.call(operations.startFetchingHolder, request), options);
}

function post(start: (instance: Instance) => Handle<"Fetch">, options: unknown): Promise<string> {
  const { signal } = optionsOf(options, { signal: STREAM_OPTIONS.signal });
  return CLIENT.withOwnInstance(async (instance) =>
    (await drive(start(instance), { signal })).map(decodeText).join(""),
  );
}
