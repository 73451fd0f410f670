// Long work leaves the event loop its turns, and stops when it is told to.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Channel, decrypt, encrypt, Keyring, seal } from "byname";

import { failure, kim, textOf } from "../../tests/system/support/index.js";

const { authority, params, key } = await kim();
const names = Array.from({ length: 200 }, (_, number) => `user${number}`);
const hidden = await encrypt(params, [...names, key.identity], "hi", { hideRecipients: true });
const keyFile = key.serialize().repeat(200);

for (const [name, work] of Object.entries({
  encrypt: (signal) => encrypt(params, names, "", { signal }),
  "encrypt and sign": (signal) => encrypt(params, names, "", { signal, sign: key }),
  decrypt: (signal) => decrypt(key, hidden, { signal }),
  "Keyring.parse": (signal) => Keyring.parse(keyFile, { signal }),
  async seal(signal) {
    for (const to of names) signal.throwIfAborted(await seal(params, to, ""));
  },
})) {
  test(`${name} can be stopped by the third of a chain of timers`, async () => {
    const controller = new AbortController();
    const after = (count) => (count ? setTimeout(after, 1, count - 1) : controller.abort("stop"));
    const result = work(controller.signal);
    after(3);
    await assert.rejects(result, (reason) => reason === "stop");
  });
}

test("the last of many hidden recipients opens the file", async () => {
  assert.equal(textOf(await decrypt(key, hidden)), "hi");
});

test("a list of allowed names is read again when it changes", async () => {
  const [allowed, gateway] = [[...names, key.identity.id], await authority.extract("gateway")];
  async function call() {
    const listener = await Channel.accept(gateway, allowed);
    await listener.receive((await Channel.connect(key, "gateway")).takeOutput());
  }
  await call();
  allowed[names.length] = `x${key.identity.id}`;
  await assert.rejects(call(), failure("wrong-peer", /not allowed/));
  allowed[0] = { id: key.identity.id };
  await call();
});
