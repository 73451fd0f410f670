// Progress and cancelling, for the one task that runs at a time.

import type { StreamOptions } from "byname";

/** Hears which share of the input is done. */
export type OnProgress = (share: number) => unknown;

const REPORT_MILLISECONDS = 100;

let controller = new AbortController();

export function cancel(): void {
  controller.abort();
  controller = new AbortController();
}

export function watch(
  report: OnProgress,
  input: { size: number },
): StreamOptions & { signal: AbortSignal } {
  let reportedAt = 0;
  return {
    signal: controller.signal,
    onProgress({ bytes }) {
      if (performance.now() - reportedAt < REPORT_MILLISECONDS) return;
      reportedAt = performance.now();
      report(bytes / input.size);
    },
  };
}
