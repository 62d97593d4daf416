import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { IMPORT_OPTIONS } from '@tool/backup-core';
import { CHECKOUT } from '../../tools/src/checkout.js';
import { readPackageJson, thirdPartyDependencies } from '../../tools/src/packaging/dependencies.js';
import { nodeBin } from '../../tools/src/servers/conda.js';
import { scriptWith } from '../manual/pages.js';
import { loginFlags } from '../support/command.js';
import { contentsOf, erase, open, run } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';

const [clone, prefix, fromTarball, fromGit, libraryAlone] = Array.from({ length: 5 }, tempFolder);

const NODES = ['20.19', '22', '24'];
const LIBRARY_TARBALL = join(clone, 'tool-backup-core-0.1.0.tgz');
const TOOLS = join(CHECKOUT, 'node_modules', '.bin');

/** A user's shell: without what `npm test` adds, and with a global prefix of its own. */
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_)|NODE_PATH)/.test(name))),
  PATH: [join(prefix, 'bin'), ...process.env.PATH!.split(':').filter((each) => !each.includes('node_modules'))].join(
    ':',
  ),
  XDG_STATE_HOME: tempFolder(),
  npm_config_local_prefix: undefined,
  npm_config_global_prefix: undefined,
  npm_config_prefix: prefix,
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
};

function shell(cwd: string, script: string): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile('sh', ['-ec', script], { cwd, env, maxBuffer: Infinity }, (error, stdout, stderr) =>
      error ? reject(new Error(`${script}\n${(stdout + stderr).slice(-4000)}`)) : resolve(stdout),
    );
  });
}

/** Runs a script with one release of Node. */
async function shellOn(node: string, cwd: string, script: string): Promise<string> {
  return shell(cwd, `PATH='${await nodeBin(node)}':$PATH; node --version | grep -q '^v${node}\\.'; ${script}`);
}

const linesWith = (words: string) => scriptWith(words).replaceAll('/path/to/checkout', clone);

/** A repository of the work tree as it is now, with nothing installed or built. */
async function cloneWorkTree() {
  const files = (await shell(CHECKOUT, 'git ls-files -z --cached --others --exclude-standard')).split('\0');
  for (const file of files)
    if (file && existsSync(join(CHECKOUT, file))) cpSync(join(CHECKOUT, file), join(clone, file));
  const author = '-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false';
  await shell(clone, `git init -q; git add -A; git ${author} commit -qm snapshot`);
}

/** Saves compiling the same sources twice. The install from a git URL gets none of this, and builds from nothing. */
function copyCompiled() {
  for (const project of ['packages/backup-core', 'packages/backup-command', 'tools'])
    for (const name of ['dist', 'tsconfig.tsbuildinfo'])
      cpSync(join(CHECKOUT, project, name), join(clone, project, name), { recursive: true });
}

/** Compiles the programs of `consumer/` in a project, as strictly as TypeScript can. */
async function compileConsumer(project: string, flags = '--skipLibCheck') {
  cpSync(join(CHECKOUT, 'test/packaging/consumer'), project, { recursive: true });
  const strict = '--strict --noUncheckedIndexedAccess --exactOptionalPropertyTypes --module node20 --lib es2023';
  const nodeTypes = `--types node --typeRoots '${join(CHECKOUT, 'node_modules/@types')}'`;
  await shell(project, `'${TOOLS}/tsc' ${strict} ${nodeTypes} ${flags} *.mts *.cts`);
}

/** Runs the compiled programs, which export by `import` and by `require`. */
async function expectLibraryWorks(node: string, project: string) {
  const args = `${source.host}:${source.port} ${source.password}`;
  const output = await shellOn(
    node,
    project,
    `node by-import.mjs ${args} a${node}; node by-require.cjs ${args} b${node}`,
  );
  expect(output).toMatch(/^4\n.*with `overwrite`\.\n4\n$/);
}

test('the root package declares exactly what the two packages need', () => {
  // `pnpm sync-dependencies` mends a difference.
  expect(readPackageJson('.').dependencies).toEqual(thirdPartyDependencies());
});

test('the lockfile names no registry', () => {
  expect(readFileSync(join(CHECKOUT, 'pnpm-lock.yaml'), 'utf8')).not.toMatch(/tarball:|registry:/);
});

