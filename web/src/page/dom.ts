// The page is built from elements and text, and never from markup.

export type Child = Node | string | false | undefined;
type Tags = HTMLElementTagNameMap;

const INVISIBLE = /[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

export function make<Tag extends keyof Tags>(
  tag: Tag,
  properties: Partial<Tags[Tag]>,
  ...children: Child[]
): Tags[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

export function find<T extends Element>(
  kind: new () => T,
  selector: string,
  root: ParentNode = document,
): T {
  const element = root.querySelector(selector);
  if (!(element instanceof kind)) throw new Error(`the page lacks ${selector}`);
  return element;
}

export function button(label: string, onclick: () => unknown, className = ""): HTMLButtonElement {
  return make("button", { type: "button", className, onclick }, label);
}

export function card(
  tone: "good" | "bad" | "unsure",
  title: Child,
  ...children: Child[]
): HTMLElement {
  return make("div", { className: `card ${tone}` }, make("h2", {}, title), ...children);
}

export const paragraph = (...children: Child[]): HTMLElement => make("p", {}, ...children);

export const hint = (...children: Child[]): HTMLElement =>
  make("p", { className: "hint" }, ...children);

export const actions = (...children: Child[]): HTMLElement =>
  make("div", { className: "actions" }, ...children);

/** A row in a list of files. */
export function fileRow(name: string, about: string, ...buttons: Child[]): HTMLElement {
  const label = make("span", {}, foreign(name), " ", make("span", { className: "hint" }, about));
  return make("li", {}, label, actions(...buttons));
}

export function clipped(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** Shows untrusted text: escapes invisible characters, and isolates its writing direction. */
export function foreign(text: string): HTMLElement {
  const escape = (character: string) => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`;
  return make("bdi", { translate: false }, text.replace(INVISIBLE, escape));
}

export function withoutInvisible(text: string): string {
  return text.replace(INVISIBLE, "_");
}

export function onSubmit(form: HTMLFormElement, act: () => unknown): void {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act();
  });
}
