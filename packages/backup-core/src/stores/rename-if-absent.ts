import fs from 'node:fs';
import { systemCodeOf } from '../util/errors.js';
import { Backoff, pause } from '../util/retry.js';
import { onceFree, WHILE_HELD } from './held-files.js';

const LOOK_EVERY_MS = 20;
/** A claim is held for two calls to the file system. One that stays for this many looks was left by a kill. */
const MOST_LOOKS = 250;

/**
 * Gives a whole draft the name `file`, unless that is taken. The draft may stay.
 * Memory sticks and some network shares have no hard links: there, callers take turns by creating the file `claim`.
 */
export async function renameIfAbsent(draft: string, file: string, claim: string): Promise<boolean> {
  try {
    fs.linkSync(draft, file);
    return true;
  } catch (error) {
    if (systemCodeOf(error) === 'EEXIST') return false;
  }
  const backoff = new Backoff(WHILE_HELD);
  for (let looks = 1; !fs.existsSync(file); looks++) {
    if (createAlone(claim)) {
      let failure: unknown;
      try {
        if (fs.existsSync(file)) return false;
        fs.renameSync(draft, file);
        return true;
      } catch (error) {
        failure = error;
      } finally {
        await onceFree(() => fs.rmSync(claim, { force: true }));
      }
      // Without the claim, which others would soon take for a leftover.
      await backoff.pauseAfter(failure);
      continue;
    }
    if (looks % MOST_LOOKS === 0) fs.rmSync(claim, { force: true });
    else await pause(LOOK_EVERY_MS);
  }
  return false;
}

function createAlone(file: string): boolean {
  try {
    fs.closeSync(fs.openSync(file, 'wx'));
    return true;
  } catch (error) {
    if (systemCodeOf(error) === 'EEXIST') return false;
    throw error;
  }
}
