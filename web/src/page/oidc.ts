// The authorization code flow with PKCE, in a window of its own, so that the page keeps its files.

import * as oauth from "oauth4webapi";

import { problem } from "../problem.js";
import type { Login } from "../worker/site.js";
import { engine } from "./engine.js";

export interface Attempt {
  popup: Window;
  /** Makes the provider ask for a login even if the user has a session. */
  forceLogin: boolean;
  signal: AbortSignal;
  onAnswer: () => void;
}

export async function logIn(
  login: Login,
  { popup, forceLogin, signal, onAnswer }: Attempt,
): Promise<{ idToken: string; accessToken: string }> {
  const [issuer, client] = [new URL(login.issuer), { client_id: login.client_id }];
  // The key server admits plain HTTP only on loopback.
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  const options = { signal, [oauth.allowInsecureRequests]: issuer.protocol === "http:" };
  const discovery = await oauth.discoveryRequest(issuer, options);
  const provider = await oauth.processDiscoveryResponse(issuer, discovery);

  const [state, nonce] = [oauth.generateRandomState(), await engine.loginNonce()];
  const verifier = oauth.generateRandomCodeVerifier();
  const redirect = new URL("login.html", location.href).href;
  const request = {
    ...client,
    response_type: "code",
    // A code in the fragment appears in no server's log.
    ...(provider.response_modes_supported?.includes("fragment") && { response_mode: "fragment" }),
    ...(forceLogin && { prompt: "login" }),
    redirect_uri: redirect,
    scope: login.scopes.join(" "),
    state,
    nonce,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
  };
  const url = new URL(provider.authorization_endpoint ?? "about:blank");
  if (!["https:", issuer.protocol].includes(url.protocol)) {
    throw problem("login-failed");
  }
  for (const [name, value] of Object.entries(request)) url.searchParams.set(name, value);
  popup.location.replace(url);

  const answer = oauth.validateAuthResponse(
    provider,
    client,
    await answerWith(state, signal).finally(onAnswer),
    state,
  );
  const secret = login.public_client_secret;
  const authentication = secret ? oauth.ClientSecretPost(secret) : oauth.None();
  const response = await oauth.authorizationCodeGrantRequest(
    ...([provider, client, authentication, answer, redirect, verifier, options] as const),
  );
  const tokens = await oauth.processAuthorizationCodeResponse(provider, client, response, {
    expectedNonce: nonce,
  });
  return { idToken: tokens.id_token ?? "", accessToken: tokens.access_token };
}

function answerWith(state: string, signal: AbortSignal): Promise<URLSearchParams> {
  const channel = new BroadcastChannel("login");
  return new Promise<URLSearchParams>((resolve, reject) => {
    signal.addEventListener("abort", () => {
      reject(signal.reason as Error);
    });
    channel.onmessage = ({ data }) => {
      const answer = new URLSearchParams(String(data));
      if (answer.get("state") !== state) return;
      // This tells the window to close.
      channel.postMessage(null);
      resolve(answer);
    };
  }).finally(() => {
    channel.close();
  });
}
