// age 1.3's post-quantum keys in the npm package, against the real program.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Authority, decrypt, encrypt, inspect, Keyring } from "byname";

import { ROOT, textOf, workspace } from "./support/index.js";

const newest = (program, args, input) =>
  execFileSync(join(ROOT, "target/newest-age/bin", program), args, { input, stdio: "pipe" });

test("both directions, alone and as the backup of a hybrid authority", async () => {
  const [key, path] = [newest("age-keygen", ["-pq"]), join(workspace().folder, "key")];
  writeFileSync(path, key);
  const recipient = textOf(newest("age-keygen", ["-y", path])).trim();
  const keyring = await Keyring.parse(key);
  assert.equal(textOf(await decrypt(keyring, newest("age", ["-r", recipient], "hello"))), "hello");

  const { publicParams } = await Authority.generate({ encryption: "hybrid" });
  const files = [
    await encrypt(null, recipient, "hello"),
    await encrypt(publicParams, "kim", "hello", { once: true, backup: recipient }),
  ];
  for (const file of files) {
    assert.equal(textOf(newest("age", ["-d", "-i", path], file)), "hello");
    assert.equal((await inspect(file)).recipients.at(-1).type, "mlkem768x25519");
  }
  assert.deepEqual((await inspect(key)).keys, [{ type: "mlkem768x25519" }]);
  assert.equal((await inspect(recipient)).type, "mlkem768x25519-recipient");

  const classical = (await Authority.generate()).publicParams;
  await assert.rejects(encrypt(classical, ["kim", recipient], "hello"), /quantum computer/);
  await assert.rejects(
    encrypt(classical, `age1fido2-hmac1${"q".repeat(58)}`, ""),
    /another age plugin/,
  );
});
