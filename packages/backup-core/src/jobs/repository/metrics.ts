import { randomUUID } from 'node:crypto';
import { rename, rm, writeFile } from 'node:fs/promises';
import { onceFree } from '../../stores/held-files.js';
import { BackupError, systemCodeOf } from '../../util/errors.js';
import type { JobStatus, StatusItem } from './status-item.js';

type Gauge<Subject> = readonly [name: string, help: string, valueOf: (subject: Subject) => number | undefined];

const secondsOf = (date: string): number => Date.parse(date) / 1000;

const OF_REPOSITORY: readonly Gauge<StatusItem | undefined>[] = [
  ['status_timestamp_seconds', 'When these metrics were written.', () => Date.now() / 1000],
  ['healthy', '1 if status succeeded, and 0 if not.', (status) => Number(status?.isHealthy ?? false)],
  ['damaged_files', 'Files whose damage affects a backup.', (status) => status?.damagedFiles],
  ['stored_bytes', 'An estimate of the space that the backups take.', (status) => status?.storedBytes],
];

const OF_JOB: readonly Gauge<JobStatus>[] = [
  [
    'last_success_timestamp_seconds',
    'When the last good backup finished, or 0.',
    ({ lastGood }) => (lastGood ? secondsOf(lastGood.finished) : 0),
  ],
  [
    'last_duration_seconds',
    'How long it took.',
    ({ lastGood }) => lastGood && (Date.parse(lastGood.finished) - Date.parse(lastGood.started)) / 1000,
  ],
  ['last_size_bytes', 'The bytes that it uses.', ({ lastGood }) => lastGood?.bytes],
  ['backups', 'Finished backups.', ({ backups }) => backups],
  [
    'failures_since_success',
    'Runs that failed after the last good backup.',
    ({ failuresSinceSuccess }) => failuresSinceSuccess,
  ],
];

/** Replaces the file at once, readable by the collector. `status` is undefined if the repository could not be read. */
export async function writeMetrics(file: string, repo: string, status: StatusItem | undefined): Promise<void> {
  // A URL is shown without its user.
  const label = `repo="${repo
    .replace(/\/\/[^/]*@/, '//')
    .replace(/[\\"]/g, '\\$&')
    .replaceAll('\n', '\\n')}"`;
  const jobs = (status?.jobs ?? []).map((job) => [`${label},job_id="${job.job}"`, job] as const);
  const lines = [
    ...OF_REPOSITORY.flatMap((gauge) => linesOfGauge(gauge, [[label, status]])),
    ...OF_JOB.flatMap((gauge) => linesOfGauge(gauge, jobs)),
  ];
  const draft = `${file}.${randomUUID()}`;
  try {
    await writeFile(draft, lines.join(''));
    await onceFree(() => rename(draft, file));
  } catch (cause) {
    await rm(draft, { force: true }).catch(() => undefined);
    throw new BackupError('STORAGE', `cannot write ${file}: ${systemCodeOf(cause) ?? 'unknown cause'}`, {
      hint: 'Check --metrics-file.',
      cause,
    });
  }
}

function linesOfGauge<Subject>(
  [name, help, valueOf]: Gauge<Subject>,
  subjects: readonly (readonly [labels: string, Subject])[],
): string[] {
  const samples = subjects.flatMap(([labels, subject]) => {
    const value = valueOf(subject);
    return value === undefined ? [] : [`iotdb_backup_${name}{${labels}} ${value}\n`];
  });
  return samples.length === 0
    ? []
    : [`# HELP iotdb_backup_${name} ${help}\n`, `# TYPE iotdb_backup_${name} gauge\n`, ...samples];
}
