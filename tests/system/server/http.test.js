// The routes, their limits, TLS and shutting down.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020.js";
import { fetchKey } from "byname";

import { failure } from "../support/index.js";
import { deployment, eventually, KIM, LEE } from "./support/deployment.js";
import { clientOf, granted, post, refused, transportKey } from "./support/protocol.js";
import { startProvider } from "./support/provider.js";

async function serving(t, config = "") {
  const site = deployment(t);
  site.write("server.toml", config);
  await site.byname`setup acme`;
  const server = await site.serve`-m acme/authority.key --config server.toml --init`;
  return { site, server, url: server.url, ask: await clientOf(server) };
}

/** Sends the head of a request for a key, and leaves the body to the caller. */
async function begin({ url }, header) {
  const socket = connect(new URL(url).port, "127.0.0.1").on("error", () => {});
  await once(socket, "connect");
  const lines = ["POST /v1/keys HTTP/1.1", "host: test", "content-type: application/json", header];
  socket.write(`${lines.join("\r\n")}\r\n\r\n`);
  return socket;
}

async function requestFor(site, identity) {
  const credential = { invitation: await site.invite(identity) };
  const { fingerprint } = await site.params();
  return { credential, fingerprint, transport_key: transportKey().text };
}

test("malformed requests are refused by cause, and spend nothing", async (t) => {
  const { site, url } = await serving(t);
  const [route, good] = [`${url}/v1/keys`, await requestFor(site, KIM)];
  const offCurve = Buffer.alloc(65, 4).toString("base64url");
  const cases = [
    ["", 400, "malformed", /EOF/],
    ["[".repeat(60_000), 400, "malformed"],
    [{ ...good, credential: undefined }, 400, "malformed", /missing field `credential`/],
    [{ ...good, credential: { ...good.credential, token: "" } }, 400, "malformed"],
    [{ ...good, until: "2000-01-01" }, 400, "malformed", /unknown field `until`/],
    [{ ...good, use: "all" }, 400, "malformed", /decrypt, sign or both/],
    [{ ...good, transport_key: "a+b=" }, 400, "malformed", /base64url/],
    [{ ...good, transport_key: "AAAA" }, 400, "malformed", /65 or 1249 bytes/],
    [{ ...good, transport_key: offCurve }, 400, "malformed", /transport key/],
    [{ ...good, identity: `${KIM}, ${LEE}` }, 400, "invalid-identity", /address/],
    [{ ...good, identity: "k".repeat(5000) }, 400, "invalid-identity", /4/],
    [{ ...good, fingerprint: "00" }, 404, "wrong-authority"],
  ];
  for (const [body, ...expected] of cases) await refused(post(route, body), ...expected);
  await refused(post(route, good, { "content-type": "text/plain" }), 415, "not-json");
  await refused(post(`${url}/v2/keys`, good), 404, "not-found");
  await refused(post(`${url}/healthz`, good), 405, "wrong-method");
  assert.equal((await site.audit()).length, 1);
  await granted(post(route, good));
});

test("a request that is too long or too slow is not waited for", async (t) => {
  const { server } = await serving(t);
  const reply = async (socket) => String(await once(socket, "data"));
  const [silent, slow] = [connect(new URL(server.url).port, "127.0.0.1"), "content-length: 9"];
  const stalled = Promise.all([text(silent), begin(server, slow).then(reply)]);

  assert.match(await reply(await begin(server, "content-length: 9999999999")), /413[^]*64 KiB/);
  const endless = await begin(server, "transfer-encoding: chunked");
  endless.write(`20000\r\n${" ".repeat(0x10001)}`);
  assert.match(await reply(endless), /413[^]*64 KiB/);
  assert.match((await stalled)[1], /408[^]*too long to arrive/);
});

test("each identity and each client has its own rate", async (t) => {
  const limits = "limits = { client_per_minute = 8, identity_per_minute = 2 }";
  const provider = await startProvider(t);
  const proxied = await serving(
    t,
    `trusted_proxies = ["127.0.0.1"]\n${limits}${provider.policy()}`,
  );
  const from = (address) => ({ headers: { "x-forwarded-for": address } });
  const [kim, lee] = [{ token: await provider.token(KIM) }, { token: await provider.token(LEE) }];

  // Lee's requests for Kim's key cost Kim nothing.
  for (const address of ["192.0.2.1", "192.0.2.2"]) await proxied.ask(lee, KIM, from(address));
  const limited = await proxied.ask(lee, LEE, from("192.0.2.3"));
  await refused(limited, 429, "rate-limited", /from this identity/);
  assert.ok(limited.headers.get("retry-after") > 0);
  await granted(proxied.ask(kim, KIM, from("made up, 192.0.2.9, 192.0.2.4")));
  assert.equal((await proxied.site.audit()).at(-1).client, "192.0.2.4");

  const flood = async ({ ask }, address) => {
    const replies = Array.from({ length: 20 }, (_, it) =>
      ask({ token: "" }, KIM, from(address(it))),
    );
    return (await Promise.all(replies)).filter(({ status }) => status === 429).length;
  };
  assert.equal(await flood(proxied, (it) => `198.51.100.${it}`), 0);
  assert.ok(await flood(proxied, (it) => `2001:db8::${it}`));
  assert.ok(await flood(await serving(t, limits), (it) => `198.51.100.${it}`));
});

