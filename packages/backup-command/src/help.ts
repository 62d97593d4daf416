import type { Option, OptionTable } from '@tool/backup-core';
import { COMMANDS, PROGRAM, tableOf } from './commands.js';
import { INTRODUCTIONS } from './examples.js';
import { FLAG_GROUPS } from './flag-groups.js';
import { wrapBeside } from './wrap.js';

const COLUMNS = 80;
const COMMAND_COLUMNS = 14;
const FLAG_COLUMNS = 28;

export const COMPLETION_HELP = `Print a script with which a shell completes commands, flags and formats.

Usage: ${PROGRAM} completion bash|zsh

Examples:
  # In ~/.bashrc
  source <(${PROGRAM} completion bash)

  # In ~/.zshrc, after compinit
  source <(${PROGRAM} completion zsh)`;

export function overview(): string {
  const rows = (purposes: readonly (readonly [string, string])[]): string[] =>
    purposes.flatMap(([name, purpose]) => row(name, purpose, COMMAND_COLUMNS));
  return [
    'Back up, restore, export, import and copy the data of Apache IoTDB.',
    '',
    `Usage: ${PROGRAM} COMMAND [flags]`,
    '',
    'Commands:',
    ...rows(Object.entries(COMMANDS).map(([name, { purpose }]) => [name, purpose])),
    '',
    ...rows([
      ['help', `show the examples and flags of a command: ${PROGRAM} help export`],
      ['completion', 'print a script for completion in bash or zsh'],
      ['version', 'show the version'],
    ]),
    '',
    'A first backup and its restore:',
    `  ${PROGRAM} backup  --repo backups -h db1 -P --all`,
    `  ${PROGRAM} restore --repo backups -h db2 -P`,
  ].join('\n');
}

export function helpOf(name: string): string {
  const table = tableOf(name);
  const { usual = '', examples = [] } = INTRODUCTIONS[name] ?? {};
  const words = Object.values(table).flatMap(({ isPositional, placeholder }) => (isPositional ? [placeholder] : []));
  const purpose = COMMANDS[name].purpose.replace(/^./, (first) => first.toUpperCase());
  const exampleLines = examples.map(
    ([what, flags]) => `  # ${what}\n  ${PROGRAM} ${name} ${flags.replaceAll('\n', ' \\\n    ')}`,
  );
  return [
    wrapBeside('', `${purpose}.`, COLUMNS).join('\n'),
    ['Usage:', PROGRAM, name, ...words, '[flags]'].join(' '),
    `Examples:\n${exampleLines.join('\n\n')}`,
    ...sectionsOf(table, usual).map(([title, options]) => [`${title}:`, ...options.flatMap(flagRow)].join('\n')),
    ...('password' in table ? ['The password may also come from IOTDB_PASSWORD in the environment.'] : []),
  ].join('\n\n');
}

/** Each option once, in the first section that names it. */
function sectionsOf(table: OptionTable, usual: string): [string, Option[]][] {
  const left = new Set(Object.keys(table).filter((key) => table[key].flags.length > 0 || table[key].isPositional));
  const sections: [string, Option[]][] = [];
  for (const [title, keys] of Object.entries({ 'Usual flags': usual, ...FLAG_GROUPS, Other: [...left].join(' ') })) {
    const options = keys.split(' ').flatMap((key) => (left.delete(key) ? table[key] : []));
    if (options.length > 0) sections.push([title, options]);
  }
  return sections;
}

function flagRow({ flags, placeholder, help }: Option): string[] {
  // The other spellings are there for the Java tool's scripts.
  const names = flags.slice(0, 2).filter((flag, at) => at === 0 || flag.startsWith('--'));
  return row([names.join(', '), placeholder].filter(Boolean).join(' '), help, FLAG_COLUMNS);
}

function row(left: string, right: string, leftColumns: number): string[] {
  const label = `  ${left}  `;
  if (label.length <= leftColumns) return wrapBeside(label.padEnd(leftColumns), right, COLUMNS);
  return [label.trimEnd(), ...wrapBeside(' '.repeat(leftColumns), right, COLUMNS)];
}
