import { refused } from '../../util/errors.js';
import { shellWord } from '../../util/shell-word.js';

const MOST_NAMED = 8;

/** What keeps a restore from beginning. One run names several, so that they can be settled together. */
export class Obstacles {
  private readonly causes: Set<string> = new Set();
  private readonly hints: Set<string> = new Set();
  private others: number = 0;

  get isEmpty(): boolean {
    return this.causes.size === 0;
  }

  add(cause: string, hint: string): void {
    if (this.causes.has(cause)) return;
    if (this.causes.size === MOST_NAMED) this.others++;
    else {
      this.causes.add(cause);
      this.hints.add(hint);
    }
  }

  refuseAny(): void {
    if (this.isEmpty) return;
    const more = this.others > 0 ? [`and ${this.others} more`] : [];
    throw refused([...this.causes, ...more].join('; '), [...this.hints].join(' '));
  }
}

/** The hint for a column that cannot be stored under its name. */
export function leaveOutHint(column: string): string {
  // That flag takes a list, and trims each name.
  const isListable = !/[,\n\t]/.test(column) && column === column.trim();
  return isListable
    ? `Leave it out with --ignore-fields ${shellWord(column)}, or give it another name in the source.`
    : 'Leave it out with --ignore-fields or --exclude, or give it another name in the source.';
}
