import type { Observable } from 'rxjs';
import type { JobEvent } from '../pipeline/events.js';
import { usage } from '../util/errors.js';
import { resumingAfterChanges } from './resume-after-change.js';
import { jobOf, requireChoice, splitsTablesIn, stagesOf, type WorkerSettings } from './job.js';
import { type Checked, checkOptions, only } from './options/check.js';
import { EXPORT_OPTIONS, type ExportOptions, FROM_SERVER, TO_FOLDER, type ToFileOptions } from './options/options.js';
import { hasPrivateKey } from './resources.js';
import { fromServer } from './sources.js';
import { mayBeTar, writesTar } from './tar-target.js';
import { toFile } from './to-file.js';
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
  if (!mayBeTar(given.folder)) return resumingAfterChanges(start, given);
  return jobOf(async () => {
    if (!(await writesTar(checkOptions(EXPORT_OPTIONS, given)))) return resumingAfterChanges(start, given);
    return anewAfterChanges(() => start(given), given.folder);
  });
}

/** Server to one plain file. */
export function exportToFile(options: Checked<ExportOptions>, sink: ToFileOptions): Observable<JobEvent> {
  const start = (): Observable<JobEvent> =>
    jobOf((warn) => {
      requireChoice(options);
      if (hasPrivateKey(options) && !options.encryptTo?.length)
        throw usage('one plain file can be encrypted only to a public key', 'Give --encrypt-to, or write a folder.');
      const source = fromServer(only(FROM_SERVER, options), { warn, splitsTables: splitsTablesIn(options) });
      return Promise.resolve(source.pipe(stagesOf(options), toFile(sink)));
    });
  return anewAfterChanges(start, sink.file);
}

/** A file is begun anew, but what a stream has taken cannot be taken back. */
function anewAfterChanges(start: () => Observable<JobEvent>, target: unknown): Observable<JobEvent> {
  return typeof target === 'string' ? resumingAfterChanges(start, {}) : start();
}
