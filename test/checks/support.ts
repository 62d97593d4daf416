import type { Observable } from 'rxjs';
import type { JobEvent, SummaryEvent, WarningEvent } from '@tool/backup-core';
import { afterThisFile } from '../support/clean-up.js';
import { loginFlags, startCommand } from '../support/command.js';
import { source, startValkey, target } from '../support/servers.js';

export const TO_TARGET = { toHost: target.host, toPort: target.port, toPassword: target.password };

/** Runs a job to its end or its failure. */
export async function outcomeOf(job: Observable<JobEvent>) {
  const warnings: WarningEvent[] = [];
  let summary: SummaryEvent | undefined;
  const error = await job
    .forEach((event) => {
      if (event.type === 'warning') warnings.push(event);
      if (event.type === 'summary') summary = event;
    })
    .then(
      () => undefined,
      (failure) => failure as Error & { code?: string },
    );
  return { code: error && (error.code ?? error.stack), message: error?.message, summary, warnings };
}

/** A worker process for both shared servers, until the test file ends. Gives its queue. */
export async function queueWithWorker(...flags: string[]) {
  const { url } = await startValkey();
  const to = ['--to-host', target.host, '--to-port', String(target.port), '--to-password', target.password];
  const { child } = startCommand(['worker', '--queue', url, ...loginFlags(source), ...to, ...flags]);
  afterThisFile(() => child.kill('SIGKILL'));
  return url;
}
