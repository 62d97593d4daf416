import type { Observable } from 'rxjs';
import { usage } from '../util/errors.js';

const SUMMARY_TYPES = ['summary', 'pruned', 'status', 'diffSummary', 'checked'] as const;

/** Of the events that a job emits, the one that sums it up. */
export type SummaryOf<Event> = Extract<Event, { readonly type: (typeof SUMMARY_TYPES)[number] }>;

/**
 * Runs a job, and gives its summary once it has ended. It rejects if the job fails. Each call runs the job again.
 *
 * ```ts
 * const { points } = await summaryOf(exportData({ password, all: true, folder: 'backup' }), console.log);
 * ```
 *
 * @param onEvent Is called with every event, such as progress and warnings. If it throws, the job stops.
 */
export async function summaryOf<Event extends { readonly type: string }>(
  job: Observable<Event>,
  onEvent?: (event: Event) => void,
): Promise<SummaryOf<Event>> {
  let summary: SummaryOf<Event> | undefined;
  await job.forEach((event) => {
    onEvent?.(event);
    if (isSummary(event)) summary = event;
  });
  if (summary === undefined)
    throw usage('the job ended without a summary', 'A listing has none, and an operator such as filter may drop it.');
  return summary;
}

function isSummary<Event extends { readonly type: string }>(event: Event): event is SummaryOf<Event> {
  return SUMMARY_TYPES.some((type) => type === event.type);
}
