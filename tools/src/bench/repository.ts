import { localStore } from '../../../packages/backup-core/dist/index.js';
import { newRunId } from '../../../packages/backup-core/dist/repository/packed/names.js';
import { listRecords, readRecord, writeRecord } from '../../../packages/backup-core/dist/repository/packed/records.js';
import { ours, type Trial } from './trial.js';

export const MANY_BACKUPS = 5000;
const APART_MS = 600_000;

/** A first backup, one that finds nothing new, and a restore. `withMany` then times the commands that list backups. */
export async function repositoryJobs(trial: Trial, runs: number, withMany: boolean): Promise<void> {
  const { source, target } = trial.lab;
  const repo = trial.folder('repository');
  const onRepository = (verb: string, ...flags: readonly string[]): string[] =>
    ours('iotdb-backup', verb, '--repo', repo, ...flags);
  const command = onRepository('backup', ...source.flags, ...trial.workload.selection);
  if (!(await trial.measure({ name: 'backup', runs, command, server: source, folder: repo }))) return;
  await trial.measure({ name: 'backup with nothing new', runs, command, server: source });
  await trial.restore({ name: 'restore', runs, command: onRepository('restore', ...target.flags) });
  await trial.measure({ name: 'verify --repo', runs: 1, command: onRepository('verify') });
  if (!withMany) return;
  await repeatLastBackup(repo);
  for (const verb of ['list', 'status'])
    await trial.measure({ name: `${verb} of ${MANY_BACKUPS} backups`, runs, command: onRepository(verb) });
}

/** Gives it earlier records, as if the server had not changed for a month. */
async function repeatLastBackup(repo: string): Promise<void> {
  const root = localStore(repo);
  const records = await listRecords(root);
  const [last] = records.slice(-1);
  const body = await readRecord(root, last);
  if (!body) throw new Error(`${repo} has lost its last backup`);
  const { isEncrypted, root: index, uses } = body;
  for (let count = records.length; count < MANY_BACKUPS; count++) {
    const times = { startedMs: last.startedMs - count * APART_MS, finishedMs: last.finishedMs - count * APART_MS };
    const record = { ...last, ...times, sequence: 0, id: count.toString(16).padStart(12, '0'), run: newRunId() };
    await writeRecord(root, record, { isEncrypted, root: index, uses });
  }
}
