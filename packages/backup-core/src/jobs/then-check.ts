import { concat, defer, filter, map, type Observable, tap } from 'rxjs';
import type { JobEvent, SummaryEvent } from '../pipeline/events.js';

/**
 * One job and then its check, as one: the summary has the time and the warnings of both, and the rest from `merge`.
 * What the check would only say again is left out.
 */
export function thenCheck(
  job: Observable<JobEvent>,
  check: (summary: SummaryEvent) => Observable<JobEvent>,
  merge: (ofJob: SummaryEvent, ofCheck: SummaryEvent) => SummaryEvent,
): Observable<JobEvent> {
  return defer(() => {
    const startedMs = performance.now();
    const said = new Set<string>();
    let summary: SummaryEvent;
    let warnings = 0;
    const working = job.pipe(
      tap((event) => {
        if (event.type === 'warning') said.add(event.message);
        if (event.type === 'summary') summary = event;
      }),
      filter(({ type }) => type !== 'summary'),
    );
    const checking = defer(() => check(summary)).pipe(
      filter((event) => event.type !== 'warning' || !said.has(event.message)),
    );
    return concat(working, checking).pipe(
      map((event) => {
        if (event.type === 'warning') warnings++;
        if (event.type !== 'summary') return event;
        return { ...merge(summary, event), seconds: (performance.now() - startedMs) / 1000, warnings };
      }),
    );
  });
}

export function withoutDone(events: Observable<JobEvent>): Observable<JobEvent> {
  return events.pipe(filter(({ type }) => type !== 'done'));
}
