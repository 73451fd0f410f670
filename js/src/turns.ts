// Sharing the thread. Otherwise timers, input and the messages that abort the work would never run.

import { platform } from "./platform.js";

const TURN_MILLISECONDS = 25;

/** There a request must not wait on another's message, which is lost if that request is cancelled. */
const IS_WORKERD =
  (globalThis as { navigator?: Navigator }).navigator?.userAgent === "Cloudflare-Workers";

let turnStart = performance.now();
let nextTurn: Promise<void> | undefined;

/** Waits for the event loop, if that has not been seen to run for a turn. All work shares one wait. */
export function shareThread(): Promise<void> | undefined {
  if (IS_WORKERD || performance.now() - turnStart < TURN_MILLISECONDS) return undefined;
  return (nextTurn ??= new Promise((resolve) => {
    // Unlike a timer, a message is not held back in a hidden tab.
    const { port1, port2 } = new (platform("MessageChannel"))();
    port1.onmessage = () => {
      port1.close();
      [turnStart, nextTurn] = [performance.now(), undefined];
      resolve();
    };
    port2.postMessage(undefined);
  }));
}

/** Repeats a step of the work until it gives false. */
export async function inTurns(signal: AbortSignal | undefined, step: () => boolean): Promise<void> {
  do {
    // Work that waited with this may have used up the new turn.
    for (let turn; (turn = shareThread());) await turn;
    signal?.throwIfAborted();
  } while (step());
}
