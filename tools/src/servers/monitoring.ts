import { execFileSync, spawnSync } from 'node:child_process';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cachedFolder } from './cache.js';
import { findOnPath, MissingProgramError } from './prerequisites.js';
import { run } from './run.js';

/** The programs that check the files in deploy/. */

/**
 * From PATH, or else unpacked from Debian's package into the user's cache. Installing that package would start a
 * server, and the one of conda-forge lacks the program.
 */
export async function promtool(): Promise<string> {
  const installed = findOnPath('promtool');
  if (installed !== undefined) return installed;
  const folder = await cachedFolder(join('iotdb-backup', 'promtool'), async (draft) => {
    // Newer releases of Debian give it a package of its own.
    const name = ['promtool', 'prometheus'].find(isKnownToApt);
    if (name === undefined)
      throw new MissingProgramError('promtool', { linux: 'sudo apt-get update', mac: 'brew install prometheus' });
    execFileSync('apt-get', ['download', name], { cwd: draft, stdio: 'pipe' });
    const archive = join(draft, (await readdir(draft))[0]);
    await run('dpkg-deb', ['--extract', archive, draft]);
    await rm(archive);
  });
  return join(folder, 'usr', 'bin', 'promtool');
}

function isKnownToApt(name: string): boolean {
  const { status, stdout } = spawnSync('apt-cache', ['show', name], { encoding: 'utf8' });
  return status === 0 && stdout.includes('Filename:');
}

export function systemdAnalyze(): string {
  const installed = findOnPath('systemd-analyze');
  if (installed !== undefined) return installed;
  throw new MissingProgramError('systemd-analyze', {
    linux: 'sudo apt-get install systemd',
    mac: 'a Linux container, since macOS has no systemd',
  });
}
