import { resolve } from 'node:path';
import type { Observable } from 'rxjs';
import type { JobEvent } from '../pipeline/events.js';
import { choiceOf, jobOf, stagesOf, type WorkerSettings } from './job.js';
import { checkOptions, only } from './options/check.js';
import { CONNECTION, FROM_FOLDER, IMPORT_OPTIONS, type ImportOptions, TO_SERVER } from './options/options.js';
import { fromFolder } from './sources.js';
import { checkpointNowOf, restoreSettingsOf, toServer } from './to-server.js';

/** Folder, or file, to server. */
export function importJob(given: ImportOptions, worker?: WorkerSettings): Observable<JobEvent> {
  return jobOf(async (warn) => {
    const options = checkOptions(IMPORT_OPTIONS, given);
    const { folder = '', host, port, shard } = options;
    const location = typeof folder !== 'string' ? folder.location : folder.includes('://') ? folder : resolve(folder);
    const settings = worker ?? restoreSettingsOf(options, [location, host, port, choiceOf(options)], shard);
    const source = fromFolder(only(FROM_FOLDER, options), {
      nowMs: worker?.nowMs ?? (await checkpointNowOf(options, settings.status)),
      warn,
      target: only(CONNECTION, options),
      rename: options.rename,
      isTolerant: options.errorOutput !== undefined,
      withExpired: options.ttl === 'skip',
    });
    return source.pipe(stagesOf(options, worker), toServer(only(TO_SERVER, options), settings));
  });
}
