import { resolve } from 'node:path';
import type { Observable } from 'rxjs';
import type { JobEvent } from '../pipeline/events.js';
import { choiceOf, jobOf, stagesOf, type WorkerSettings } from './job.js';
import { checkOptions, only } from './options/check.js';
import { CONNECTION, FROM_FOLDER, IMPORT_OPTIONS, type ImportOptions } from './options/options.js';
import { restoreFrom } from './restore-job.js';
import { fromFolder } from './sources.js';
import { checkpointNowOf, restoreSettingsOf } from './to-server.js';

/** Folder, or file, to server. */
export function importJob(given: ImportOptions, worker?: WorkerSettings): Observable<JobEvent> {
  return jobOf(async (warn) => {
    const options = checkOptions(IMPORT_OPTIONS, given);
    const { folder = '', host, port, shard } = options;
    const location = typeof folder !== 'string' ? folder.location : folder.includes('://') ? folder : resolve(folder);
    const settings = worker ?? restoreSettingsOf(options, [location, host, port, choiceOf(options)], shard);
    const nowMs = worker?.nowMs ?? (await checkpointNowOf(options, settings.status)) ?? Date.now();
    const source = fromFolder(only(FROM_FOLDER, options), {
      nowMs,
      warn,
      target: only(CONNECTION, options),
      rename: options.rename,
      isTolerant: options.errorOutput !== undefined,
      withExpired: options.ttl === 'skip',
    });
    return restoreFrom(source.pipe(stagesOf(options, worker)), options, { ...settings, nowMs });
  });
}
