// Sharing the thread. Otherwise timers, input and the messages that abort the work would never run.

const TURN_MILLISECONDS = 25;

let turnStart = performance.now();
let nextTurn: Promise<void> | undefined;

/** Waits for the event loop, if that has not been seen to run for a turn. All work shares one wait. */
export function shareThread(): Promise<void> | undefined {
  if (performance.now() - turnStart < TURN_MILLISECONDS) return undefined;
  return (nextTurn ??= new Promise((resolve) => {
    // Unlike a timer, a message is not held back in a hidden tab.
    const { port1, port2 } = new MessageChannel();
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
