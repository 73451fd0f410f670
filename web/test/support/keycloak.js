// A real Keycloak, with the client that the manual describes and otherwise at its defaults.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";

import { freeAddress } from "../../../tests/system/server/support/deployment.js";
import { ROOT, workspace } from "../../../tests/system/support/index.js";

export const PASSWORD = "password-of-the-test";

/** Gives the issuer. `app` is the URL of the key server, and `person` is in the group /teams/audit. */
export async function startKeycloak(t, app, person) {
  const [{ folder, write }, archives] = [workspace(), join(ROOT, "target/keycloak")];
  execFileSync("tar", ["-xf", join(archives, readdirSync(archives)[0]), "--strip-components=1"], {
    cwd: folder,
  });
  const client = {
    clientId: "byname",
    publicClient: true,
    redirectUris: ["http://127.0.0.1/callback", `${app}/login.html`],
    webOrigins: ["+"],
    attributes: {
      "pkce.code.challenge.method": "S256",
      "oauth2.device.authorization.grant.enabled": "true",
    },
    protocolMappers: [
      {
        name: "groups",
        protocol: "openid-connect",
        protocolMapper: "oidc-group-membership-mapper",
        config: { "claim.name": "groups", "full.path": "true", "id.token.claim": "true" },
      },
    ],
  };
  const user = {
    ...{ username: person, email: person, emailVerified: true, firstName: "A", lastName: "B" },
    enabled: true,
    groups: ["/teams/audit"],
    credentials: [{ type: "password", value: PASSWORD }],
  };
  const groups = [{ name: "teams", subGroups: [{ name: "audit" }] }];
  mkdirSync(join(folder, "data/import"), { recursive: true });
  write(
    "data/import/acme.json",
    JSON.stringify({ realm: "acme", enabled: true, clients: [client], groups, users: [user] }),
  );

  const address = await freeAddress();
  const flags = ["--http-host=127.0.0.1", `--http-port=${address.split(":")[1]}`, "--import-realm"];
  // The quick compiler alone shortens the start.
  const env = { ...process.env, JAVA_OPTS_APPEND: "-XX:TieredStopAtLevel=1" };
  const child = spawn("bin/kc.sh", ["start-dev", ...flags], { cwd: folder, env, detached: true });
  const ended = once(child, "close");
  t.after(() => (child.exitCode ?? process.kill(-child.pid, "SIGKILL"), ended));
  await new Promise((resolve, reject) => {
    let log = "";
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => (log += text).includes("Listening on") && resolve());
    ended.then(() => reject(new Error(log)), reject);
  });
  return `http://${address}/realms/acme`;
}
