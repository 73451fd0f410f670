// One task at a time, with its progress, a way to cancel it, and its outcome.

import { proxy } from "comlink";

import type { OnProgress } from "../worker/watch.js";
import { button, find } from "./dom.js";
import { engine } from "./engine.js";
import { codeOf, explain, type Wording } from "./errors.js";

export interface Task {
  signal: AbortSignal;
  /** Shows the next step's label, and returns the worker's progress callback. */
  step(label: string): OnProgress;
}

/** The dialog appears only after this delay, so that it does not flash for short tasks. */
const QUIET_MILLISECONDS = 250;

const dialog = find(HTMLDialogElement, "#busy");
const [title, bar] = [
  find(HTMLElement, "h2", dialog),
  find(HTMLProgressElement, "progress", dialog),
];
let running: AbortController | undefined;
const outdated = new Set<HTMLElement>();

/** What the user would lose forever by leaving the page. */
export const unsaved = new Set<"one-time file" | "invited key">();

dialog.addEventListener("close", () => {
  if (!running || dialog.open) return;
  running.abort();
  void engine.cancel();
});
addEventListener("beforeunload", (event) => {
  if ((running && dialog.open) || unsaved.size > 0) event.preventDefault();
});

/** Clears a result, and discards a pending one, so that none is shown beside changed inputs. */
export function forget(outcome: HTMLElement): void {
  outdated.add(outcome);
  outcome.replaceChildren();
}

export function isBusy(): boolean {
  return running !== undefined;
}

/** Shows the result or error of `work` in `outcome`. Starts `work` at once, so it can open a pop-up. */
export async function run(
  outcome: HTMLElement,
  wording: Wording,
  work: (task: Task) => Promise<Node[]>,
): Promise<void> {
  if (running) return;
  const { signal } = (running = new AbortController());
  const step = (label: string): OnProgress => {
    signal.throwIfAborted();
    title.textContent = label;
    bar.removeAttribute("value");
    return proxy((share: number) => (bar.value = share));
  };
  const timer = setTimeout(() => {
    dialog.showModal();
  }, QUIET_MILLISECONDS);
  const cancelled = new Promise<never>((_, reject) => {
    signal.addEventListener("abort", () => {
      reject(signal.reason as Error);
    });
  });

  step("Working…");
  outcome.replaceChildren();
  outdated.delete(outcome);
  const shown = await Promise.race([work({ signal, step }), cancelled]).catch((error: unknown) => {
    const card = explain(error, wording);
    if (codeOf(error) === "AbortError") {
      card.append(button("Start again", () => run(outcome, wording, work)));
    }
    return [card];
  });
  clearTimeout(timer);
  running = undefined;
  dialog.close();
  if (outdated.has(outcome)) return;
  outcome.replaceChildren(...shown);
  if (shown.length > 0) outcome.focus();
}
