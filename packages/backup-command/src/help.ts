import type { OptionTable } from '@tool/backup-core';
import { COMMANDS } from './commands.js';

const COLUMN = 34;

function row(left: string, right: string): string {
  return left.length < COLUMN - 2 ? `  ${left.padEnd(COLUMN - 2)}${right}` : `  ${left}\n${' '.repeat(COLUMN)}${right}`;
}

export function overview(): string {
  const commands = Object.entries(COMMANDS).map(([name, { purpose }]) => `  ${name.padEnd(10)}${purpose}`);
  return [
    'Usage: iotdb-backup COMMAND [flags]',
    '',
    ...commands,
    '',
    'iotdb-backup COMMAND --help lists the flags.',
  ].join('\n');
}

export function helpOf(name: string, table: OptionTable): string {
  const rows = Object.values(table)
    .filter(({ flags, isPositional }) => flags.length > 0 || isPositional)
    .map(({ flags, placeholder, help }) =>
      row([flags.slice(0, 2).join(', '), placeholder].filter(Boolean).join(' '), help),
    );
  return [`iotdb-backup ${name}: ${COMMANDS[name].purpose}`, '', ...rows].join('\n');
}
