// The routes over real connections: their description, TLS and shutting down.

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
import { deployment, eventually, KIM } from "./support/deployment.js";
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
      const sent = path === "/v1/stamps" ? { hash: "A".repeat(43) } : request;
      if (requestBody) conforms(requestBody.content["application/json"], sent);
      const [body, headers] = [JSON.stringify(sent), { "content-type": "application/json" }];
      const response = await fetch(url + path, { method, headers, ...(requestBody && { body }) });
      const type = response.headers.get("content-type").split(";")[0];
      const value = await (type === "application/json" ? response.json() : response.text());
      conforms(responses[response.status].content[type], value);
    }
  }
  assert.equal(Object.keys(description.paths).length, 10);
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
  await site.fails(
    /a CA that this machine does not trust.*SSL_CERT_FILE/,
  )`fetch --server ${url} --invite ${credential}`;
  site.env.SSL_CERT_FILE = join(site.folder, "root.pem");
  await site.byname`fetch --server ${url} --invite ${credential}`;

  certify("own", ...leaf);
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
