import type { Observable } from 'rxjs';
import type { JobEvent } from '../pipeline/events.js';
import { usage } from '../util/errors.js';
import { resumingAfterChanges } from './resume-after-change.js';
import { jobOf, requireChoice, splitsTablesIn, stagesOf, type WorkerSettings } from './job.js';
import { checkOptions, only } from './options/check.js';
import { EXPORT_OPTIONS, type ExportOptions, FROM_SERVER, TO_FOLDER } from './options/options.js';
import { fromServer } from './sources.js';
import { againIfNowDiffers, resumedNowOf, toFolder } from './to-folder.js';

/** Server to folder. */
export function exportJob(given: ExportOptions, worker?: WorkerSettings): Observable<JobEvent> {
  const start = (own: ExportOptions): Observable<JobEvent> =>
    jobOf(async (warn) => {
      const options = checkOptions(EXPORT_OPTIONS, own);
      requireChoice(options);
      if (!options.folder) throw usage('no folder was given', 'Give -f the folder for the backup.');
      const sink = only(TO_FOLDER, options);
      const nowMs = worker?.nowMs ?? (await resumedNowOf(sink, options.shard));
      const source = fromServer(only(FROM_SERVER, options), { nowMs, warn, splitsTables: splitsTablesIn(options) });
      return source.pipe(stagesOf(options, worker), toFolder(sink, worker?.attempt));
    }).pipe(againIfNowDiffers);
  return resumingAfterChanges(start, given);
}
