// Every export has an @example, and each runs against the built package.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import ts from "typescript";

import { runExample } from "./support/examples.js";
import { ROOT } from "./support/index.js";

const { Alias, Class, Function: Callable, Interface, Method, Value } = ts.SymbolFlags;

// The declarations are what a user's editor shows.
const entries = ["", "primitives", "cryptid", "zip"].map((it) =>
  join(ROOT, "js/dist/esm", it, "index.d.ts"),
);
const program = ts.createProgram(entries, { noLib: true, types: [] });
const checker = program.getTypeChecker();

const exported = new Set(
  entries
    .map((entry) => checker.getSymbolAtLocation(program.getSourceFile(entry)))
    .flatMap((module) => checker.getExportsOfModule(module))
    .filter(({ name }) => name !== "default")
    .map((symbol) => (symbol.flags & Alias ? checker.getAliasedSymbol(symbol) : symbol)),
);

const examplesOf = ({ declarations }) =>
  declarations
    .flatMap((declaration) => ts.getJSDocTags(declaration))
    .filter(({ tagName }) => tagName.text === "example")
    .map(({ comment }) => ts.getTextOfJSDocComment(comment));

const isCallable = (symbol) => checker.getTypeOfSymbol(symbol).getCallSignatures().length > 0;

/** Its own public members: static ones, those of instances, and those of a function or an object. */
function membersOf(symbol) {
  const types = [checker.getTypeOfSymbol(symbol), checker.getDeclaredTypeOfSymbol(symbol)];
  const file = symbol.declarations[0].getSourceFile();
  return types
    .flatMap((type) => type.getProperties())
    .filter(
      ({ name, declarations }) => /^\w/.test(name) && declarations?.[0].getSourceFile() === file,
    )
    .filter((member) => symbol.flags & Class || isCallable(member));
}

/** What lacks an example. Any member but a method of a class can share its owner's. */
function gapsOf(owner) {
  const own = examplesOf(owner).join("\n");
  const needsOwn = owner.flags & (Class | Callable);
  const gaps = membersOf(owner).filter((member) => {
    const canShare = !(owner.flags & Class) || !(member.flags & Method);
    const shown = [...examplesOf(member), canShare ? own : ""].join("\n");
    return !new RegExp(`\\.${member.name}\\b`).test(shown);
  });
  return [
    ...(needsOwn && !own ? [owner.name] : []),
    ...gaps.map(({ name }) => `${owner.name}.${name}`),
  ];
}

test("the declarations have each export of the package", async () => {
  const modules = ["byname", "byname/primitives", "byname/cryptid", "byname/zip"].map(
    (name) => import(name),
  );
  const names = new Set((await Promise.all(modules)).flatMap(Object.keys));
  for (const interop of ["default", "__esModule", "module.exports"]) names.delete(interop);
  const values = [...exported].filter(({ flags }) => flags & Value);
  assert.deepEqual(new Set(values.map(({ name }) => name)), names);
});

test("every function, class and member has an example", () => {
  assert.deepEqual(
    [...exported].filter(({ flags }) => flags & (Value | Interface)).flatMap(gapsOf),
    [],
  );
});

for (const owner of exported) {
  if (!(owner.flags & (Value | Interface))) continue;
  const own = examplesOf(owner);
  for (const code of own) test(owner.name, (t) => runExample(t, code));
  const start = owner.name === "Channel" ? own[0] : "";
  for (const member of membersOf(owner)) {
    for (const code of examplesOf(member)) {
      test(`${owner.name}.${member.name}`, (t) => runExample(t, `${start}\n${code}`));
    }
  }
}