test("only the allowed origins may read replies", async (t) => {
  const { url } = await serving(t, 'allowed_origins = ["https://app.example.org"]');
  const preflight = async (origin) => {
    const headers = { origin, "access-control-request-method": "POST" };
    const response = await fetch(`${url}/v1/keys`, { method: "OPTIONS", headers });
    return response.headers.get("access-control-allow-origin");
  };
  assert.equal(await preflight("https://app.example.org"), "https://app.example.org");
  assert.equal(await preflight("https://app.example.org.test"), null);
});

test("the OpenAPI description is valid, and true of each route", async (t) => {
  const { site, url } = await serving(t, (await startProvider(t)).policy());
  const description = await (await fetch(`${url}/openapi.json`)).json();
  assert.deepEqual(await new Validator().validate(description), { valid: true });
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const conforms = ({ schema }, value) =>
    assert.ok(
      ajv.validate({ ...schema, components: description.components }, value),
      ajv.errorsText(),
    );

  const request = await requestFor(site, KIM);
  for (const [path, methods] of Object.entries(description.paths)) {
    for (const [method, { requestBody, responses }] of Object.entries(methods)) {
      if (requestBody) conforms(requestBody.content["application/json"], request);
      const [body, headers] = [JSON.stringify(request), { "content-type": "application/json" }];
      const response = await fetch(url + path, { method, headers, ...(requestBody && { body }) });
      const type = response.headers.get("content-type").split(";")[0];
      const value = await (type === "application/json" ? response.json() : response.text());
      conforms(responses[response.status].content[type], value);
    }
  }
  assert.equal(Object.keys(description.paths).length, 7);
  const spent = await post(`${url}/v1/keys`, { ...request, transport_key: transportKey().text });
  conforms(description.components.responses.Refusal.content["application/json"], spent.body);

  const metrics = await (await fetch(`${url}/metrics`)).text();
  assert.match(metrics, /^byname_keys_total{credential="invitation",event="issued"} 1$/m);
  assert.match(metrics, /^byname_refusals_total{error="spent"} 1$/m);
  assert.match(metrics, /^byname_key_request_seconds_count 2$/m);
});

test("it serves TLS, and clients check the certificate", async (t) => {
  const site = deployment(t);
  const certify = (name, ...flags) => {
    const common = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes".split(" ");
    const names = ["-subj", `/CN=${name}`, "-keyout", `${name}.key`, "-out", `${name}.pem`];
    execFileSync("openssl", [...common, ...names, ...flags], { cwd: site.folder, stdio: "pipe" });
  };
  certify("root");
  const leaf = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"];
  certify("leaf", "-CA", "root.pem", "-CAkey", "root.key", ...leaf);
  certify("stranger");
  await site.byname`setup acme`;
  site.write("acme/server.toml", 'tls = { certificate = "../leaf.pem", key = "../leaf.key" }');
  const { url } = await site.serve`-m acme/authority.key --config acme/server.toml --init`;
  assert.match(url, /^https:/);

  const [params, credential] = [await site.params(), await site.invite(KIM)];
  const unchecked = fetchKey({ servers: url, params, credential });
  await assert.rejects(unchecked, failure("unavailable", /certificate/));
  site.env.SSL_CERT_FILE = join(site.folder, "stranger.pem");
  await site.fails(/certificate/)`fetch --server ${url} --invite ${credential}`;
  site.env.SSL_CERT_FILE = join(site.folder, "root.pem");
  await site.byname`fetch --server ${url} --invite ${credential}`;

  site.write("acme/server.toml", 'tls = { certificate = "../leaf.pem", key = "../root.key" }');
  await site.fails(/the certificate and its key/)`serve -m acme/authority.key
    --config acme/server.toml --listen 127.0.0.1:0`;
});

test("a request that is under way when the server is told to stop gets its key", async (t) => {
  const { site, server } = await serving(t);
  const body = JSON.stringify(await requestFor(site, KIM));
  const socket = await begin(server, `content-length: ${body.length}\r\nexpect: 100-continue`);
  await once(socket, "readable");
  const stopped = server.stop();
  await eventually(() => server.stderr.includes("stopping"));
  socket.write(body);
  assert.match(await text(socket), /200 OK[^]*wrapped_key/);
  assert.equal((await stopped).status, 0);
});

test("fetchKey refuses bad arguments before it sends anything", async (t) => {
  const { site, server, url } = await serving(t);
  const good = { servers: url, params: await site.params(), credential: await site.invite(KIM) };
  const cases = [
    [{ servers: "http://keys.invalid" }, /needs https/],
    [{ servers: `${url}/?code=1` }, /without a password/],
    [{ servers: [] }, /at least one/],
    [{ servers: [url, `${url}/other`] }, /list no shares/],
    [{ params: undefined }, /params/],
    [{ credential: () => undefined }, /credential/],
    [{ use: "all" }, /use/],
    [{ server: url }, /no option/],
  ];
  for (const [change, cause] of cases) {
    await assert.rejects(fetchKey({ ...good, ...change }), failure("invalid-argument", cause));
  }
  const signal = AbortSignal.abort(new RangeError());
  await assert.rejects(fetchKey({ ...good, signal }), RangeError);
  assert.doesNotMatch(server.stderr, /v1.keys/);
  assert.equal((await fetchKey(good)).use, "both");
});
