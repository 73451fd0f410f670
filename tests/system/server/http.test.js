// The routes over real connections: their description, TLS and shutting down.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { Validator } from "@seriousme/openapi-schema-validator";
import Ajv from "ajv/dist/2020.js";
import { fetchKey } from "byname";

import { failure } from "../support/index.js";
import { deployment, eventually, KIM } from "./support/deployment.js";
import { BY_MAIL, startMailpit } from "./support/mailpit.js";
import { post, transportKey } from "./support/protocol.js";
import { startProvider } from "./support/provider.js";

async function serving(t, config = "") {
  const site = deployment(t);
  site.write("server.toml", config);
  await site.byname`setup acme`;
  const server = await site.serve`-m acme/authority.key --config server.toml --init`;
  return { site, server, url: server.url };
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

test("a request that is too long is not waited for", async (t) => {
  const { server } = await serving(t);
  const reply = async (socket) => String(await once(socket, "data"));

  assert.match(await reply(await begin(server, "content-length: 9999999999")), /413[^]*64 KiB/);
  const endless = await begin(server, "transfer-encoding: chunked");
  endless.write(`20000\r\n${" ".repeat(0x10001)}`);
  assert.match(await reply(endless), /413[^]*64 KiB/);
});

test("the OpenAPI description is valid, and true of each route", async (t) => {
  const [provider, mailpit] = [await startProvider(t), await startMailpit(t)];
  const admin = `[[admin]]\nprovider = "staff"\npeople = ["${KIM}"]\nids.domain = "example.org"`;
  const { site, url } = await serving(t, provider.policy() + mailpit.config() + BY_MAIL + admin);
  const description = await (await fetch(`${url}/openapi.json`)).json();
  assert.deepEqual(await new Validator().validate(description), { valid: true });
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const conforms = ({ schema }, value) =>
    assert.ok(
      ajv.validate({ ...schema, components: description.components }, value),
      ajv.errorsText(),
    );

  const request = await requestFor(site, KIM);
  const [credential, session] = [{ token: await provider.token(KIM) }, `bym-${"0".repeat(64)}`];
  const bodies = {
    "/v1/keys": () => request,
    "/v1/stamps": () => ({ hash: "A".repeat(43) }),
    "/v1/holder": () => ({ credential }),
    "/v1/mail/codes": () => ({ address: "a@b.test", origin: url, session }),
    "/v1/mail/sessions": async () => ({ session, code: await mailpit.codeFor("a@b.test") }),
    "/v1/admin": () => ({ credential, action: { revoke: { ids: ["lee@example.org"] } } }),
  };
  for (const [path, methods] of Object.entries(description.paths)) {
    for (const [method, { requestBody, responses }] of Object.entries(methods)) {
      const sent = await bodies[path]?.();
      if (requestBody) conforms(requestBody.content["application/json"], sent);
      const [body, headers] = [JSON.stringify(sent), { "content-type": "application/json" }];
      const response = await fetch(url + path, { method, headers, ...(requestBody && { body }) });
      const type = response.headers.get("content-type").split(";")[0];
      const value = await (type === "application/json" ? response.json() : response.text());
      conforms(responses[200].content[type], value);
    }
  }
  assert.equal(Object.keys(description.paths).length, 14);
  const spent = await post(`${url}/v1/keys`, { ...request, transport_key: transportKey().text });
  conforms(description.components.responses.Refusal.content["application/json"], spent.body);

  const metrics = await (await fetch(`${url}/metrics`)).text();
  assert.match(metrics, /^byname_keys_total{credential="invitation",event="issued"} 1$/m);
  assert.match(metrics, /^byname_refusals_total{error="spent"} 1$/m);
  assert.match(metrics, /^byname_key_request_seconds_count 2$/m);
});

test("it serves TLS, and clients check the certificate", async (t) => {
  const site = deployment(t);
  site.certify("root");
  site.certify("leaf", "root");
  site.certify("stranger");
  await site.byname`setup acme`;
  site.write("acme/server.toml", 'tls = { certificate = "../leaf.pem", key = "../leaf.key" }');
  const { url } = await site.serve`-m acme/authority.key --config acme/server.toml --init`;
  assert.match(url, /^https:/);

  const [params, credential] = [await site.params(), await site.invite(KIM)];
  const unchecked = fetchKey({ servers: url, params, credential });
  await assert.rejects(unchecked, failure("unavailable", /certificate/));
  site.env.SSL_CERT_FILE = join(site.folder, "stranger.pem");
  await site.fails(
    /a CA that this machine does not trust.*SSL_CERT_FILE/,
  )`fetch --server ${url} --invite ${credential}`;
  site.env.SSL_CERT_FILE = join(site.folder, "root.pem");
  await site.byname`fetch --server ${url} --invite ${credential}`;

  site.certify("own", "own");
  for (const [name, refusal] of [["root", /self-signed as a CA/], ["own"]]) {
    site.write(
      "acme/server.toml",
      `tls = { certificate = "../${name}.pem", key = "../${name}.key" }`,
    );
    const other = await site.serve`-m acme/authority.key --config acme/server.toml`;
    site.env.SSL_CERT_FILE = join(site.folder, `${name}.pem`);
    await (refusal
      ? site.fails(refusal)
      : site.byname)`status -a acme/authority.pub --server ${other.url}`;
  }

  site.write("acme/server.toml", 'tls = { certificate = "../leaf.pem", key = "../root.key" }');
  await site.fails(/TLS certificate with its key/)`serve -m acme/authority.key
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
    [{ servers: `${url}/?code=1` }, /must have no \? or #/],
    [{ servers: [] }, /at least one/],
    [{ servers: [url, `${url}/other`] }, /lists no shares/],
    [{ params: undefined }, /params/],
    [{ credential: () => undefined }, /credential/],
    [{ use: "all" }, /use/],
    [{ server: url }, /unknown option/],
  ];
  for (const [change, cause] of cases) {
    await assert.rejects(fetchKey({ ...good, ...change }), failure("invalid-argument", cause));
  }
  const signal = AbortSignal.abort(new RangeError());
  await assert.rejects(fetchKey({ ...good, signal }), RangeError);
  assert.doesNotMatch(server.stderr, /v1.keys/);
  assert.equal((await fetchKey(good)).use, "both");
});
