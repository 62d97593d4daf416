import { timeZone } from '../../model/time-zone.js';
import type { ChosenEvent } from '../../pipeline/events.js';
import type { JobContext } from '../../pipeline/job-context.js';
import type { PackedRepository } from '../../repository/packed/packed-repository.js';
import { holdStored } from '../../repository/packed/read/open-backup.js';
import { backupWithId, byJob, listBackups, ofJob, type StoredBackup } from '../../repository/packed/stored-backups.js';
import { selectionText } from '../../selection/history.js';
import { parseTimeCondition } from '../../selection/time-condition.js';
import { hasCode, messageOf, someOf, usage } from '../../util/errors.js';
import type { FromRepositoryOptions } from '../options/options.js';
import { chosenEventOf, describeJob, type JobItem } from './describe.js';

export type Choice = Pick<FromRepositoryOptions, 'backup' | 'asOf' | 'job' | 'timeZone'>;

/** The latest whole backup, that of `--backup`, or the last by `--as-of`. It never guesses between jobs. */
export async function chooseBackup(repository: PackedRepository, choice: Choice): Promise<StoredBackup> {
  const { location } = repository;
  if (choice.backup !== undefined && choice.asOf !== undefined)
    throw usage('--backup and --as-of do not go together', 'Give one of them.');
  const byMs = choice.asOf === undefined ? Infinity : parseAsOf(choice.asOf, choice.timeZone);
  const all = ofJob(await listBackups(repository.root), choice.job, location);
  if (choice.backup !== undefined && choice.backup !== 'latest') return backupWithId(all, choice.backup, location);
  const whole = all.filter(({ isWhole }) => isWhole);
  const jobs = [...byJob(whole).values()];
  if (jobs.length === 0) throw usage(`${location} has no finished backup`, '"iotdb-backup status" shows its runs.');
  if (jobs.length > 1) {
    const described: string[] = [];
    for (const own of jobs) described.push(jobText(await describeJob(repository, own)));
    throw usage(
      `${location} holds backups of ${jobs.length} servers or selections: ${someOf(described, 10)}`,
      'Say which with --job, or with --backup.',
    );
  }
  const chosen = whole.findLast(({ finishedMs }) => finishedMs <= byMs);
  if (chosen) return chosen;
  const [asked, first] = [byMs, whole[0].finishedMs].map((ms) => new Date(ms).toISOString());
  throw usage(
    `no backup had finished by ${asked}: the first did at ${first}`,
    'Give a later time. -tz gives its zone.',
  );
}

/** Whether the options name one backup, by its id or by a time. */
export function namesOneBackup({ backup, asOf }: Choice): boolean {
  return (backup ?? asOf) !== undefined;
}

/** The one backup that is chosen, or else all that are whole. */
export async function chooseBackups(repository: PackedRepository, choice: Choice): Promise<StoredBackup[]> {
  if (namesOneBackup(choice)) return [await chooseBackup(repository, choice)];
  return ofJob(await listBackups(repository.root), choice.job, repository.location).filter(({ isWhole }) => isWhole);
}

function jobText({ job, server, selection }: JobItem): string {
  return selection ? `${job} (${server?.address ?? 'files'}, ${selectionText(selection)})` : job;
}

/** In epoch milliseconds. It is spelled as a time in `-w` is. */
function parseAsOf(text: string, zoneName: string | undefined): number {
  const clock = { precision: 'ms', zone: timeZone(zoneName), nowMs: Date.now() } as const;
  try {
    const last = Number(parseTimeCondition(`time <= ${text}`, clock).at(0)?.last);
    if (!Number.isNaN(new Date(last).getTime())) return last;
  } catch (error) {
    // A local time that occurs twice has its own message.
    if (!messageOf(error).startsWith('-w')) throw error;
  }
  throw usage(`--as-of ${text} is not a time`, 'Write 2027-03-03T14:04, with Z or +08:00 if need be, or "now() - 2h".');
}

/** Says which backup it takes, keeps that from being pruned while `run` lasts, and leaves a note of any damage that it meets. */
export async function runOnChosen(
  repository: PackedRepository,
  choice: Choice,
  context: JobContext,
  emit: (event: ChosenEvent) => void,
  run: (id: string) => Promise<void>,
): Promise<void> {
  const backup = await chooseBackup(repository, choice);
  const release = await holdStored(repository, backup);
  try {
    context.signal.throwIfAborted();
    emit(chosenEventOf(backup));
    await run(backup.id);
  } catch (error) {
    await noteIfDamage(repository, error, context);
    throw error;
  } finally {
    await release();
  }
}

/** Never fails, since the job's own failure is the one to report. */
export async function noteIfDamage(repository: PackedRepository, error: unknown, context: JobContext): Promise<void> {
  if (!hasCode(error, 'DAMAGED')) return;
  const { noteDamageIn } = await import('../../repository/packed/check/check-packs.js');
  await noteDamageIn(repository, error, context).catch(() => undefined);
}
