import type { Observable } from 'rxjs';
import type { JobEvent } from '../pipeline/events.js';
import { usage } from '../util/errors.js';
import { choiceOf, jobOf, requireChoice, serverNowOf, splitsTablesIn, stagesOf, type WorkerSettings } from './job.js';
import { type Checked, checkOptions, nameOf, only } from './options/check.js';
import { type ConnectionOptions, COPY_OPTIONS, type CopyOptions, FROM_SERVER } from './options/options.js';
import { restoreFrom } from './restore-job.js';
import { fromServer } from './sources.js';
import { restoreSettingsOf, resumedJobOf } from './to-server.js';

/** Server to server. */
export function copyJob(given: CopyOptions, worker?: WorkerSettings): Observable<JobEvent> {
  return jobOf(async (warn) => {
    const options = checkCopyOptions(given);
    const settings = worker ?? restoreSettingsOf(options, copyIdentityOf(options), options.shard);
    // One `now()` for the copy and its check.
    const nowMs =
      worker?.nowMs ?? (await resumedJobOf(options, settings.status))?.nowMs ?? (await serverNowOf(options, warn));
    const source = fromServer(only(FROM_SERVER, options), { nowMs, warn, splitsTables: splitsTablesIn(options) }).pipe(
      stagesOf(options, worker),
    );
    return restoreFrom(source, { ...options, ...targetOf(options) }, { ...settings, nowMs });
  });
}

export function checkCopyOptions(given: CopyOptions): Checked<CopyOptions> {
  const options = checkOptions(COPY_OPTIONS, given);
  requireChoice(options);
  if (options.toHost === undefined && options.toPort === undefined)
    throw usage('no target was given', 'Give --to-host and --to-port.');
  const idleFlag = (['every', 'snapshot', 'lastRound'] as const).find((key) => options[key] !== undefined);
  if (idleFlag && !options.follow)
    throw usage(`${nameOf(COPY_OPTIONS, idleFlag)} is for --follow`, 'Add that, or leave it out.');
  return options;
}

/** What tells one copy from another, before anything is opened. */
export function copyIdentityOf(options: Checked<CopyOptions>): unknown[] {
  const { host, port, toHost, toPort } = options;
  return [host, port, toHost, toPort, choiceOf(options)];
}

/** Each option of a connection, and its twin for the target of a copy. */
const TWINS = Object.entries({
  host: 'toHost',
  port: 'toPort',
  user: 'toUser',
  password: 'toPassword',
  passwordFile: 'toPasswordFile',
  tls: 'toTls',
  tlsCa: 'toTlsCa',
  tlsName: 'toTlsName',
  tlsCert: 'toTlsCert',
  tlsKey: 'toTlsKey',
  retryFor: 'retryFor',
} as const satisfies Record<keyof ConnectionOptions, keyof CopyOptions>);

/** It has every key, so that none of the source's options is left standing where it is spread over them. */
export function targetOf(options: CopyOptions): ConnectionOptions {
  if (options.toPassword === undefined && options.toPasswordFile === undefined)
    throw usage(
      'no password was given for the target',
      'Give --to-password or --to-password-file, or set IOTDB_TO_PASSWORD.',
    );
  return Object.fromEntries(TWINS.map(([own, twin]) => [own, options[twin]]));
}

/** The reverse of `targetOf`. */
export function targetOptionsOf(target: ConnectionOptions): CopyOptions {
  const twins = TWINS.map(([own, twin]) => [twin, target[own as keyof ConnectionOptions]] as const);
  return { ...Object.fromEntries(twins), toHost: target.host ?? '127.0.0.1' };
}
