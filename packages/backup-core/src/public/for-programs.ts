import { catchError, map, type Observable, throwError } from 'rxjs';
import type { WarningEvent } from '../pipeline/events.js';
import { BackupError } from '../util/errors.js';
import { nameOptions } from './option-names.js';
import { ownTextOf } from './own-text.js';

/**
 * Every message is written for the command, and so names flags. That is also what a worker reports, since it cannot know
 * who asked. This file rewords them where they leave the library for a program.
 */

/** Advice that only the command can follow, and what stands for it once the flags are options. */
const COMMAND_ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^(Give `\w+`), (`\w+`) or -P\b/, '$1 or $2'],
  [/(?<=`), or set IOTDB_\w+\.$/, '.'],
  [/(?<=\b(?:the|that) (?:same )?)command\b/i, 'job'],
];

export function messageForPrograms(message: string): string {
  return nameOptions(message, ownTextOf(message));
}

function hintForPrograms(hint: string): string {
  const named = messageForPrograms(hint);
  if (named === hint) return hint;
  return COMMAND_ADVICE.reduce((text, [advice, replacement]) => text.replace(advice, replacement), named);
}

/** An error that names no flag, as is any that a program's own stage throws, stays the same object. */
export function errorForPrograms(error: unknown): unknown {
  if (!(error instanceof BackupError)) return error;
  const message = messageForPrograms(error.message);
  const hint = error.hint === undefined ? undefined : hintForPrograms(error.hint);
  if (message === error.message && hint === error.hint) return error;
  const reworded = new BackupError(error.code, message, { hint, cause: error.cause });
  reworded.stack = error.stack?.replace(error.message, () => message);
  return reworded;
}

/** For what checks its arguments at once. */
export function callForPrograms<Result>(call: () => Result): Result {
  try {
    return call();
  } catch (error) {
    throw errorForPrograms(error);
  }
}

/** Rewords the warnings among the items, and the error. */
export function forPrograms<Item extends object>(items: Observable<Item>): Observable<Item> {
  return items.pipe(
    map((item) => (isWarning(item) ? { ...item, message: messageForPrograms(item.message) } : item)),
    catchError((error: unknown) => throwError(() => errorForPrograms(error))),
  );
}

function isWarning(item: object): item is WarningEvent {
  return 'type' in item && item.type === 'warning';
}
