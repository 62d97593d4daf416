import { catchError, defer, map, type Observable, throwError } from 'rxjs';
import { OutdatedListing } from '../iotdb/outdated-listing.js';
import type { JobEvent } from '../pipeline/events.js';
import { distinctWarnings } from '../pipeline/warnings.js';

const MOST_RESTARTS = 3;

/** Resumes an export that a change of schema has stopped. It lists the source anew, and reads again only what changed. */
export function resumingAfterChanges<Options extends { readonly resume?: boolean | undefined }>(
  job: (options: Options) => Observable<JobEvent>,
  options: Options,
  restarts: number = 0,
): Observable<JobEvent> {
  return defer(() => {
    const beganMs = performance.now();
    return job(options).pipe(
      catchError((error: unknown) => {
        if (!isOutdatedListing(error) || restarts === MOST_RESTARTS) return throwError(() => error);
        const seconds = (performance.now() - beganMs) / 1000;
        const rest = resumingAfterChanges(job, { ...options, resume: true }, restarts + 1);
        return rest.pipe(map((event) => withEarlier(event, seconds)));
      }),
      distinctWarnings,
    );
  });
}

/** The summary is of the whole job, and not only of its last start. */
function withEarlier(event: JobEvent, seconds: number): JobEvent {
  if (event.type !== 'summary') return event;
  return { ...event, seconds: event.seconds + seconds };
}

function isOutdatedListing(error: unknown): boolean {
  return error instanceof OutdatedListing || (error instanceof Error && isOutdatedListing(error.cause));
}
