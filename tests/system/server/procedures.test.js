// Each procedure of docs/procedures.md as it is written, and then what it must have achieved.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { ROOT } from "../support/index.js";
import { deployment, freeAddress, inSeconds, KIM, LEE } from "./support/deployment.js";

const [START, ...SECTIONS] = readFileSync(join(ROOT, "docs/procedures.md"), "utf8").split(/^## /m);
const USERS = { "The operator": ["operator"], Kim: ["kim"], Lee: ["lee"] };
USERS.Everyone = Object.values(USERS).flat();

/** An organisation in which Kim has had a key, a file in the archive and a stamped signature. */
async function organisation(t) {
  const site = deployment(t);
  const address = await freeAddress();
  const words = { "https://keys.example.org": `http://${address}` };
  let server;

  async function follow(section) {
    let [users, later] = [];
    for (const line of /^```sh\n(.*?)^```/ms.exec(section)[1].split("\n").filter(Boolean)) {
      const [, who, years] = /^# (.*?)(, years later)?:$/.exec(line) ?? [];
      if (who) [users, later] = [USERS[who], years && "+10y"];
      const args = line
        .replace(/ *#.*/, "")
        .split(" ")
        .slice(1)
        .map((word) => words[word] ?? word);
      assert.doesNotMatch(args.join(" "), /https:/, "it would leave this machine");
      if (args[0] === "serve") {
        await server?.stop();
        server = await site.serve`${args.slice(1)} --listen ${address}`;
      } else if (!who) {
        for (const user of users) {
          const { stdout } = await site.user(user, later)`${args}`;
          if (args[0] !== "inspect") continue;
          words.OLD_FINGERPRINT = words.FINGERPRINT;
          words.FINGERPRINT = /^authority: (.*)/m.exec(stdout)[1];
        }
      }
    }
  }

  await follow(START);
  const [operator, kim, lee] = USERS.Everyone.map((name) => site.user(name));
  async function enrol(user, id, file, authority = "acme") {
    await operator`invite ${id} -a ${`${authority}/authority.pub`} -o invitation --force`;
    await user`fetch --invite-file invitation -o ${file} --force`;
  }
  await enrol(kim, KIM, "old.key");
  site.write("report.pdf", "the report");
  mkdirSync(join(site.folder, "archive"));
  await lee`encrypt --to ${KIM} -o archive/report.age report.pdf`;
  site.write("copy.age", site.read("archive/report.age"));
  await kim`sign -k old.key --stamp -o report.sig report.pdf`;
  // Times are whole seconds.
  await sleep(1000);
  words.TIME = inSeconds(0);

  const opens = async (key, file) =>
    assert.equal((await kim`decrypt -k ${key} ${file}`).stdout, "the report");
  const staysShut = (key, file) =>
    kim.fails(/the file is for|the file needs/)`decrypt -k ${key} ${file}`;
  const verify = ["verify", "--from", KIM, "report.pdf", "-s"];
  return {
    ...site,
    words,
    follow,
    operator,
    kim,
    lee,
    enrol,
    opens,
    staysShut,
    verify,
    stop: () => server.stop(),
  };
}

const OUTCOMES = {
  async "A stolen laptop"({ follow, kim, lee, opens, staysShut, verify }) {
    await kim`sign -k old.key --stamp -o forged.sig report.pdf`;
    await follow();
    await lee`status`;
    await lee`encrypt --to ${KIM} -o new.age report.pdf`;
    for (const file of ["new.age", "archive/report.age"]) await staysShut("old.key", file);
    for (const file of ["new.age", "archive/report.age", "copy.age"]) await opens("kim.key", file);
    await lee`${verify} report.sig`;
    await lee.fails(/is revoked as of .* stamped only at/)`${verify} forged.sig`;
    await kim`sign -k kim.key -o new.sig report.pdf`;
    assert.match((await lee`${verify} new.sig`).stdout, /"\$generation":1/);
  },

  async "A leaver"({ follow, operator, kim, lee, enrol, opens, staysShut, verify }) {
    await follow();
    await lee`status`;
    await lee.fails(/kim@example.org"} is revoked/)`encrypt --to ${KIM} -o new.age report.pdf`;
    await enrol(lee, LEE, "lee.key");
    await opens("lee.key", "archive/report.age");
    await staysShut("old.key", "archive/report.age");
    await lee`${verify} report.sig`;
    await kim`sign -k old.key -o late.sig report.pdf`;
    await lee.fails(/is revoked/)`${verify} late.sig`;
    await operator.fails(/add --recover/)`extract -m acme/authority.key ${KIM}`;
    await operator`extract -m acme/authority.key ${KIM} --recover -o recovered.key`;
    await opens("recovered.key", "copy.age");
    await operator.fails(/only decrypts/)`sign -k recovered.key report.pdf`;
  },

  async "A name given to someone new"({ follow, operator, lee, opens, staysShut }) {
    await follow();
    await lee`status`;
    await lee`encrypt --to ${KIM} -o new.age report.pdf`;
    await opens("kim.key", "new.age");
    await staysShut("old.key", "new.age");
    await operator.fails(/passed to someone else/)`rekey -m acme/authority.key archive`;
    await staysShut("kim.key", "archive/report.age");
    await operator.fails(/earlier owner/)`extract -m acme/authority.key ${KIM} --generation 0`;
  },

  async "A routine rotation"({ follow, words, user, kim, lee, enrol, opens, staysShut, verify }) {
    await follow();
    await user("stranger").fails(
      /is retired/,
    )`encrypt -a acme/authority.pub --to ${KIM} -o new.age report.pdf`;
    await lee.fails(
      /the trust list has the authority \w+ for example.org, but \w+ was/,
    )`encrypt -a acme/authority.pub --to ${KIM} -o new.age report.pdf`;
    await lee`encrypt --to ${KIM} -o new.age report.pdf`;
    await enrol(kim, KIM, "kim.key", "acme-2");
    await opens("kim.key", "new.age");
    await staysShut("old.key", "new.age");
    await lee`${verify} report.sig`;
    for (const flag of ["--stamp", "--offline"]) {
      await kim`sign -k old.key ${flag} -o late.sig report.pdf`;
      await lee.fails(/was replaced at/)`${verify} late.sig --at signed`;
    }
    await lee`${verify} late.sig --at 2020-01-01`;
    const newcomer = user("newcomer");
    for (const fingerprint of [words.FINGERPRINT, words.OLD_FINGERPRINT]) {
      await newcomer`trust add ${words["https://keys.example.org"]} --default --fingerprint ${fingerprint}`;
    }
    await newcomer`${verify} report.sig`;
    await newcomer`encrypt --to ${KIM} -o new.age report.pdf`;
    // The list knows the successor.
    await kim`rekey -k old.key archive`;
    await opens("kim.key", "archive/report.age");
  },

  async "A leaked authority"({ follow, kim, lee, enrol, opens, staysShut, verify }) {
    await follow();
    await lee.fails(/not in the trust list/)`${verify} report.sig`;
    await enrol(kim, KIM, "kim.key", "acme-2");
    await opens("kim.key", "archive/report.age");
    await staysShut("old.key", "archive/report.age");
  },

  async "A partner's authority"({
    follow,
    byname,
    serve,
    params,
    words,
    write,
    lee,
    opens,
    verify,
  }) {
    await byname`setup partner`;
    const { url } = await serve`-m partner/authority.key --init`;
    words["https://keys.example.net"] = url;
    words.PARTNER_FINGERPRINT = (await params("partner")).fingerprint;
    write("offer.pdf", "the offer");
    await byname`extract -m partner/authority.key sam@example.net -o sam.key`;
    await byname`sign -k sam.key -o offer.sig offer.pdf`;
    await follow();
    for (const key of ["old.key", "sam.key"]) await opens(key, "report.age");
    for (const id of [KIM, "sensor-17", "sam@example.com"]) {
      await byname`extract -m partner/authority.key ${id} -o false.key --force`;
      await byname`sign -k false.key -o false.sig report.pdf`;
      await lee.fails(/the trust list does not have for/)`verify --anyone -s false.sig report.pdf`;
    }
    await byname`extract -m partner/authority.key ${KIM} -o false.key --force`;
    await byname`sign -k false.key --compact -o false.sig report.pdf`;
    await lee.fails(/not valid/)`${verify} false.sig`;
  },

  async "Checking a signature years later"({ follow, folder, operator, kim, user, stop, verify }) {
    await operator`revoke ${KIM} --reissue -a acme/authority.pub`;
    await kim`sign -k old.key --stamp -o late.sig report.pdf`;
    await user("thief", "-1y")`sign -k old.key --offline -o backdated.sig report.pdf`;
    await stop();
    await follow();
    renameSync(join(folder, "authority.status"), join(folder, "acme/authority.status"));
    for (const forged of ["late.sig", "backdated.sig"]) {
      for (const at of [[], ["--at", "signed"], ["--at", "2020-01-01"]]) {
        await user("lee", "+10y").fails(
          /is revoked as of/,
        )`${verify} ${forged} ${at} -a acme/authority.pub`;
      }
    }
  },
};

test("every procedure has an outcome", () => {
  assert.deepEqual(
    SECTIONS.map((text) => text.split("\n")[0]),
    Object.keys(OUTCOMES),
  );
});

for (const [place, [title, check]] of Object.entries(OUTCOMES).entries()) {
  test(title, async (t) => {
    const site = await organisation(t);
    await check({ ...site, follow: () => site.follow(SECTIONS[place]) });
  });
}
