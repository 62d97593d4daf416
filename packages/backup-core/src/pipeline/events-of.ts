import { Observable } from 'rxjs';
import { interrupted } from '../util/errors.js';
import type { Warn } from '../util/warnings.js';
import type { WarningEvent } from './events.js';

/** The events of work that is no pipeline. Its signal is aborted by `given`, or by unsubscribing. */
export function eventsOf<Event>(
  given: AbortSignal | undefined,
  run: (emit: (event: Event) => void, signal: AbortSignal) => Promise<void>,
): Observable<Event> {
  return new Observable((subscriber) => {
    const stop = new AbortController();
    const interrupt = (): void => stop.abort(interrupted());
    given?.addEventListener('abort', interrupt);
    if (given?.aborted) interrupt();
    run((event) => subscriber.next(event), stop.signal).then(
      () => subscriber.complete(),
      (error: unknown) => subscriber.error(error),
    );
    return () => {
      given?.removeEventListener('abort', interrupt);
      interrupt();
    };
  });
}

export function warnBy(emit: (event: WarningEvent) => void): Warn {
  return (code, message) => emit({ type: 'warning', code, message });
}
