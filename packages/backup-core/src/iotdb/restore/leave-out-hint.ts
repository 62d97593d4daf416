import { shellWord } from '../../util/shell-word.js';

/** The hint for a column that cannot be stored under its name. */
export function leaveOutHint(column: string): string {
  // That flag takes a list, and trims each name.
  const isListable = !/[,\n\t]/.test(column) && column === column.trim();
  return isListable
    ? `Leave it out with --ignore-fields ${shellWord(column)}, or give it another name in the source.`
    : 'Leave it out with --ignore-fields or --exclude, or give it another name in the source.';
}
