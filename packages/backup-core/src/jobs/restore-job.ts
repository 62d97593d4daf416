import type { Observable, OperatorFunction } from 'rxjs';
import { requireWindow } from '../iotdb/restore/replace/replaced-times.js';
import type { JobEvent } from '../pipeline/events.js';
import type { Slice } from '../pipeline/source.js';
import { checkedCopy } from './checked-copy.js';
import type { WorkerSettings } from './job.js';
import { only } from './options/check.js';
import { COMPARE, type ImportOptions, TO_SERVER } from './options/options.js';
import { type RestoreSettings, toServer } from './to-server.js';

/**
 * The second half of an import or a copy: writes a source to the server that `options` name, and checks it if they ask.
 * The check subscribes to `source` again, which must then choose the same backup, and take `now()` to be `nowMs`.
 */
export function restoreFrom(
  source: Observable<Slice>,
  options: ImportOptions,
  settings: RestoreSettings & Pick<WorkerSettings, 'nowMs' | 'isRepeat'>,
): Observable<JobEvent> {
  // The sink cannot tell the job's own -w from one that the backup was taken with.
  if (options.ifExists === 'replace') requireWindow(options.where);
  const sinkWith = (more: RestoreSettings): OperatorFunction<Slice, JobEvent> =>
    toServer(only(TO_SERVER, options), { ...settings, ...more });
  if (!options.verify || options.dryRun || settings.onlyChecks) return source.pipe(sinkWith({}));
  return checkedCopy(source, sinkWith, only(COMPARE, options), {
    startedMs: settings.nowMs,
    ifExists: options.ifExists,
    isResumed: settings.isRepeat ?? options.resume ?? false,
  });
}
