import { defer, from, type Observable, type OperatorFunction, switchMap, tap } from 'rxjs';
import type { CopiedDeclarations } from '../iotdb/compare/copied-declarations.js';
import type { FinishedCopy } from '../iotdb/compare/entity-comparison.js';
import { collect } from '../util/async.js';
import { entityKey } from '../model/entity.js';
import type { Origin, Slice } from '../pipeline/source.js';
import type { JobEvent, SummaryEvent } from '../pipeline/events.js';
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

/** Copies a source into a sink, then reads it again and compares it with the target. */
export function checkedCopy(
  source: Observable<Slice>,
  sinkWith: (settings: Pick<RestoreSettings, 'onPlanned'>) => OperatorFunction<Slice, JobEvent>,
  target: CompareWithServerOptions,
  { startedMs, ifExists, isResumed }: CopySettings,
): Observable<JobEvent> {
  return defer(() => {
    const points = new Map<string, number>();
    let origin: Origin;
    let declarations: CopiedDeclarations;
    const sink = sinkWith({
      async onPlanned(plan) {
        const { CopiedDeclarations } = await import('../iotdb/compare/copied-declarations.js');
        declarations = await CopiedDeclarations.read(plan);
      },
    });
    const copying = source.pipe(
      tap((slice) => (origin = slice.origin)),
      sink,
      tap((event) => event.type === 'done' && points.set(entityKey(event), event.points)),
    );
    const describe = async ({ keptPoints = 0 }: SummaryEvent): Promise<FinishedCopy> => {
      const entities = new Map((await collect(origin.entities())).map((entity) => [entityKey(entity), entity]));
      const mostKept = isResumed ? Infinity : keptPoints;
      return { startedMs, entities, declarations, points, mostKept: ifExists === 'keep' ? mostKept : undefined };
    };
    const check = (summary: SummaryEvent): Observable<JobEvent> =>
      from(describe(summary)).pipe(switchMap((copy) => source.pipe(compareWithServer(target, copy), withoutDone)));
    return thenCheck(copying, check, merge);
  });
}

function merge(copied: SummaryEvent, checked: SummaryEvent): SummaryEvent {
  const { verified, extraPoints, uncopiedPoints, expiredPoints, keptPoints } = checked;
  return {
    ...copied,
    verified,
    extraPoints,
    uncopiedPoints,
    ...(expiredPoints !== undefined && { expiredPoints }),
    ...(keptPoints !== undefined && { keptPoints }),
  };
}
