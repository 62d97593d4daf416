import { defer, identity, type Observable, switchMap } from 'rxjs';
import { readClock } from '../iotdb/configuration.js';
import type { JobEvent } from '../pipeline/events.js';
import { rename } from '../pipeline/rename.js';
import type { Stage } from '../pipeline/stages.js';
import { throttle } from '../pipeline/throttle.js';
import { withEarlyWarnings } from '../pipeline/warnings.js';
import type { WorkerAttempt } from '../repository/folder/backup-job.js';
import { usesNow } from '../selection/time-condition.js';
import { usage } from '../util/errors.js';
import type { Warn } from '../util/warnings.js';
import { type Checked, only } from './options/check.js';
import { RENAMING, SELECTION } from './options/groups.js';
import type { CopyOptions, ExportOptions } from './options/options.js';
import { connect } from './resources.js';
import type { StatusFolder } from './to-server.js';

/** What the jobs have in common. Each is a source, the same stages, and a sink; each subscription runs it. */

/** What a worker adds to the options of the one shard that it runs. */
export interface WorkerSettings {
  /** What `now()` means to all the shards. */
  readonly nowMs: number;
  /** Runs after the job's own stages. */
  readonly stage: Stage;
  /** Of an export. */
  readonly attempt?: WorkerAttempt | undefined;
  /** Of a backup into a repository: the id that its shards share. */
  readonly backupId?: string | undefined;
  /** Of a snapshot into a repository: as in `ListenOptions`. */
  readonly trustsDeletions?: boolean | undefined;
  /** Of an import or a copy: where it keeps its checkpoint, if anywhere. */
  readonly status?: StatusFolder | undefined;
  /** Of an import or a copy: its own folder inside `errorOutput`. */
  readonly errorFolder?: string | undefined;
  /** Of an import or a copy: makes the checks that come before the first write, and reads no row. */
  readonly onlyChecks?: boolean | undefined;
  /** Of an import or a copy: throws if its shard may have gone to another worker. */
  readonly confirm?: (() => void) | undefined;
  /** Whether another worker, or an earlier run, may have done a part. */
  readonly isRepeat?: boolean | undefined;
}

type StageOptions = Pick<Checked<CopyOptions>, 'rename' | 'setTag' | 'allowUnmatched' | 'maxRate'>;

export function stagesOf(options: StageOptions, worker?: WorkerSettings): Stage {
  const renaming = rename(options);
  const slowing: Stage = options.maxRate === undefined ? identity : throttle(options.maxRate);
  return (slices) => slices.pipe(renaming, slowing, worker?.stage ?? identity);
}

/**
 * Whether the shards of a job share out each table by device. A snapshot's files are not by device, `replace` may empty
 * a table for all its devices at once, and `--set-tag` must see them all to know that they stay apart.
 */
export function splitsTablesIn(
  options: Pick<Checked<CopyOptions & ExportOptions>, 'snapshot' | 'ifExists' | 'setTag'>,
): boolean {
  return !options.snapshot && options.ifExists !== 'replace' && !options.setTag?.length;
}

/** Taking a whole server, users included, should be asked for and not happen by omission. */
export function requireChoice({ all, include = [], table = [], database = [] }: Checked<ExportOptions>): void {
  if (all || include.length + table.length + database.length > 0) return;
  throw usage(
    'nothing was chosen',
    'Give -i a pattern of devices such as "root.plant.**", or --table, --database or --all.',
  );
}

/** A job whose pipeline takes some finding out. */
export function jobOf(compose: (warn: Warn) => Promise<Observable<JobEvent>>): Observable<JobEvent> {
  return withEarlyWarnings((warn) => defer(() => compose(warn)).pipe(switchMap(identity)));
}

/** The choosing and renaming options, in a form that is equal for two runs of one command. */
export function choiceOf(options: object): unknown {
  const entries = Object.entries(only({ ...SELECTION, ...RENAMING }, options));
  return entries.sort(([left], [right]) => (left < right ? -1 : 1));
}

/** What `now()` means to a job that reads this server: its own clock, if the choice depends on one. */
export async function serverNowOf(options: Checked<CopyOptions>, warn?: Warn): Promise<number> {
  if (!usesNow(options.where)) return Date.now();
  const server = await connect(options, options.signal ?? new AbortController().signal, warn);
  return readClock(server).finally(() => server.close());
}
