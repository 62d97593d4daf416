import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { BackupError } from '@tool/backup-core';

export const BIN = fileURLToPath(new URL('../bin', import.meta.url));

/** Runs the built command, for jobs that need no server. */
export function command(args: string[], options: SpawnSyncOptions = {}) {
  const { status, stdout, stderr } = spawnSync(`${BIN}/iotdb-backup`, args, { maxBuffer: 1 << 26, ...options });
  return { code: status, stdout: String(stdout), stderr: String(stderr) };
}

export function refusalOf(attempt: () => unknown): BackupError {
  try {
    attempt();
  } catch (error) {
    return error as BackupError;
  }
  throw new Error('it was not refused');
}
