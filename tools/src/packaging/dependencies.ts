import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from '../checkout.js';

type Dependencies = Record<string, string>;

interface PackageJson {
  readonly name: string;
  readonly version: string;
  readonly license: string;
  readonly dependencies?: Dependencies;
}

export function readPackageJson(folder: string): PackageJson {
  return JSON.parse(readFileSync(join(CHECKOUT, folder, 'package.json'), 'utf8')) as PackageJson;
}

/** What the two packages need from others. npm reads only the root's list, and does so before any script has run. */
export function thirdPartyDependencies(): Dependencies {
  const ranges = new Map<string, string>();
  for (const folder of ['packages/backup-core', 'packages/backup-command']) {
    for (const [name, range] of Object.entries(readPackageJson(folder).dependencies ?? {})) {
      if ((ranges.get(name) ?? range) !== range) throw new Error(`the packages ask for different versions of ${name}`);
      if (!range.startsWith('workspace:')) ranges.set(name, range);
    }
  }
  return Object.fromEntries([...ranges].sort(([left], [right]) => (left < right ? -1 : 1)));
}
