// @ts-check
// Others' licences ask that their notices go wherever their code does, compiled or not.

import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

const APACHE = /^\s*Apache License\s+Version 2\.0/;
const SEE_APACHE = "The Apache License 2.0, whose text is at the end of this file.";

/**
 * @param {Iterable<string>} folders Of crates or npm packages.
 * @returns {string}
 */
export function notices(folders) {
  return [...folders]
    .map((folder) => `======== ${basename(folder)}\n\n${textsIn(folder).join("\n\n")}\n\n`)
    .sort()
    .join("");
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
function textsIn(folder) {
  const files = readdirSync(folder)
    .filter((name) => /^(licen[cs]e|notice|copyright)/i.test(name))
    .flatMap((name) =>
      name === "LICENSES" ? readdirSync(join(folder, name)).map((it) => join(name, it)) : name,
    );
  if (files.length === 0) return [declaredLicence(folder)];
  return files.sort().map((name) => {
    const text = readFileSync(join(folder, name), "utf8").trimEnd();
    return APACHE.test(text) ? SEE_APACHE : text;
  });
}

/**
 * For a crate that comes without its licence.
 *
 * @param {string} folder
 * @returns {string}
 */
function declaredLicence(folder) {
  const manifest = readFileSync(join(folder, "Cargo.toml"), "utf8");
  if (/^license = ".*Apache-2\.0/m.test(manifest)) return SEE_APACHE;
  const authors = /^authors = \[([^\]]+)\]/m.exec(manifest)?.[1].match(/(?<=")[^"\n]+(?=")/g);
  if (!authors || !/^license = "MIT"$/m.test(manifest)) throw new Error(`${folder} has no licence`);
  return `Copyright ${authors.join(", ")}. The MIT License, whose terms are in LICENSE-MIT.`;
}
