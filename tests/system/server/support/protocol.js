// A client that shares no code with Byname's: it is written from the manual, on Node's own cryptography.

import assert from "node:assert/strict";
import { createDecipheriv, createECDH, createHash } from "node:crypto";

function hash(name, ...inputs) {
  const state = createHash("sha256");
  for (const input of [Buffer.from(`byname/v1/${name}`), ...inputs]) {
    const length = Buffer.alloc(8);
    length.writeBigUInt64BE(BigInt(input.length));
    state.update(length).update(input);
  }
  return state.digest();
}

export function transportKey() {
  const secret = createECDH("prime256v1");
  const own = secret.generateKeys();
  return {
    bytes: own,
    text: own.toString("base64url"),
    unwrap(text) {
      const wrapped = Buffer.from(text, "base64url");
      const reply = wrapped.subarray(0, 65);
      const shared = hash("exchange", secret.computeSecret(reply), Buffer.of(), own, reply);
      const key = hash("transport", shared);
      const cipher = createDecipheriv("chacha20-poly1305", key, Buffer.alloc(12));
      cipher.setAuthTag(wrapped.subarray(-16));
      return Buffer.concat([cipher.update(wrapped.subarray(65, -16)), cipher.final()]);
    },
  };
}

export async function post(url, body, headers = {}) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  return { status: response.status, headers: response.headers, body: await response.json() };
}

/** Gives a function that asks a server for a key of its current authority. */
export async function clientOf({ url }) {
  const { authorities } = await (await fetch(`${url}/.well-known/byname`)).json();
  return (credential, identity, { transport = transportKey(), headers, ...more } = {}) => {
    const body = {
      credential,
      fingerprint: authorities[0].fingerprint,
      identity: typeof identity === "object" ? JSON.stringify(identity) : identity,
      transport_key: transport.text,
      ...more,
    };
    return post(`${url}/v1/keys`, body, headers);
  };
}

export async function granted(reply) {
  const { status, body } = await reply;
  assert.equal(status, 200, JSON.stringify(body));
  return body;
}

export async function refused(reply, expectedStatus, error, cause = /./) {
  const { status, body } = await reply;
  assert.deepEqual([status, body.error], [expectedStatus, error], JSON.stringify(body));
  assert.match(body.message, cause);
  assert.equal(body.wrapped_key, undefined);
  return body;
}
