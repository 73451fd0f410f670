// @ts-check
// Builds dist/, which the key server embeds and any web server can serve. `make web` runs this.

import { createHash } from "node:crypto";
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";

import { notices } from "../../js/scripts/notices.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
// The folder itself stays, as cargo watches it.
for (const name of readdirSync("dist").filter((name) => !name.startsWith("."))) {
  rmSync(`dist/${name}`, { recursive: true });
}

const common = {
  absWorkingDir: process.cwd(),
  bundle: true,
  minify: true,
  outdir: "dist",
  target: "es2022",
};
await build({
  ...common,
  entryPoints: { page: "src/page/main.ts", worker: "src/worker/main.ts", style: "src/style.css" },
  format: "esm",
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
});
// Not every browser takes a module as a service worker.
await build({
  ...common,
  entryPoints: { download: "src/service/download.ts", login: "src/login.ts" },
});
cpSync("public", "dist", { recursive: true });

const files = readdirSync("dist", { recursive: true, encoding: "utf8" })
  .filter((name) => /\.(js|css|svg)$|^index/.test(name))
  .sort();
const hash = files.reduce(
  (hash, name) => hash.update(readFileSync(`dist/${name}`)),
  createHash("sha256"),
);
await build({
  ...common,
  entryPoints: { offline: "src/service/offline.ts" },
  define: {
    FILES: JSON.stringify(files.map((name) => name.replace("index.html", "./"))),
    VERSION: JSON.stringify(hash.digest("hex")),
  },
});

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const bundled = notices(Object.keys(dependencies).map((name) => `../node_modules/${name}`));
writeFileSync("dist/NOTICES.txt", bundled + readFileSync("../js/dist/NOTICES.txt", "utf8"));

for (const name of readdirSync("dist", { recursive: true, encoding: "utf8" })) {
  if (!/\.(js|css)$/.test(name)) continue;
  writeFileSync(`dist/${name}.gz`, gzipSync(readFileSync(`dist/${name}`), { level: 9 }));
}
