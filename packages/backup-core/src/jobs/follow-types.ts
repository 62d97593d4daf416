import { catchError, type Observable, throwError } from 'rxjs';
import { TypeChanged } from '../iotdb/listed-type.js';
import type { JobEvent } from '../pipeline/events.js';

const MOST_RESTARTS = 3;

/** Resumes an export that a change of type has stopped. It lists the source anew, and reads again only what changed. */
export function followingTypes<Options extends { readonly resume?: boolean | undefined }>(
  job: (options: Options) => Observable<JobEvent>,
  options: Options,
  restarts: number = 0,
): Observable<JobEvent> {
  return job(options).pipe(
    catchError((error: unknown) =>
      isTypeChange(error) && restarts < MOST_RESTARTS
        ? followingTypes(job, { ...options, resume: true }, restarts + 1)
        : throwError(() => error),
    ),
  );
}

function isTypeChange(error: unknown): boolean {
  return error instanceof TypeChanged || (error instanceof Error && isTypeChange(error.cause));
}
