// A result as text, to read or to copy.

import { button, make } from "./dom.js";

const MAX_SHOWN = 2 ** 20;

/** The blob's content, if that is printable UTF-8 and short enough to show. */
export async function textOf(blob: Blob): Promise<string | undefined> {
  if (blob.size > MAX_SHOWN) return undefined;
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await blob.arrayBuffer());
    return /[^\P{Cc}\s]/u.test(text) ? undefined : text;
  } catch {
    return undefined;
  }
}

export function showText(text: string, ariaLabel: string): HTMLTextAreaElement {
  const rows = Math.min(12, text.split("\n").length + 1);
  const quiet = { spellcheck: false, autocomplete: "off", translate: false } as const;
  return make("textarea", { readOnly: true, value: text, rows, ariaLabel, ...quiet });
}

/** If the browser will not copy, the text is shown and selected. */
export function copyButton(text: string): HTMLElement {
  const copy = button("Copy as text", async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      const shown = showText(text, "Text to copy");
      copy.replaceWith(shown);
      shown.select();
    }
  });
  copy.ariaLive = "polite";
  return copy;
}
