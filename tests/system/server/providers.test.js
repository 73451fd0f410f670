// What real providers do, and what another key server may not do with a login.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { fetchKey, loginNonce } from "byname";
import { exportJWK } from "jose";

import { failure } from "../support/index.js";
import { deployment, freeAddress, KIM, LEE } from "./support/deployment.js";
import { clientOf, granted, refused } from "./support/protocol.js";
import { attend, signingKey, startProvider } from "./support/provider.js";
import { relay } from "./support/relay.js";

async function company(t, settings) {
  const [site, provider] = [deployment(t), await startProvider(t)];
  site.write("server.toml", provider.policy("keys", settings));
  await site.byname`setup acme`;
  const server = await site.serve`-m acme/authority.key --config server.toml --init`;
  return { site, provider, server, url: server.url };
}

/** The credential that `person`'s login sends to a server that stands in front of `server`. */
async function overhear(t, user, server, person, ...flags) {
  const heard = [];
  const { url } = await relay(t, server, { request: ({ credential }) => heard.push(credential) });
  const command = user.start`fetch --server ${url} --login ${flags}`;
  await attend(command, person);
  return { credential: heard[0], command };
}

test("a login for one server is useless at another", async (t) => {
  const { site, provider, server, url } = await company(t);
  const { credential, command } = await overhear(t, site.user("kim"), server, KIM);
  assert.match(command.stderr, /made for another key server/);
  await refused((await clientOf(server))(credential), 401, "unauthenticated", /another key server/);

  const ask = async (bound) => {
    const token = await provider.token(KIM, { nonce: await loginNonce(bound) });
    return fetchKey({ servers: url, params: await site.params(), credential: token });
  };
  await ask(url);
  await assert.rejects(ask("https://other.invalid"), failure("unauthenticated"));
});

test("a second server cannot ask for the login of the first, unless the user names it", async (t) => {
  const { site, provider, server, url } = await company(t);
  const kim = site.user("kim");
  assert.equal(await attend(kim.start`fetch --server ${url} --login`, KIM), 1);
  const { credential, command } = await overhear(t, kim, server, KIM, "--device");
  assert.equal(credential, undefined);
  assert.match(command.stderr, RegExp(`belongs to ${url}[^]*--issuer`));
  const named = ["--device", "--issuer", provider.issuer, "--audience", "keys"];
  assert.equal((await overhear(t, kim, server, KIM, ...named)).command.status, 0);
});

test("the address comes from UserInfo, and must be of the same person", async (t) => {
  const { site, provider, server, url } = await company(t);
  const tokensOf = async (person) =>
    (await overhear(t, site.user(person), server, person, "--device")).credential.tokens;
  const [[kim, lee], ask] = [await Promise.all([KIM, LEE].map(tokensOf)), await clientOf(server)];
  await refused(ask({ token: kim.id_token }), 403, "forbidden", /email/);
  await refused(
    ask({ tokens: { ...kim, access_token: lee.access_token } }),
    401,
    "unauthenticated",
    /different people/,
  );
  await refused(
    ask({ tokens: { ...kim, access_token: "x" } }),
    401,
    "unauthenticated",
    /refuses the access token/,
  );
  const credential = { idToken: kim.id_token, accessToken: kim.access_token };
  const key = await fetchKey({ servers: url, params: await site.params(), credential });
  assert.equal(key.identity.id, KIM);

  const asked = provider.count("/me");
  await granted(ask({ tokens: { id_token: await provider.token(KIM), access_token: "x" } }));
  assert.equal(provider.count("/me"), asked);
  provider.stop();
  await refused(ask({ tokens: kim }), 503, "unavailable", /address from the provider/);
});

test("redirect_uri fixes the port", async (t) => {
  const address = await freeAddress();
  const { site, url } = await company(t, `redirect_uri = "http://${address}/callback"`);
  const holder = createServer().listen(address.split(":")[1], "127.0.0.1");
  await once(holder, "listening");
  await site.fails(RegExp(address))`fetch --server ${url} --login`;
  await once(holder.close(), "close");
  const command = site.start`fetch --server ${url} --login`;
  assert.deepEqual([await attend(command, KIM), command.status], [1, 0], command.stderr);
  assert.ok(command.stderr.includes(encodeURIComponent(`http://${address}/callback`)));
});

test("an access token is no login", async (t) => {
  const { provider, server } = await company(t);
  const token = await provider.token(KIM, { azp: "app" }, { ...provider.keys[0], typ: "at+jwt" });
  await refused((await clientOf(server))({ token }), 401, "unauthenticated", /access token/);
});

test("keys of every kind come from a jwks file or URL, with no discovery", async (t) => {
  const [site, provider] = [deployment(t), await startProvider(t)];
  const algorithms = ["ES384", "ES512", "EdDSA", "PS256", "RS512"];
  const keys = await Promise.all(algorithms.map((alg) => signingKey(alg, alg)));
  const published = keys.map(async ({ publicKey, kid }) => ({
    ...(await exportJWK(publicKey)),
    kid,
  }));
  site.write("keys.json", JSON.stringify({ keys: await Promise.all(published) }));
  await site.byname`setup acme`;
  for (const [jwks, signers] of [
    ["keys.json", keys],
    [`${provider.issuer}/jwks`, provider.keys],
  ]) {
    site.write("server.toml", provider.policy("keys", `jwks = "${jwks}"`));
    const ask = await clientOf(await site.serve`-m acme/authority.key --config server.toml --init`);
    for (const key of signers) await granted(ask({ token: await provider.token(KIM, {}, key) }));
  }
  assert.equal(provider.count("/.well-known/openid-configuration"), 0);
});

test("a proxy that does not answer is named in the error", async (t) => {
  const site = deployment(t);
  site.env.HTTPS_PROXY = `http://${await freeAddress()}`;
  await site.byname`setup acme`;
  await site.fails(/HTTPS_PROXY/)`fetch --server https://keys.invalid --login`;
});
