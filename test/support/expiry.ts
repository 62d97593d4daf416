import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_MARGIN_MS = 1000;

/**
 * Runs `prepare`, which must end before the moment that it is given, and then waits until that moment has passed.
 * If it is too slow, it runs again with a later moment, so a busy machine costs time and changes no result.
 */
export async function thenExpire<T>(prepare: (expiryMs: number) => Promise<T>): Promise<T> {
  for (let marginMs = FIRST_MARGIN_MS; ; marginMs *= 2) {
    const expiryMs = Date.now() + marginMs;
    const prepared = prepare(expiryMs);
    await prepared.catch(() => undefined);
    if (Date.now() >= expiryMs) continue;
    await sleep(expiryMs + 50 - Date.now());
    return prepared;
  }
}
