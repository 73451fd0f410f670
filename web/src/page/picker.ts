// Files and folders that are chosen or dropped, and text that is typed.

import { problem } from "../problem.js";
import { button, fileRow, find, foreign, make } from "./dom.js";
import { chosenItems, droppedItems, type Item, itemOf, sizeOf, unreadableIn } from "./items.js";
import type { Task } from "./task.js";

export function showSize(bytes: number): string {
  const units = ["byte", "kilobyte", "megabyte", "gigabyte"];
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  const style = { style: "unit", unit: units[power], maximumFractionDigits: 1 } as const;
  return (bytes / 1000 ** power).toLocaleString(undefined, {
    ...style,
    unitDisplay: power === 0 ? "long" : "short",
  });
}

/** It takes several files and a text if its input is `multiple`, and otherwise one of the two. */
export class Picker {
  #items: Item[] = [];
  readonly #unreadable = new WeakSet<Item>();
  readonly #input: HTMLInputElement;
  readonly #text: HTMLTextAreaElement;
  readonly #list: HTMLElement;
  readonly #takesFolders: boolean;

  constructor(
    root: HTMLElement,
    private readonly onChange: () => unknown,
  ) {
    this.#input = find(HTMLInputElement, "input", root);
    this.#text = find(HTMLTextAreaElement, "textarea", root);
    this.#list = find(HTMLElement, "ul", root);
    this.#takesFolders = root.querySelector("[webkitdirectory]") !== null;

    this.#text.addEventListener("input", onChange);
    for (const input of root.querySelectorAll("input")) {
      input.addEventListener("change", () => {
        this.#add(chosenItems([...(input.files ?? [])]));
        // Otherwise the same file could not be chosen again.
        input.value = "";
      });
    }
    for (const type of ["dragover", "dragleave"] as const) {
      root.addEventListener(type, (event) => {
        root.classList.toggle("dragging", type === "dragover" && hasFiles(event));
      });
    }
    root.addEventListener("drop", ({ dataTransfer }) => {
      root.classList.remove("dragging");
      if (!dataTransfer) return;
      droppedItems(dataTransfer).then(
        (items) => {
          this.#add(items);
        },
        () => {
          this.#say("A file in that folder cannot be read, so nothing was taken.");
        },
      );
    });
  }

  get isTyped(): boolean {
    return this.#items.length === 0;
  }

  /** Any typed text comes first, as a file called `nameOfText`. */
  items(nameOfText: string): Item[] {
    const hasText = this.#text.value !== "" && (this.#input.multiple || this.isTyped);
    return [...(hasText ? [itemOf(new File([this.#text.value], nameOfText))] : []), ...this.#items];
  }

  file(nameOfText: string): File | undefined {
    return this.items(nameOfText)[0]?.entries[0]?.data;
  }

  get text(): string {
    return this.#text.value;
  }

  /** Empties the picker, and gives what puts everything back, before anything that was added since. */
  clear(): () => void {
    const [items, text] = [this.#items, this.#text.value];
    this.#text.value = "";
    this.#show([]);
    return () => {
      this.#text.value = [text, this.#text.value].filter(Boolean).join("\n");
      this.#show([...items, ...this.#items]);
    };
  }

  /** Browsers report a changed file in many ways, so after any failure this looks for one. */
  async guard<T>(task: Task, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      for (const item of task.signal.aborted ? [] : this.#items) {
        const name = await unreadableIn(item);
        if (name === undefined) continue;
        this.#unreadable.add(item);
        throw problem("unreadable", name);
      }
      throw error;
    }
  }

  #add(offered: Item[]): void {
    const usable = offered.filter((it) => this.#takesFolders || !it.isFolder);
    const taken = this.#input.multiple ? usable : usable.slice(0, 1);
    const stamp = ({ entries }: Item) =>
      entries.map(({ data }) => [data?.size, data?.lastModified]).join();
    const isReplaced = (old: Item) =>
      !this.#input.multiple ||
      taken.some(
        (it) => it.name === old.name && (this.#unreadable.has(old) || stamp(it) === stamp(old)),
      );
    if (taken.length > 0) this.#show([...this.#items.filter((it) => !isReplaced(it)), ...taken]);

    const left = offered.filter((it) => !taken.includes(it)).map(({ name }) => name);
    const rule = this.#input.multiple
      ? "This takes files, but no folder."
      : "This takes one file at a time.";
    if (left.length > 0) this.#say(`${rule} Not taken: `, foreign(left.join(", ")));
  }

  #say(...parts: (Node | string)[]): void {
    this.#list.append(make("li", { className: "bad" }, make("span", { role: "alert" }, ...parts)));
  }

  #show(items: Item[]): void {
    this.#items = items;
    const row = (item: Item) => {
      const remove = button("Remove", () => {
        this.#show(items.filter((other) => other !== item));
        this.#input.focus();
      });
      remove.ariaLabel = `Remove ${item.name}`;
      const count = item.entries.filter(({ data }) => data).length;
      const kind = item.isFolder
        ? `folder of ${String(count)} file${count === 1 ? "" : "s"}, `
        : "";
      return fileRow(item.name, kind + showSize(sizeOf(item.entries)), remove);
    };
    this.#list.replaceChildren(...items.map(row));
    this.#text.parentElement?.toggleAttribute("hidden", !this.#input.multiple && !this.isTyped);
    this.onChange();
  }
}

function hasFiles({ dataTransfer }: DragEvent): boolean {
  return dataTransfer?.types.includes("Files") ?? false;
}

// A browser would leave the page to show a file that is dropped, and the keys would be gone.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (hasFiles(event)) event.preventDefault();
  });
}
