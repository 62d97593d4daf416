import {
  type CheckedItem,
  type ChosenEvent,
  type DecisionItem,
  type HoldingItem,
  type JobItem,
  type JobStatus,
  type PrunedItem,
  type RunItem,
  type SearchedItem,
  selectionText,
  type StatusItem,
  type StoredBackupItem,
} from '@tool/backup-core';
import { holdingText, searchedLine } from './diff-wording.js';
import { counted, duration, size } from './wording.js';
import { wrapBeside } from './wrap.js';

/** What the jobs of a repository report, in words. */

export type RepositoryItem =
  | ChosenEvent
  | JobItem
  | StoredBackupItem
  | HoldingItem
  | SearchedItem
  | DecisionItem
  | PrunedItem
  | StatusItem
  | CheckedItem;

const MARKS: Readonly<Record<RunItem['state'], string>> = {
  good: '#',
  failed: 'x',
  damaged: '!',
  unfinished: '?',
  running: '>',
};
const NAMED_RUNS = 10;

export function repositoryLines(item: RepositoryItem, columns: number): string[] {
  switch (item.type) {
    case 'chosen':
      return [
        `Taking backup ${item.id}, which finished at ${dateOf(item.finished)}, ${duration(Math.max(0, item.ageSeconds))} ago.`,
      ];
    case 'job':
      return jobLines(item, columns);
    case 'stored':
      return [`  ${backupLine(item)}${item.state === 'good' ? '' : `  ${item.state.toUpperCase()}`}`];
    case 'holding':
      return [`  ${item.id}  ${dateOf(item.finished)}`, ...wrapBeside('    ', holdingText(item), columns)];
    case 'searched':
      return [searchedLine(item)];
    case 'decision':
      return [
        item.reasons.length === 0
          ? `remove  ${backupLine(item)}`
          : `keep    ${backupLine(item)}  (${item.reasons.join(', ')})`,
      ];
    case 'pruned':
      return [prunedLine(item)];
    case 'status':
      return [
        ...item.jobs.flatMap((job) => statusLines(job, columns)),
        `${item.repo} is ${item.isHealthy ? 'healthy' : 'NOT healthy'}.`,
      ];
    case 'checked':
      return [checkedLine(item)];
  }
}

/** Rounded up to the second, so that `--as-of` with this time takes this backup. */
function dateOf(iso: string): string {
  return new Date(Math.ceil(Date.parse(iso) / 1000) * 1000).toISOString().replace('.000', '');
}

function jobLines({ job, server, selection }: Omit<JobItem, 'type'>, columns: number): string[] {
  const subject = selection ? `: ${server?.address ?? 'files'}, ${selectionText(selection)}` : '';
  return wrapBeside('Job ', job + subject, columns);
}

function backupLine({ id, finished, bytes, addedBytes, snapshot, shards }: StoredBackupItem | DecisionItem): string {
  const kind = `${snapshot ? '  snapshot' : ''}${shards > 1 ? `  ${shards} shards` : ''}`;
  return `${id}  ${dateOf(finished)}  ${size(bytes).padStart(9)}  ${size(addedBytes).padStart(9)} new${kind}`;
}

function prunedLine({ removedBackups, keptBackups, freedBytes, dryRun }: PrunedItem): string {
  const removed = counted(removedBackups, 'backup');
  if (dryRun)
    return `Dry run: it would remove ${removed}, keep ${keptBackups} and free ${size(freedBytes)}. Nothing was removed.`;
  return `Removed ${removed}, kept ${keptBackups} and freed ${size(freedBytes)}.`;
}

function checkedLine({ backups, files, storedBytes, readBytes, seconds }: CheckedItem): string {
  const read =
    readBytes < storedBytes
      ? `a sample of ${size(readBytes)} of their ${size(storedBytes)}`
      : `their ${size(storedBytes)}`;
  return `Verified ${counted(backups, 'backup')} in ${duration(seconds)}: all ${counted(files, 'pack')} are there, and ${read} read back as written.`;
}

function statusLines(status: JobStatus, columns: number): string[] {
  const { lastGood, ageSeconds = 0, backups, failuresSinceSuccess, damagedBackups, isOverdue, runs } = status;
  const last = lastGood ? `${lastGood.id}, ${duration(Math.max(0, ageSeconds))} ago, ${size(lastGood.bytes)}` : 'none';
  const counts = [
    counted(backups, 'backup'),
    damagedBackups.length > 0 && `${damagedBackups.length} damaged`,
    failuresSinceSuccess > 0 && `${counted(failuresSinceSuccess, 'failed run')} since the last good one`,
  ];
  return [
    ...jobLines(status, columns),
    `  Last good  ${last}${isOverdue ? '  OVERDUE' : ''}`,
    `  Holds      ${counts.filter(Boolean).join(', ')}`,
    `  Runs       ${runs.map(({ state }) => MARKS[state]).join('')}`,
    ...runs
      .slice(-NAMED_RUNS)
      .map(({ started, ended = started, state, id, cause }) =>
        `    ${MARKS[state]} ${dateOf(ended)}  ${state.padEnd(10)} ${id ?? cause ?? ''}`.trimEnd(),
      ),
    '',
  ];
}
