// Files that are chosen or dropped, or else text that is typed.

import { button, find, foreign, make } from "./dom.js";

export function showSize(bytes: number): string {
  const units = ["byte", "kilobyte", "megabyte", "gigabyte"];
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  const style = { style: "unit", unit: units[power], maximumFractionDigits: 1 } as const;
  return (bytes / 1000 ** power).toLocaleString(undefined, {
    ...style,
    unitDisplay: power === 0 ? "long" : "short",
  });
}

export class Picker {
  #files: File[] = [];
  readonly #input: HTMLInputElement;
  readonly #text: HTMLTextAreaElement;
  readonly #list: HTMLElement;
  readonly #onChange: () => unknown;

  constructor(root: HTMLElement, onChange: () => unknown) {
    this.#input = find(HTMLInputElement, "input", root);
    this.#text = find(HTMLTextAreaElement, "textarea", root);
    this.#list = find(HTMLElement, "ul", root);
    this.#onChange = onChange;

    this.#text.addEventListener("input", onChange);
    this.#input.addEventListener("change", () => {
      this.#add([...(this.#input.files ?? [])]);
      // Otherwise the same file could not be chosen again.
      this.#input.value = "";
    });
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      root.addEventListener(type, (event) => {
        root.classList.toggle("dragging", type === "dragover" && hasFiles(event));
        if (type === "drop") this.#add([...(event.dataTransfer?.files ?? [])]);
      });
    }
  }

  get isTyped(): boolean {
    return this.#files.length === 0;
  }

  /** The chosen files, or else the typed text as one file called `nameOfText`. */
  files(nameOfText: string): File[] {
    if (!this.isTyped) return this.#files;
    return this.#text.value ? [new File([this.#text.value], nameOfText)] : [];
  }

  #add(files: File[]): void {
    if (files.length === 0) return;
    this.#show(this.#input.multiple ? [...this.#files, ...files] : files.slice(0, 1));
  }

  #show(files: File[]): void {
    this.#files = files;
    const row = (file: File) => {
      const remove = button("Remove", () => {
        this.#show(files.filter((other) => other !== file));
        this.#input.focus();
      });
      remove.ariaLabel = `Remove ${file.name}`;
      const size = make("span", { className: "hint" }, showSize(file.size));
      return make("li", {}, foreign(file.name), size, remove);
    };
    this.#list.replaceChildren(...files.map(row));
    this.#onChange();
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
