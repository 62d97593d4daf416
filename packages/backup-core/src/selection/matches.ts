import { type BackupError, usage } from '../util/errors.js';
import { type Warn, warnOfEach } from '../util/warnings.js';

/** A choice that matched nothing. */
export interface Unmatched {
  readonly message: string;
  readonly hint: string;
}

export function unmatchedError({ message, hint }: Unmatched): BackupError {
  return usage(message, `${hint} --allow-unmatched accepts it.`);
}

export function unmatchedRule(rule: string): Unmatched {
  return { message: `--rename ${rule} matches nothing`, hint: 'Its left side is a name in the source.' };
}

/** Refuses choices that matched nothing or, if the user allows those, warns of each. */
export function refuseOrWarnOfUnmatched(unmatched: readonly Unmatched[], isAllowed: boolean, warn: Warn): void {
  const messages = unmatched.map(({ message }) => message);
  if (!isAllowed && unmatched.length > 0)
    throw unmatchedError({ message: messages.join('; '), hint: unmatched[0].hint });
  warnOfEach(warn, 'NO_EFFECT', messages);
}

/** Remembers which patterns and names have matched something. */
export class Matches {
  private readonly used: Set<unknown> = new Set();

  /** Whether any of the candidates passes the test. */
  mark<T>(candidates: readonly T[], test: (candidate: T) => boolean): boolean {
    const matching = candidates.filter(test);
    for (const candidate of matching) this.used.add(candidate);
    return matching.length > 0;
  }

  unused<T>(candidates: readonly T[]): T[] {
    return candidates.filter((candidate) => !this.used.has(candidate));
  }
}
