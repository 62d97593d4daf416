import { defer, type Observable, type OperatorFunction, tap } from 'rxjs';
import type { CopiedDeclarations } from '../iotdb/compare/copied-declarations.js';
import type { FinishedCopy } from '../iotdb/compare/entity-comparison.js';
import { collect } from '../util/async.js';
import { entityKey } from '../model/entity.js';
import type { Origin, Slice } from '../pipeline/source.js';
import type { JobEvent, SummaryEvent } from '../pipeline/events.js';
import { refused } from '../util/errors.js';
import { compareWithServer, type CompareWithServerOptions } from './compare-with-server.js';
import { thenCheck, withoutDone } from './then-check.js';
import type { RestoreSettings } from './to-server.js';

export interface CopySettings {
  /** When the first run of the copy began. */
  readonly startedMs: number;
  readonly ifExists: string | undefined;
  /** Whether an earlier run may have done a part. */
  readonly isResumed: boolean;
}

/** Copies a source of any kind into a sink, then reads it again and compares it with the target. */
export function checkedCopy(
  source: Observable<Slice>,
  sinkWith: (settings: Pick<RestoreSettings, 'onPlanned'>) => OperatorFunction<Slice, JobEvent>,
  target: CompareWithServerOptions,
  { startedMs, ifExists, isResumed }: CopySettings,
): Observable<JobEvent> {
  return defer(() => {
    const points = new Map<string, number>();
    let origin: Origin;
    let entities: FinishedCopy['entities'];
    let replacement: FinishedCopy['replacement'];
    let declarations: CopiedDeclarations;
    const sink = sinkWith({
      async onPlanned(plan) {
        const { CopiedDeclarations } = await import('../iotdb/compare/copied-declarations.js');
        declarations = await CopiedDeclarations.read(plan);
        ({ origin, replacement } = plan);
        entities = new Map((await collect(origin.entities())).map((entity) => [entityKey(entity), entity]));
      },
    });
    const copying = source.pipe(
      sink,
      tap((event) => event.type === 'done' && points.set(entityKey(event), event.points)),
    );
    const check = ({ keptPoints = 0 }: SummaryEvent): Observable<JobEvent> => {
      const mostKept = ifExists !== 'keep' ? undefined : isResumed ? Infinity : keptPoints;
      return source.pipe(
        tap((slice) => requireSameSource(origin, slice.origin)),
        compareWithServer(target, { startedMs, entities, declarations, points, mostKept, replacement }),
        withoutDone,
      );
    };
    return thenCheck(copying, check, merge);
  });
}

function requireSameSource(copied: Origin, found: Origin): void {
  if (found.identity === copied.identity) return;
  throw refused(
    `${copied.label} has changed since it was read, so the rows are stored but not verified`,
    'Run the job again once nothing else writes there.',
  );
}

function merge(copied: SummaryEvent, checked: SummaryEvent): SummaryEvent {
  const { verified, extraPoints, uncopiedPoints, expiredPoints, keptPoints } = checked;
  return {
    ...copied,
    verified,
    extraPoints,
    ...(uncopiedPoints !== undefined && { uncopiedPoints }),
    ...(expiredPoints !== undefined && { expiredPoints }),
    ...(keptPoints !== undefined && { keptPoints }),
  };
}
