// An authority with its key server and its identity provider.

import { join } from "node:path";

import {
  deployment,
  KIM,
  LEE,
  NO_LIMITS,
} from "../../../tests/system/server/support/deployment.js";
import { BY_MAIL, startMailpit } from "../../../tests/system/server/support/mailpit.js";
import { startProvider } from "../../../tests/system/server/support/provider.js";

export { KIM, LEE };
export const GUEST = "guest@example.com";
export const SECRET = "The merger is on Tuesday. Grüße! 🔑";

export async function company(t, ...setup) {
  const [site, provider] = [deployment(t), await startProvider(t)];
  const mailpit = await startMailpit(t);
  site.write("server.toml", NO_LIMITS + provider.policy() + mailpit.config() + BY_MAIL);
  await site.byname`setup acme ${setup}`;
  const server = await site.serve`-m acme/authority.key --config server.toml --init`;
  const path = (name) => join(site.folder, name);
  return {
    ...{ site, provider, mailpit, server, path, url: server.url },

    async keyOf(identity, ...flags) {
      const name = `${crypto.randomUUID()}.key`;
      await site.byname`extract -m acme/authority.key ${identity} -o ${name} ${flags}`;
      return path(name);
    },

    async encrypted(to, flags = [], content = SECRET) {
      site.write("plan.txt", content);
      await site.byname`encrypt --to ${to} -o plan.txt.age ${flags} plan.txt`;
      return { name: "plan.txt.age", buffer: site.read("plan.txt.age") };
    },
  };
}
