import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { shellWord } from '../../backup-core/src/util/shell-word.js';
import { COMMANDS } from '../src/commands.js';
import { parseFlags } from '../src/flags.js';

const CHECKOUT = new URL('../../../', import.meta.url);

/** After a flag, or around a pattern in a sentence. Text that sh would change between double quotes is let through. */
const SINGLE_QUOTED = /(?:^|[\s`])--?[a-z][a-z-]* '(?![,;)])(?:[^'$`"\\!]|\$\{[^}]*\})+'|[a-z] 'root\.[^']*\*[^']*'/;

test('no manual, help or hint has single quotes where cmd.exe needs double ones', () => {
  const inFolders = ['docs', 'packages/backup-core/src', 'packages/backup-command/src'].flatMap((folder) =>
    readdirSync(new URL(folder, CHECKOUT), { recursive: true }).map((name) => `${folder}/${name}`),
  );
  const files = ['README.md', 'CHANGELOG.md', ...inFolders].filter((name) => /\.(md|ts)$/.test(name));
  const lines = files.flatMap((file) => readFileSync(new URL(file, CHECKOUT), 'utf8').split('\n'));
  expect(lines.filter((line) => SINGLE_QUOTED.test(line))).toEqual([]);
  for (const line of ["-w 'time > 1'", "with --rename '${name}=b'.", "such as 'root.**'"])
    expect(line).toMatch(SINGLE_QUOTED);
});

test('sh reads a word of a hint as the text that it was made of', () => {
  const texts = ['a b', 'root.*', "it's", '$HOME', 'root.`a.b`', '"a b"=c', 'a\\', `'$'`, ''];
  const script = `printf '%s\\n' ${texts.map((text) => shellWord(text, 'linux')).join(' ')}`;
  expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' })).toBe(`${texts.join('\n')}\n`);
  expect(shellWord('a > b', 'linux')).toBe('"a > b"');
});

test.each([
  ['root.`a.b`', '"root.`a.b`"'],
  ['"a&b"=c', '"""a&b""=c"'],
  ['a\\b\\', '"a\\b\\\\"'],
])('on Windows, %s is written %s', (text, word) => {
  expect(shellWord(text, 'win32')).toBe(word);
});

test('single quotes that cmd.exe left are taken off where they can mean nothing else', () => {
  const line = `-i 'root.**' --exclude root.\`'a'\` --table 'db.*' --rename 'a=b' -pw 'secret' -f 'out' --ignore-fields 'x'`;
  expect(parseFlags(COMMANDS.export.options, line.split(' '))).toEqual({
    include: ['root.**'],
    exclude: ["root.`'a'`"],
    table: ['db.*'],
    rename: ['a=b'],
    password: "'secret'",
    folder: "'out'",
    ignoreFields: ["'x'"],
  });
});
