import { catchError, type Observable, throwError } from 'rxjs';
import { BackupError } from '../util/errors.js';

/** For a job that writes one file or a stream. That is not resumed but written anew, so no hint may say otherwise. */
export function withoutResumeHints<Event>(job: Observable<Event>): Observable<Event> {
  return job.pipe(catchError((error: unknown) => throwError(() => withoutResumeHint(error))));
}

function withoutResumeHint(error: unknown): unknown {
  if (!(error instanceof BackupError) || !error.hint?.includes(' with --resume')) return error;
  return new BackupError(error.code, error.message, { hint: error.hint.replace(' with --resume', ''), cause: error });
}
