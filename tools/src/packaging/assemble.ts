// Lays both built packages out in the root's dist/, as the one package that users install.
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CHECKOUT, CORE } from '../checkout.js';
import { readPackageJson, thirdPartyDependencies } from './dependencies.js';

const DIST = join(CHECKOUT, 'dist');

if (!isDeepStrictEqual(readPackageJson('.').dependencies, thirdPartyDependencies())) {
  throw new Error("the root's dependencies are out of date; run: pnpm sync-dependencies");
}

// The library is also packed by itself, and npm takes only what lies in its folder.
cpSync(join(CHECKOUT, 'LICENSE'), join(CORE, 'LICENSE'));

rmSync(DIST, { recursive: true, force: true });

const core = join(DIST, 'node_modules', '@tool', 'backup-core');
for (const name of ['dist', 'package.json']) cpSync(join(CORE, name), join(core, name), { recursive: true });
// An entry in `exports` may not lead into node_modules.
for (const ending of ['.js', '.d.ts']) {
  writeFileSync(join(DIST, `core${ending}`), "export * from '@tool/backup-core';\n");
  writeFileSync(join(DIST, `with-flags${ending}`), "export * from '@tool/backup-core/with-flags';\n");
}

for (const folder of ['bin', join('dist', 'bundle')])
  cpSync(join(CHECKOUT, 'packages', 'backup-command', folder), join(DIST, 'command', folder), { recursive: true });
