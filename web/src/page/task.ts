// One task at a time, with its progress, a way to cancel it, and its outcome.

import { proxy } from "comlink";

import { codeOf } from "../problem.js";
import type { OnProgress } from "../worker/watch.js";
import { button, find } from "./dom.js";
import { engine } from "./engine.js";
import { explain, type Wording } from "./errors.js";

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

/** What the user may lose by leaving the page: an invitation's key, and each one-time file by its `once`. */
export const unsaved = new Set<string>();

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

/** For work that no click starts, and that must not be lost because a task is running. */
export async function idle(): Promise<void> {
  while (running) await new Promise((resume) => setTimeout(resume, 50));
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
    if (["AbortError", "download-stopped"].includes(codeOf(error))) {
      card.append(button("Start again", () => run(outcome, wording, work)));
    }
    return [card];
  });
  clearTimeout(timer);
  running = undefined;
  dialog.close();
  if (outdated.has(outcome)) return;
  outcome.replaceChildren(...shown);
  if (shown.length > 0) outcome.focus({ preventScroll: true });
  // An offer to keep a key stands right above its outcome.
  const offer = outcome.previousElementSibling;
  if (offer?.matches("#keep:not([hidden])")) offer.scrollIntoView();
  else if (shown.length > 0) outcome.scrollIntoView({ block: "nearest" });
}
