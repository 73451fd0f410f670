// oidc-provider on loopback, and a person who logs in there.

import { once } from "node:events";
import { createServer } from "node:http";

import { exportJWK, generateKeyPair, SignJWT } from "jose";
import Provider from "oidc-provider";

const AUDIENCES = ["keys", "share-1", "share-2", "share-3"];

// It warns at length that its settings are only for development.
for (const level of ["info", "warn"]) {
  const print = console[level];
  console[level] = (...args) => /oidc-provider/.test(args[0]) || print(...args);
}

export async function signingKey(alg, kid) {
  const { privateKey, publicKey } = await generateKeyPair(alg, { extractable: true });
  return { alg, kid, privateKey, publicKey, jwk: { ...(await exportJWK(privateKey)), alg, kid } };
}

function application(issuer, keys) {
  const client = (client_id) => ({
    client_id,
    application_type: "native",
    token_endpoint_auth_method: "none",
    redirect_uris: ["http://127.0.0.1/callback", "http://127.0.0.1/login.html"],
    grant_types: ["authorization_code", "urn:ietf:params:oauth:grant-type:device_code"],
  });
  const lasting = ["AccessToken", "DeviceCode", "Grant", "IdToken", "Interaction", "Session"];
  return new Provider(issuer, {
    clients: AUDIENCES.map(client),
    jwks: { keys: keys.map(({ jwk }) => jwk) },
    cookies: { keys: ["for tests"] },
    ttl: Object.fromEntries(lasting.map((name) => [name, 600])),
    claims: { email: ["email", "email_verified"] },
    clientBasedCORS: () => true,
    features: { deviceFlow: { enabled: true } },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: sub, email_verified: !sub.startsWith("unverified") }),
    }),
  }).callback();
}

export async function startProvider(t) {
  const keys = [await signingKey("RS256", "first"), await signingKey("ES256", "elliptic")];
  const requested = [];
  const server = createServer((request, response) => {
    requested.push(request.url.split("?")[0]);
    handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const handle = application(issuer, keys);
  const stop = () => (server.close(), server.closeAllConnections());
  t.after(stop);

  return {
    ...{ issuer, keys, stop },
    count: (path) => requested.filter((other) => other === path).length,

    /** Signed with the provider's own key, for claims that its login would never give. */
    token(email, claims = {}, { alg, kid, typ, privateKey } = keys[0]) {
      const [iat, aud] = [Math.floor(Date.now() / 1000), "keys"];
      const usual = { iss: issuer, aud, sub: `id of ${email}`, iat, exp: iat + 600 };
      return new SignJWT({ ...usual, email, email_verified: true, ...claims })
        .setProtectedHeader({ alg, kid, typ })
        .sign(privateKey);
    },

    /** A configuration that gives everyone at example.org their own keys. */
    policy: (audience = "keys", settings = "") => `
      [[provider]]
      name = "staff"
      issuer = "${issuer}"
      audience = "${audience}"
      ${settings}

      [[allow]]
      provider = "staff"
      claim = "email"
      ids = { domain = "example.org" }
      use = "both"
    `,
  };
}

/** Does in a browser's place what a running command asks for. Gives the number of logins. */
export async function attend(command, login) {
  const prompt = /^(http:\S+)\n|open (http:\S+) and enter (\S+)\n/gm;
  const visits = [];
  command.child.stderr.on("data", () => {
    for (const [, page, device, user_code] of [...command.stderr.matchAll(prompt)].slice(
      visits.length,
    )) {
      const visit = browse(page ?? device, {
        login,
        password: "any",
        ...(device && { user_code }),
      });
      visits.push(visit);
      visit.catch(() => command.child.kill());
    }
  });
  await command.ended;
  return (await Promise.all(visits)).length;
}

/** Follows redirects and submits each page's first form, until a page has none. */
async function browse(first, typed) {
  const cookies = new Map();
  for (let [url, body, steps] = [first, undefined, 0]; steps < 20; steps++) {
    const response = await fetch(url, {
      ...(body && { method: "POST", body }),
      headers: { cookie: [...cookies.values()].join("; ") },
      redirect: "manual",
    });
    for (const line of response.headers.getSetCookie()) {
      cookies.set(line.split("=")[0], line.split(";")[0]);
    }
    const [page, location] = [await response.text(), response.headers.get("location")];
    if (response.status >= 400) throw new Error(`${url} answers ${response.status}: ${page}`);
    const form = /<form[^>]* action="([^"]*)".*?<\/form>/s.exec(page);
    if (!location && !form) return;

    url = new URL(location ?? form[1], url);
    const fields = [...(form?.[0].matchAll(/<input[^>]*\sname="(\w+)"[^>]*>/g) ?? [])];
    const value = ([tag, name]) => [name, typed[name] ?? /value="([^"]*)"/.exec(tag)?.[1] ?? ""];
    body = location ? undefined : new URLSearchParams(fields.map(value));
  }
  throw new Error("the login does not end");
}
