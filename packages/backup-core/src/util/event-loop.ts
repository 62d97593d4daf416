import { setImmediate as nextTurn } from 'node:timers/promises';

const LONGEST_TURN_MS = 20;

let lastPauseMs = 0;

/**
 * For a loop whose steps may need no I/O, as with small local files. Lets the event loop run every so often, so that
 * Ctrl-C, the beat of a lock and the host's own work are served.
 */
export async function shareEventLoop(): Promise<void> {
  if (performance.now() - lastPauseMs < LONGEST_TURN_MS) return;
  await nextTurn();
  lastPauseMs = performance.now();
}
