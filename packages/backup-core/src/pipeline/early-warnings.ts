import { Observable } from 'rxjs';
import type { Warn } from '../util/retry.js';
import type { JobEvent } from './events.js';

/** A source that is still opening has no slice to carry a warning, so a job takes those from it directly. */
export function withEarlyWarnings(job: (warn: Warn) => Observable<JobEvent>): Observable<JobEvent> {
  return new Observable((subscriber) => {
    let count = 0;
    const warn: Warn = (message) => {
      count++;
      subscriber.next({ type: 'warning', message });
    };
    return job(warn).subscribe({
      next: (event) =>
        subscriber.next(event.type === 'summary' ? { ...event, warnings: event.warnings + count } : event),
      error: (error: unknown) => subscriber.error(error),
      complete: () => subscriber.complete(),
    });
  });
}
