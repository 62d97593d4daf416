import { defer, filter, map, Observable } from 'rxjs';
import { addIfNew } from '../util/collections.js';
import type { Warn } from '../util/warnings.js';
import type { JobEvent } from './events.js';

/** Lets each warning through once, unless it is of a wait, and gives the summary their number. */
export function distinctWarnings(events: Observable<JobEvent>): Observable<JobEvent> {
  return defer(() => {
    const said = new Set<string>();
    let warnings = 0;
    return events.pipe(
      filter((event) => event.type !== 'warning' || event.code === 'WAITING' || addIfNew(said, event.message)),
      map((event) => {
        if (event.type === 'warning') warnings++;
        return event.type === 'summary' ? { ...event, warnings } : event;
      }),
    );
  });
}

/** A source that is still opening has no slice to carry a warning, so a job takes those from it directly. */
export function withEarlyWarnings(job: (warn: Warn) => Observable<JobEvent>): Observable<JobEvent> {
  const events = new Observable<JobEvent>((subscriber) =>
    job((code, message) => subscriber.next({ type: 'warning', code, message })).subscribe(subscriber),
  );
  return events.pipe(distinctWarnings);
}
