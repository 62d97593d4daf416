import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { CHECKOUT } from '../../tools/src/checkout.js';
import { readPackageJson, thirdPartyDependencies } from '../../tools/src/packaging/dependencies.js';
import { loginFlags } from '../support/command.js';
import { contentsOf, erase, open, run } from '../support/iotdb.js';
import { source, target, tempFolder } from '../support/servers.js';

const [clone, prefix, fromTarball, fromGit, elsewhere] = Array.from({ length: 5 }, tempFolder);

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

/** The one `sh` block of the README that has these words. */
function readmeLines(words: string) {
  const readme = readFileSync(join(CHECKOUT, 'README.md'), 'utf8');
  const blocks = [...readme.matchAll(/^```sh.*\n([^]*?)^```/gm)].filter(([, lines]) => lines.includes(words));
  expect(blocks).toHaveLength(1);
  return blocks[0][1].replaceAll('/path/to/checkout', clone);
}

/** A repository of the work tree as it is now, with nothing installed or built. */
async function cloneWorkTree() {
  const files = (await shell(CHECKOUT, 'git ls-files -z --cached --others --exclude-standard')).split('\0');
  for (const file of files)
    if (file && existsSync(join(CHECKOUT, file))) cpSync(join(CHECKOUT, file), join(clone, file));
  const author = '-c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false';
  await shell(clone, `git init -q; git add -A; git ${author} commit -qm snapshot`);
}

test('the root package declares exactly what the two packages need', () => {
  // `pnpm sync-dependencies` mends a difference.
  expect(readPackageJson('.').dependencies).toEqual(thirdPartyDependencies());
});

test('the lockfile names no registry', () => {
  expect(readFileSync(join(CHECKOUT, 'pnpm-lock.yaml'), 'utf8')).not.toMatch(/tarball:|registry:/);
});

describe("installed by the README's lines", () => {
  const exportFlags = `${loginFlags(source).join(' ')} -i 'root.installed.**'`;

  beforeAll(async () => {
    await cloneWorkTree();
    for (const project of [fromTarball, fromGit]) writeFileSync(join(project, 'package.json'), '{ "private": true }');
    await Promise.all([
      shell(clone, readmeLines('npm pack')).then(() => shell(fromTarball, readmeLines('@file:'))),
      shell(fromGit, readmeLines('@git+file:')),
    ]);
    const server = await open(source);
    await erase(server);
    await run(server, "insert into root.installed.d1(time, weight, note) values (1, 2.5, 'a'), (2, 3.5, 'b')");
  });

  test.each([
    ['gzip', '.sh'],
    ['snappy', ''],
    ['lz4', ''],
    ['parquet', ''],
    ['avro', ''],
  ])('the global commands back up and restore %s, as data-export%s', async (format, ending) => {
    const [from, to] = [await open(source), await open(target)];
    await erase(to);
    await shell(
      elsewhere,
      `data-export${ending} ${exportFlags} -f ${format} -c ${format}
       iotdb-backup verify -f ${format}
       data-import${ending} ${loginFlags(target).join(' ')} -f ${format}`,
    );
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
    const consumer = (folder: string) => `
      const options: core.ExportOptions = ${JSON.stringify({ ...source, include: ['root.installed.**'], folder })};
      void rxjs.lastValueFrom(core.exportData(options)).then((event: core.JobEvent) => {
        if (event.type === 'summary') console.log(event.points.toFixed());
      });
      // @ts-expect-error The types are real ones.
      export const wrong: core.ExportOptions = { ...options, folder: 1 };`;

    test('has the commands', async () => {
      await shell(
        project,
        `npx --no -- data-export ${exportFlags} -f by-command; npx --no -- iotdb-backup verify -f by-command`,
      );
      expect(existsSync(join(project, 'by-command', '1.csv'))).toBe(true);
    });

    test('has the library by import and by require, with types', async () => {
      const imports = "import * as core from '@tool/backup-core'; import * as rxjs from 'rxjs';";
      const requires = "import core = require('@tool/backup-core'); import rxjs = require('rxjs');";
      writeFileSync(join(project, 'use.mts'), imports + consumer('by-import'));
      writeFileSync(join(project, 'use.cts'), requires + consumer('by-require'));
      const tsc = `node '${join(CHECKOUT, 'node_modules/typescript/bin/tsc')}' --strict --module node20 --lib es2023`;
      const nodeTypes = `--types node --typeRoots '${join(CHECKOUT, 'node_modules/@types')}'`;
      expect(await shell(project, `${tsc} ${nodeTypes} use.mts use.cts; node use.mjs; node use.cjs`)).toBe('4\n4\n');
    });
  });
});