describe("installed by the manual's lines", () => {
  const exportFlags = `${loginFlags(source).join(' ')} -i 'root.installed.**'`;

  beforeAll(async () => {
    await cloneWorkTree();
    copyCompiled();
    for (const project of [fromTarball, fromGit, libraryAlone])
      writeFileSync(join(project, 'package.json'), '{ "private": true }');
    const installTarballs = async () => {
      await shell(clone, linesWith('--global'));
      await shell(fromTarball, linesWith('@file:'));
      const [pack, install] = linesWith('./packages/backup-core').split('\n');
      await shell(clone, pack);
      await shell(libraryAlone, install);
    };
    await Promise.all([installTarballs(), shell(fromGit, linesWith('@git+file:')), ...NODES.map(nodeBin)]);
    const server = await open(source);
    await erase(server);
    await run(server, "insert into root.installed.d1(time, weight, note) values (1, 2.5, 'a'), (2, 3.5, 'b')");
  }, 600_000);

  test.each([
    ['20.19', '.sh'],
    ['22', ''],
    ['24', ''],
  ])('on Node %s, the global commands back up, convert and restore, as data-export%s', async (node, ending) => {
    const [from, to] = [await open(source), await open(target)];
    await erase(to);
    const output = await shellOn(
      node,
      tempFolder(),
      `exec 2>&1
       data-export${ending} ${exportFlags} -f gzip -c gzip
       last=gzip
       for format in snappy lz4 parquet avro; do iotdb-backup convert -f $last --to $format -c $format; last=$format; done
       iotdb-backup verify -f avro
       data-import${ending} ${loginFlags(target).join(' ')} -f avro`,
    );
    expect(output).not.toMatch(/\(node:\d+\)/);
    const restored = await contentsOf(to, 'root.installed');
    expect(restored['root.installed.d1.weight']).toMatch(/^2 points/);
    expect(restored).toEqual(await contentsOf(from, 'root.installed'));
  });

  test.each(['iotdb-backup', 'data-export', 'data-import', 'data-export.sh', 'data-import.sh'])(
    '%s is a Node script, since npm on Windows runs the program that its first line names',
    (name) => {
      expect(readFileSync(join(prefix, 'bin', name), 'utf8')).toMatch(/^#!\/usr\/bin\/env node\n/);
    },
  );

  describe.each([
    ['the tarball', fromTarball],
    ['a git URL', fromGit],
  ])('a project that installs from %s', (_, project) => {
    test('has the commands', async () => {
      await shell(
        project,
        `npx --no -- data-export ${exportFlags} -f by-command; npx --no -- iotdb-backup verify -f by-command`,
      );
      expect(existsSync(join(project, 'by-command', '1.csv'))).toBe(true);
    });

    test('has the library by import and by require, with types', async () => {
      await compileConsumer(project);
      await expectLibraryWorks(NODES[0], project);
    });
  });

  describe('the library by itself', () => {
    const installed = join(libraryAlone, 'node_modules', '@tool', 'backup-core');

    beforeAll(() => compileConsumer(libraryAlone, ''));

    test('has its licence, and nothing of the command', () => {
      expect(existsSync(join(installed, 'LICENSE'))).toBe(true);
      for (const name of ['yargs', 'yargs-parser', 'winston', '.bin/iotdb-backup']) {
        expect([name, existsSync(join(fromTarball, 'node_modules', name))]).toEqual([name, true]);
        expect([name, existsSync(join(libraryAlone, 'node_modules', name))]).toEqual([name, false]);
      }
    });

    test.each(NODES)('works on Node %s, and has all that it may load', async (node) => {
      await expectLibraryWorks(node, libraryAlone);
      expect(Number(await shellOn(node, libraryAlone, 'node every-module.mjs'))).toBeGreaterThan(300);
    });

    test("declares a job's options as an interface, each with its help", () => {
      const declarations = readFileSync(join(installed, 'dist', 'public', 'options.d.ts'), 'utf8');
      const [body] = /^export interface RestoreOptions \{\n[^]*?^\}/m.exec(declarations)!;
      const documented = Array.from(body.matchAll(/\*\/\n +readonly (\w+)/g), ([, key]) => key);
      expect([...documented, 'folder'].sort()).toEqual(Object.keys(IMPORT_OPTIONS).sort());
      expect(body).toContain(
        '/** PEM certificates to trust; implies `tls`. */\n  readonly tlsCa?: string | undefined;',
      );
    });

    test('passes publint and attw', async () => {
      expect(await shell(clone, `'${TOOLS}/publint' run --strict '${LIBRARY_TARBALL}'`)).toContain('All good');
      // That rule is for releases of Node that cannot require an ES module, which the package does not support.
      const flags = '--ignore-rules cjs-resolves-to-esm --no-definitely-typed';
      expect(await shell(clone, `'${TOOLS}/attw' ${flags} '${LIBRARY_TARBALL}'`)).toContain('No problems found');
    });
  });
});
