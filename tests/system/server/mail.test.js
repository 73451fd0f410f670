// The login by e-mail and mailed invitations, with a real mail server.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { confirmMailCode, fetchKey, finishFetch, requestMailCode } from "byname";

import { failure } from "../support/index.js";
import { deployment, KIM, LEE, month } from "./support/deployment.js";
import { BY_MAIL, startMailpit } from "./support/mailpit.js";
import { startPostgres } from "./support/postgres.js";

async function serving(site, mail, ...flags) {
  site.write("server.toml", mail + BY_MAIL);
  site.write("note", "hello");
  await site.byname`setup acme --period month`;
  return site.serve`-m acme/authority.key --config server.toml --init ${flags}`;
}

for (const store of ["SQLite", "PostgreSQL"]) {
  test(`a stranger opens two files with one code, on ${store}`, async (t) => {
    const [site, mailpit] = [deployment(t), await startMailpit(t)];
    const flags = store === "SQLite" ? [] : ["--database", await startPostgres(t)];
    const { url } = await serving(site, mailpit.config(), ...flags);
    await site.byname`encrypt --to ${LEE} --to ${KIM} -o first note`;
    await site.byname`encrypt --to ${KIM} --epoch ${month(-1)} --hide-recipients -o second note`;

    const stranger = site.user("stranger");
    const command = stranger.start`decrypt --server ${url} --email Kim@Example.org first`;
    const { Subject, Text } = await mailpit.mailTo(KIM);
    assert.equal(Subject, `Your code for ${url}`);
    const [code] = /\w{5}-\w{5}-\w{5}/.exec(Text);
    command.child.stdin.end(`123\n ${code.toUpperCase().replaceAll("-", " ")}\r\n`);
    assert.equal((await command.ended).stdout, "hello", command.stderr);
    assert.match(command.stderr, /a code is three groups of five/);

    assert.equal((await stranger`decrypt --server ${url} --email ${KIM} second`).stdout, "hello");
    assert.equal(await mailpit.count(), 1);
    const records = await site.audit("--id", KIM, "--since", "1h", ...flags);
    // For the hidden recipient, this month's key is tried first.
    assert.deepEqual(
      records.map((it) => it.credential),
      ["mail", "mail", "mail"],
    );
  });
}

test("a code that another server mailed is not sent", async (t) => {
  const [site, mailpit] = [deployment(t), await startMailpit(t)];
  const honest = await serving(site, mailpit.config());
  const other = await serving(deployment(t), mailpit.config());
  const session = await requestMailCode(honest.url, KIM);
  const code = await mailpit.codeFor(KIM);

  const relayed = confirmMailCode(other.url, session, code);
  await assert.rejects(relayed, failure("unauthenticated", /names another server/));
  await other.stop();
  assert.doesNotMatch(other.stderr, /mail\/sessions/);
  await confirmMailCode(honest.url, session, code);
  const key = await fetchKey({
    servers: honest.url,
    params: await site.params(),
    credential: session,
  });
  assert.equal(key.identity.id, KIM);
  await assert.rejects(requestMailCode(honest.url, "sensor-17"), failure("invalid-argument"));
});

test("mail goes out over STARTTLS, with a password and a private CA", async (t) => {
  const site = deployment(t);
  site.certify("root");
  site.certify("leaf", "root");
  site.write("users", "keys:pass/word\n");
  const files = { "tls-cert": "leaf.pem", "tls-key": "leaf.key", "auth-file": "users" };
  const flags = Object.entries(files).map(
    ([it, name]) => `--smtp-${it}=${join(site.folder, name)}`,
  );
  const mailpit = await startMailpit(t, "--smtp-require-starttls", ...flags);
  const doubting = await serving(site, mailpit.config("keys:pass%2Fword@", "?tls=required"));
  await assert.rejects(requestMailCode(doubting.url, KIM), failure("unavailable"));
  assert.match((await doubting.stop()).stderr, /cannot send mail.*SSL_CERT_FILE/);
  assert.doesNotMatch(doubting.stderr, /pass%2F|pass\/|kim@/);

  site.env.SSL_CERT_FILE = "root.pem";
  const { url } = await site.serve`-m acme/authority.key --config server.toml`;
  await confirmMailCode(url, await requestMailCode(url, KIM), await mailpit.codeFor(KIM));
});

