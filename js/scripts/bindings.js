// @ts-check
// Generates the TypeScript side of a module's operations, from the declarations that the macros of
// crates/wasm/src/macros.rs put in the module.

/** @type {Record<string, string | undefined>} */
const PLAIN_TYPES = {
  "": "nothing",
  "()": "nothing",
  "&[u8]": "bytes",
  "Vec<u8>": "bytes",
  "&str": "text",
  String: "text",
  bool: "flag",
  u64: "number",
  usize: "number",
};

/** @type {Record<string, string | undefined>} */
const WRAPPERS = { Option: "optional", Vec: "list", Result: "fallible" };

/** @type {(name: string) => string} */
const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

/**
 * @param {WebAssembly.Module} module
 * @returns {string} TypeScript, in which `codec` must be src/wasm/codec.ts.
 */
export function bindings(module) {
  const sections = WebAssembly.Module.customSections(module, "declarations");
  const text = sections.map((section) => Buffer.from(section).toString()).join("");
  const declarations = [...text.matchAll(/(fn|struct)\s+(\w+)\s*\{([^}]*)\}([^;]*);/g)].sort();
  /** @type {string[]} */
  const lines = [];
  /** @type {Set<string>} */
  const declared = new Set();

  /** @type {(fields: string) => string} */
  function recordCodec(fields) {
    const entries = [...fields.matchAll(/(\w+)\s*:([^,]*)/g)].map(
      ([, name, type]) => `${camelCase(name)}: ${codecOf(type)}`,
    );
    return `codec.record({ ${entries.join(", ")} })`;
  }

  /** @type {(spaced: string) => string} */
  function codecOf(spaced) {
    const type = spaced.replace(/\s/g, "");
    const [, wrapper = "", inner = ""] = /^(\w+)<(.*)>$/.exec(type) ?? [];
    if (PLAIN_TYPES[type]) return `codec.${PLAIN_TYPES[type]}`;
    if (WRAPPERS[wrapper]) return `codec.${WRAPPERS[wrapper]}(${codecOf(inner)})`;
    if (wrapper === "Handle") return `codec.handle<"${inner}">()`;
    if (!declared.has(type)) declareRecord(type);
    return type;
  }

  /** @type {(name: string) => void} */
  function declareRecord(name) {
    const found = declarations.filter((each) => each[2] === name);
    if (found.length !== 1) throw new Error(`${name} must be a plain type or exactly one record`);
    declared.add(name);
    lines.push(`export const ${name} = ${recordCodec(found[0][3])};`);
    lines.push(`export type ${name} = codec.Result<typeof ${name}>;`);
  }

  for (const [, kind, name, parameters, result] of declarations) {
    if (kind !== "fn") continue;
    const parts = [`"${name}"`, recordCodec(parameters), codecOf(result)];
    lines.push(`export const ${camelCase(name)} = codec.operation(${parts.join(", ")});`);
  }
  return `${lines.join("\n")}\n`;
}
