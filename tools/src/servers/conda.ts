import { join } from 'node:path';
import { cachedFolder } from './cache.js';
import { findOnPath, MissingProgramError } from './prerequisites.js';
import { run } from './run.js';

/** The path of a program: from PATH, or else from its conda-forge package, installed once into the user's cache. */
export async function condaProgram(program: string, packageName: string): Promise<string> {
  return findOnPath(program) ?? join(await condaBin(packageName, `micromamba (or ${program} itself)`), program);
}

/** The folder of the programs of a release of Node, such as `22` or `20.19`. */
export function nodeBin(release: string): Promise<string> {
  return condaBin(`nodejs=${release}`, 'micromamba');
}

async function condaBin(packageName: string, needed: string): Promise<string> {
  const folder = await cachedFolder(join('iotdb-backup', packageName.replace('=', '-')), async (draft) => {
    if (findOnPath('micromamba') === undefined) {
      throw new MissingProgramError(needed, {
        linux: '"${SHELL}" <(curl -L micro.mamba.pm/install.sh)',
        mac: 'brew install micromamba',
      });
    }
    await run('micromamba', ['create', '--yes', '--prefix', join(draft, 'env'), '-c', 'conda-forge', packageName]);
  });
  return join(folder, 'env', 'bin');
}
