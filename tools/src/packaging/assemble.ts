// Lays both built packages out in the root's dist/, as the one package that users install.
import { cpSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CHECKOUT } from '../checkout.js';
import { readPackageJson, thirdPartyDependencies } from './dependencies.js';

const DIST = join(CHECKOUT, 'dist');

/** The compiler leaves the output of a source that is gone, so only what still has one is copied. */
function copyLibrary(to: string): void {
  const folder = join(CHECKOUT, 'packages', 'backup-core');
  const built = join(folder, 'dist');
  const hasSource = (path: string): boolean =>
    existsSync(join(folder, 'src', relative(built, path).replace(/\.(d\.ts|js)$/, '.ts')));
  cpSync(built, join(to, 'dist'), { recursive: true, filter: hasSource });
}

if (!isDeepStrictEqual(readPackageJson('.').dependencies, thirdPartyDependencies())) {
  throw new Error("the root's dependencies are out of date; run: pnpm sync-dependencies");
}

rmSync(DIST, { recursive: true, force: true });

const core = join(DIST, 'node_modules', '@tool', 'backup-core');
copyLibrary(core);
cpSync(join(CHECKOUT, 'packages', 'backup-core', 'package.json'), join(core, 'package.json'));
// An entry in `exports` may not lead into node_modules.
for (const file of ['core.js', 'core.d.ts']) writeFileSync(join(DIST, file), "export * from '@tool/backup-core';\n");

for (const folder of ['bin', join('dist', 'bundle')])
  cpSync(join(CHECKOUT, 'packages', 'backup-command', folder), join(DIST, 'command', folder), { recursive: true });
