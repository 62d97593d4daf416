import type { BackupError, OptionTable } from '@tool/backup-core';
import { didYouMean } from '@tool/backup-core/with-flags';
import { COMMANDS, tableOf } from './commands.js';
import { usage } from './usage.js';

/** What is said of a command or a flag that does not exist. A word that may be part of a password is never shown. */

/** What other backup tools call our commands. */
const OTHER_NAMES: ReadonlyMap<string, string> = new Map([
  ['check', 'verify'],
  ['dump', 'export'],
  ['forget', 'prune'],
  ['load', 'import'],
  ['ls', 'list'],
  ['snapshots', 'list'],
  ['stats', 'status'],
]);

export function unknownCommand(name: string): BackupError {
  const names = Object.keys(COMMANDS);
  const all = `The commands are ${names.join(', ')}.`;
  if (name.startsWith('-')) return usage('the first word must be a command', all);
  if (name === 'init') return usage('there is no such command', 'The first backup makes its repository.');
  const ours = OTHER_NAMES.get(name);
  const hint = ours ? `Did you mean ${ours}?` : didYouMean(name, [...names, 'completion', 'help', 'version']);
  return usage('there is no such command', hint ?? all);
}

/** `name` is the flag as the parser gives it, without its dashes and its value. */
export function unknownFlag(name: string, table: OptionTable, args: readonly string[]): BackupError {
  const at = args.findIndex((word) => word.startsWith('-') && word.replace(/^-+/, '').split('=')[0] === name);
  const typed = args.at(at)?.split('=')[0] ?? '';
  const flags = flagsOf(table);
  const secretFlags = Object.values(table).flatMap((option) => (option.isSecret ? option.flags : []));
  // A password with a space in it, and no quotes around it, goes on in the next word.
  const followsSecret = secretFlags.some((flag) => args[at - 2] === flag || args[at - 1]?.startsWith(`${flag}=`));
  const takers = Object.keys(COMMANDS).filter((command) => flagsOf(tableOf(command)).includes(typed));
  if (takers.length > 0) return usage(`this command has no flag ${typed}`, `It is for ${takers.join(', ')}.`);
  const hint = didYouMean(name, flags);
  const gluedTo = secretFlags.find((flag) => typed.startsWith(flag));
  if (gluedTo && !(hint && typed.startsWith(`${gluedTo}-`))) return usage(`${gluedTo} needs a space before its value`);
  const looksLikeAFlag =
    /^(?:--[a-z][a-z\d]*(?:-[a-z\d]+)*|-[a-oq-z])$/.test(typed) && !/^--(?:to-)?pa?s*w/.test(typed);
  if (looksLikeAFlag && !followsSecret) return usage(`there is no flag ${typed} for this command`, hint);
  if (hint) return usage('there is no such flag', hint);
  return usage(`word ${at + 1} after the command is no flag of it, and is not shown in case it holds a password`);
}

function flagsOf(table: OptionTable): string[] {
  return Object.values(table).flatMap(({ flags }) => flags);
}
