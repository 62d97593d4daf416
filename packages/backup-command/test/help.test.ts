import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { checkOptions, only } from '../../backup-core/src/jobs/options/check.js';
import { COMMANDS, tableOf } from '../src/commands.js';
import { completionsOf } from '../src/completion.js';
import { INTRODUCTIONS } from '../src/examples.js';
import { parseFlags } from '../src/flags.js';
import { COMPLETION_HELP, helpOf, overview } from '../src/help.js';
import { checkIdleFlags } from '../src/idle-flags.js';
import { BIN, command } from './support.js';

const NAMES = Object.keys(COMMANDS);

/** The lines of a text that begin with the program, each as the words that a shell makes of it. */
function commandLinesIn(text: string): string[][] {
  const lines = text.match(/^ {2}iotdb-backup(?:.*\\\n)*.*/gm) ?? [];
  return lines.map((line) =>
    execFileSync('sh', ['-c', `printf '%s\\n' ${line}`], { encoding: 'utf8' })
      .split('\n')
      .slice(1, -1),
  );
}

function expectToBeUnderstood([name, ...args]: string[]) {
  const flags = parseFlags(tableOf(name), args);
  checkOptions(COMMANDS[name].options, only(COMMANDS[name].options, flags));
  expect(checkIdleFlags(name, tableOf(name), flags, flags)).toEqual([]);
}

test('all help fits 80 columns', () => {
  const lines = [overview(), COMPLETION_HELP, ...NAMES.map(helpOf)].join('\n').split('\n');
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
});

test.each(NAMES)('the help of %s has two examples that are understood, and each flag once', (name) => {
  const [help, table] = [helpOf(name), tableOf(name)];
  const examples = commandLinesIn(help);
  expect(examples.map(([first]) => first)).toEqual([name, name]);
  examples.forEach(expectToBeUnderstood);
  const shown = help.match(/(?<=^ {2})-[\w-]+/gm)!;
  const flags = Object.values(table).flatMap((option) => option.flags.slice(0, 1));
  expect(shown.toSorted()).toEqual(flags.toSorted());
  const usual = INTRODUCTIONS[name]!.usual.split(' ').flatMap((key) => table[key].flags.slice(0, 1));
  expect(shown.slice(0, usual.length)).toEqual(usual);
});

test("the overview's examples are understood", () => {
  const examples = commandLinesIn(overview());
  expect(examples).toHaveLength(2);
  examples.forEach(expectToBeUnderstood);
});

test('the program answers for its help and its version, and suggests a command without repeating the word', () => {
  const { version } = JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8'));
  expect(command(['--version'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`iotdb-backup ${version} `),
  });
  expect(command(['help', 'export'])).toEqual({ code: 0, stdout: `${helpOf('export')}\n`, stderr: '' });
  expect(command([])).toEqual({ code: 2, stdout: '', stderr: `${overview()}\n` });
  const stderr = 'error: there is no such command. Did you mean restore?\n';
  expect(command(['retsore'])).toEqual({ code: 2, stdout: '', stderr });
});

test.each([
  ['iotdb-backup re', ['restore']],
  ['iotdb-backup help co', ['copy', 'convert']],
  ['iotdb-backup export -p', ['-p', '-pw', '-pi']],
  ['iotdb-backup restore --if-exists k', ['keep']],
  ['iotdb-backup export -pw -', []],
  ['iotdb-backup export -f ', []],
])('%j is completed to %j', (line, words) => {
  expect(completionsOf(line.split(' '))).toEqual(words);
});

test('bash completes with the script, also for a launcher', () => {
  const script = `eval "$(iotdb-backup completion bash)"
    COMP_WORDS=(data-export -c pa) COMP_CWORD=2
    $(complete -p data-export | sed 's/.*-F \\([^ ]*\\).*/\\1/')
    echo "\${COMPREPLY[@]}"`;
  const env = { ...process.env, PATH: `${BIN}:${process.env.PATH}`, SHELL: '/bin/zsh' };
  expect(execFileSync('bash', ['-c', script], { env, encoding: 'utf8' })).toBe('parquet\n');
  expect(command(['completion', 'zsh']).stdout).toMatch(/^#compdef iotdb-backup\n/);
});
