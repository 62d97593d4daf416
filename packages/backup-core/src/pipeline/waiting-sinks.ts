/** The sinks of this process that have had no slice yet. RxJS does not tell a source which of them it feeds. */
const waiting = new Set<Promise<void>>();

/** Call the function that it gives once the sink has its first slice, or has ended without one. */
export function beginWaiting(): () => void {
  let end: () => void;
  const wait = new Promise<void>((resolve) => (end = resolve));
  waiting.add(wait);
  return () => {
    waiting.delete(wait);
    end();
  };
}

/** Resolves once those that wait now have stopped waiting. Undefined if none does. */
export function endOfWaiting(): Promise<unknown> | undefined {
  return waiting.size > 0 ? Promise.all(waiting) : undefined;
}
