// The web's classes that Jest's jsdom hides from the globals, although Node has them.

const NODE_MODULES = {
  DecompressionStream: "stream/web",
  MessageChannel: "worker_threads",
  ReadableStream: "stream/web",
  TextDecoder: "util",
  TextEncoder: "util",
  WritableStream: "stream/web",
};

type Classes = Pick<typeof globalThis, keyof typeof NODE_MODULES>;
interface Node {
  process?: { getBuiltinModule?(name: string): Classes };
}

export function platform<Name extends keyof Classes>(name: Name): Classes[Name] {
  const globals: Partial<Classes> = globalThis;
  const found: Classes[Name] | undefined =
    globals[name] ?? (globalThis as Node).process?.getBuiltinModule?.(NODE_MODULES[name])[name];
  if (!found) throw new Error(`this JavaScript runtime has no ${name}`);
  return found;
}
