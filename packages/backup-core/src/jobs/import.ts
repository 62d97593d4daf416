import { resolve } from 'node:path';
import type { Observable } from 'rxjs';
import type { JobEvent } from '../pipeline/events.js';
import type { Store } from '../stores/store.js';
import { choiceOf, jobOf, splitsTablesIn, stagesOf, type WorkerSettings } from './job.js';
import { type Checked, checkOptions, only } from './options/check.js';
import { CONNECTION } from './options/groups.js';
import { FROM_FOLDER, IMPORT_OPTIONS, type ImportOptions } from './options/options.js';
import { withPipedInput } from './piped-input.js';
import { connect } from './resources.js';
import { restoreFrom } from './restore-job.js';
import { fromFolder } from './sources.js';
import { type RestoreSettings, restoreSettingsOf, resumedJobOf } from './to-server.js';

/** Folder, or file, to server. */
export function importJob(given: ImportOptions, worker?: WorkerSettings): Observable<JobEvent> {
  const logIn = async (signal: AbortSignal): Promise<void> =>
    (await connect(checkOptions(IMPORT_OPTIONS, given), signal)).close();
  return withPipedInput(given, logIn, (options) => importFolder(options, worker));
}

function importFolder(given: ImportOptions, worker?: WorkerSettings): Observable<JobEvent> {
  return jobOf(async (warn) => {
    const options = checkOptions(IMPORT_OPTIONS, given);
    const settings = worker ?? settingsOf(options);
    const nowMs = worker?.nowMs ?? (await resumedJobOf(options, settings.status))?.nowMs ?? Date.now();
    const source = fromFolder(only(FROM_FOLDER, options), {
      nowMs,
      warn,
      splitsTables: splitsTablesIn(options),
      target: only(CONNECTION, options),
      rename: options.rename,
      ifExists: options.ifExists,
      isTolerant: options.errorOutput !== undefined,
      withExpired: options.ttl === 'skip',
    });
    return restoreFrom(source.pipe(stagesOf(options, worker)), options, { ...settings, nowMs });
  });
}

function settingsOf(options: Checked<ImportOptions>): RestoreSettings {
  const { repo, folder = repo ?? '', host, port, shard, backup } = options;
  return {
    ...restoreSettingsOf(options, [placeOf(folder as string | Store), host, port, choiceOf(options)], shard),
    backup,
  };
}

/** What tells one source from another. A pipe or stream is a store by now, known by what came through it. */
function placeOf(folder: string | Store): string {
  if (typeof folder !== 'string') return folder.piped?.digest ?? folder.location;
  return folder.includes('://') ? folder : resolve(folder);
}

/** The backup of a repository that `--resume` would go on with. A newer one may have been taken since. */
export async function resumedBackupOf(given: ImportOptions): Promise<string | undefined> {
  const options = checkOptions(IMPORT_OPTIONS, given);
  return (await resumedJobOf(options, settingsOf(options).status))?.backup;
}
