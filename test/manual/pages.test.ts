import { expect, test } from '@jest/globals';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { COMMANDS, tableOf } from '../../packages/backup-command/src/commands.js';

import { HELP as BENCHMARK_HELP } from '../../tools/src/bench/options.js';
import { CHECKOUT } from '../../tools/src/checkout.js';
import { serve } from '../stores/http-proxy.js';
import { BLOCKS, PAGES } from './pages.js';
import { newProject, Sandbox } from './sandbox.js';
import { SCENES } from './scenes.js';

const OPTIONS = Object.keys(COMMANDS).flatMap((name) => Object.entries(tableOf(name)));

/** Of the other programs that the manual names. */
const OTHER_FLAGS = ['--collector', '--expose-gc', '--global', '--hex-blob', '--runInBand'];

const flagsIn = (text: string) => text.match(/(?<![\w-])--[a-z][\w-]*/g) ?? [];
const pageAt = (wanted: string) => PAGES.find(({ path }) => path === wanted);

test('every link leads to a file, and to a heading of it', () => {
  const broken = PAGES.flatMap(({ path, links }) =>
    links
      .filter((link) => {
        if (link.startsWith('https://')) return false;
        const [file, anchor] = link.split('#');
        const linked = file === '' ? path : join(dirname(path), file);
        return anchor === undefined ? !existsSync(join(CHECKOUT, linked)) : !pageAt(linked)?.anchors.includes(anchor);
      })
      .map((link) => `${path}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test('the README or the contents page links to every page', () => {
  const linked = ['README.md', 'docs/README.md'].flatMap((path) =>
    pageAt(path)!.links.map((link) => join(dirname(path), link)),
  );
  expect(PAGES.map(({ path }) => path).filter((path) => !linked.includes(path))).toEqual([]);
});

test('the reference has every command, and every flag with its key', () => {
  const spans = pageAt('docs/reference/command.md')!.inlineCode;
  const words = new Set(spans.flatMap((span) => span.split(' ')));
  const wanted = [
    ...Object.keys(COMMANDS),
    ...OPTIONS.flatMap(([, { flags }]) => flags.slice(0, 1)),
    // Any other key is the flag in camel case.
    ...OPTIONS.filter(([key, { flags }]) => flags.length > 0 && flags[0] !== `--${kebabCase(key)}`).map(([key]) => key),
  ];
  expect([...new Set(wanted)].filter((word) => !words.has(word))).toEqual([]);
});

function kebabCase(key: string) {
  return key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

test('every flag in a sentence exists', () => {
  const known = new Set([...OPTIONS.flatMap(([, { flags }]) => flags), ...flagsIn(BENCHMARK_HELP), ...OTHER_FLAGS]);
  const unknown = PAGES.flatMap(({ path, inlineCode }) =>
    inlineCode
      .flatMap(flagsIn)
      .filter((flag) => !known.has(flag))
      .map((flag) => `${path}: ${flag}`),
  );
  expect(unknown).toEqual([]);
});

test('no block escapes the tests by its language or a misspelt mark', () => {
  const marks = ['not-run', 'apart', 'exit', 'enter', 'background', 'until', 'file', 'output', 'duckdb'];
  const odd = BLOCKS.filter(
    (block) =>
      !['sh', 'crontab', 'ts', 'sql', 'text', 'csv', 'json'].includes(block.language) ||
      Object.keys(block.marks).some((mark) => !marks.includes(mark)),
  );
  expect(odd.map(({ place }) => place)).toEqual([]);
  expect(Object.keys(SCENES).filter((path) => pageAt(path) === undefined)).toEqual([]);
});

test('no example has a password on its command line', () => {
  expect(BLOCKS.filter(({ text }) => /\s(-pw|--password|--to-password)\s/.test(text))).toEqual([]);
});

test.each(BLOCKS.filter(({ marks }) => marks['not-run'] !== undefined))(
  'the block at $place, which cannot be run here, names scripts, files and flags that exist',
  ({ text }) => {
    execFileSync('sh', ['-nc', text]);
    const { scripts } = JSON.parse(readFileSync(join(CHECKOUT, 'package.json'), 'utf8'));
    for (const [, script] of text.matchAll(/npm run (\w+)/g)) expect(scripts).toHaveProperty(script);
    for (const path of text.match(/\b(deploy|test)\/[\w/.-]+/g) ?? [])
      expect([path, existsSync(join(CHECKOUT, path))]).toEqual([path, true]);

    for (const [, flags] of text.matchAll(/^npm run bench(.*)/gm))
      expect(flagsIn(BENCHMARK_HELP)).toEqual(expect.arrayContaining(flagsIn(flags)));
    // The tool itself can always be run.
    expect(text).not.toMatch(/^(iotdb-backup|data-)/m);
  },
);

test('the TypeScript examples compile under the strictest settings', () => {
  const project = newProject();
  const examples = BLOCKS.filter(({ language }) => language === 'ts');
  expect(examples).not.toEqual([]);
  for (const { place, text } of examples) writeFileSync(join(project, `${place.replace(/\W/g, '-')}.ts`), text);
  const compilerOptions = {
    strict: true,
    noUncheckedIndexedAccess: true,
    exactOptionalPropertyTypes: true,
    noUnusedLocals: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'node20',
    types: ['node'],
    typeRoots: [join(CHECKOUT, 'node_modules/@types')],
  };
  writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const tsc = join(CHECKOUT, 'node_modules/typescript/bin/tsc');
  const { status, stdout } = spawnSync(process.execPath, [tsc], { cwd: project, encoding: 'utf8' });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});

test('an example reaches no server and no folder that the test did not give it', async () => {
  const { host, port } = await serve((_incoming, outgoing) => void outgoing.end());
  const sandbox = new Sandbox();
  const output = await sandbox.run(`iotdb-backup export -h ${host}:${port} --all -f monday`, 99);
  expect(output).toContain(`tried to reach ${host}:${port}`);
  expect(() => sandbox.localize('iotdb-backup list -f /srv/monday')).toThrow('may not name /srv/monday');
});
