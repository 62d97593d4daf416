import { join } from 'node:path';
import { cachedFolder } from './cache.js';
import { findOnPath, MissingProgramError } from './prerequisites.js';
import { run } from './run.js';

/** The path of a program: from PATH, or else from its conda-forge package, installed once into the user's cache. */
export async function condaProgram(program: string, packageName: string): Promise<string> {
  const installed = findOnPath(program);
  if (installed !== undefined) return installed;
  const folder = await cachedFolder(join('iotdb-backup', packageName), async (draft) => {
    if (findOnPath('micromamba') === undefined) {
      throw new MissingProgramError(`micromamba (or ${program} itself)`, {
        linux: '"${SHELL}" <(curl -L micro.mamba.pm/install.sh)',
        mac: 'brew install micromamba',
      });
    }
    await run('micromamba', ['create', '--yes', '--prefix', join(draft, 'env'), '-c', 'conda-forge', packageName]);
  });
  return join(folder, 'env', 'bin', program);
}