test("with the mail server down, everyone is told so and nobody is invited", async (t) => {
  const [site, mailpit] = [deployment(t), await startMailpit(t)];
  const { url } = await serving(site, `public_url = "https://keys.acme.test"\n${mailpit.config()}`);
  await site.fails(/use this server's public_url/)`fetch --server ${url} --email ${KIM}`;
  site.write("other.toml", mailpit.config() + BY_MAIL);
  const plain = await site.serve`-m acme/authority.key --config other.toml`;
  await mailpit.stop();
  for (const address of [KIM, "barred@acme.test"])
    await site.fails(
      /cannot send mail at the moment/,
    )`fetch --server ${plain.url} --email ${address}`;
  assert.match(await (await fetch(`${plain.url}/metrics`)).text(), /mail_failures_total 2/);
  await site.fails(/the mail server/)`invite ${KIM} --config server.toml --send`;
  assert.equal((await site.byname`invite --list`).stdout, "");
});

test("a sixth code is refused at once, and a mail that fails bars nobody", async (t) => {
  const [site, mailpit] = [deployment(t), await startMailpit(t)];
  const { url } = await serving(site, mailpit.config());
  for (let count = 0; count < 5; count++) await requestMailCode(url, KIM);
  await site.fails(/for this email address/)`fetch --server ${url} --email ${KIM}`;

  const picky = await startMailpit(t, "--smtp-allowed-recipients=^kim");
  site.write("picky.toml", `public_url = "${url}"\n${picky.config()}`);
  await site.fails(/lee.* is not invited/)`invite ${LEE} --config picky.toml --send`;
  await confirmMailCode(url, await requestMailCode(url, LEE), await mailpit.codeFor(LEE));
});

test("invite --send mails a link that enrols one device", async (t) => {
  const [site, mailpit] = [deployment(t), await startMailpit(t)];
  const { url } = await serving(site, mailpit.config());
  await site.fails(/needs .mail. and public_url/)`invite ${KIM} --config server.toml --send`;
  site.write("sending.toml", `public_url = "${url}"\n${mailpit.config()}`);
  site.write("team", `${KIM}\n${LEE}\n`);
  assert.equal((await site.byname`invite --batch team --config sending.toml --send`).stdout, "");
  const linkFor = async (address) => /\S+#invite=\S+/.exec((await mailpit.mailTo(address)).Text)[0];

  site.write("link", await linkFor(KIM));
  const client = ["--server", url, "--invite-file", "link"];
  await site.byname`encrypt --to ${KIM} --epoch ${month(-2)} --hide-recipients -o old note`;
  await site.byname`invite ${KIM} -o single`;
  await site.fails(
    /gets only one; it was not spent/,
  )`decrypt --server ${url} --invite-file single old`;
  await site.byname`fetch --server ${url} --invite-file single`;
  assert.match((await site.byname`fetch ${client} -o kim.key`).stderr, /until/);
  assert.equal((await site.byname`decrypt ${client} old`).stdout, "hello");
  await site.user("thief").fails(/belongs to the device that first used it/)`fetch ${client}`;
  const { stdout } = await site.byname`invite --list`;
  assert.match(stdout, /kim.*\tboth\tenrolled\t/);
  assert.match(stdout, /lee.*\tboth\topen\t/);

  const [saved, ends] = [new Map(), []];
  const storage = {
    loadOrSave: (name, secret) => saved.set(name, saved.get(name) ?? secret).get(name),
    keep: (_, until) => ends.push(until),
    remove: (name) => saved.delete(name),
  };
  const request = {
    servers: url,
    params: await site.params(),
    credential: await linkFor(LEE),
    storage,
  };
  await finishFetch(await fetchKey({ ...request, onEnrolled: (until) => ends.push(until) }));
  assert.equal(Math.round((ends[1] - Date.now()) / 86_400_000), 90);
  await fetchKey({ ...request, identity: { id: LEE, epoch: month(-1) }, use: "decrypt" });
});
