import { concat, defer, filter, map, type Observable, tap } from 'rxjs';
import type { JobEvent, SummaryEvent } from '../pipeline/events.js';
import { distinctWarnings } from '../pipeline/warnings.js';

/** One job and then its check, as one: the summary has the time and the warnings of both, and the rest from `merge`. */
export function thenCheck(
  job: Observable<JobEvent>,
  check: (summary: SummaryEvent) => Observable<JobEvent>,
  merge: (ofJob: SummaryEvent, ofCheck: SummaryEvent) => SummaryEvent,
): Observable<JobEvent> {
  return defer(() => {
    const startedMs = performance.now();
    let summary: SummaryEvent;
    const working = job.pipe(
      tap((event) => {
        if (event.type === 'summary') summary = event;
      }),
      filter(({ type }) => type !== 'summary'),
    );
    const whole = (event: JobEvent): JobEvent =>
      event.type === 'summary' ? { ...merge(summary, event), seconds: (performance.now() - startedMs) / 1000 } : event;
    const checking = defer(() => check(summary)).pipe(map(whole));
    return concat(working, checking).pipe(distinctWarnings);
  });
}

export function withoutDone(events: Observable<JobEvent>): Observable<JobEvent> {
  return events.pipe(filter(({ type }) => type !== 'done'));
}
