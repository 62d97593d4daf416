import { EntityTtls, oldestKept } from '../../catalog/entity-ttls.js';
import { ComparedRange } from '../../iotdb/compare/compared-range.js';
import { countedPoints } from '../../iotdb/compare/wording.js';
import { countServerPoints } from '../../iotdb/count-points.js';
import type { Server } from '../../iotdb/server.js';
import { countPoints, takeBatchRows } from '../../model/batch.js';
import { rowsWhere } from '../../model/column-rows.js';
import type { Entity } from '../../model/entity.js';
import { MAX_TIME, MIN_TIME } from '../../model/precision.js';
import { between, intersect } from '../../model/time-set.js';
import { narrowSlice } from '../../pipeline/filter-entities.js';
import type { Origin, Slice } from '../../pipeline/source.js';
import { appendTo, sumOf } from '../../util/collections.js';
import { someOf } from '../../util/errors.js';
import { TTL_MARGIN_MS } from './round-changes.js';
import type { RoundContext } from './round-context.js';
import { quietly, type SourceState } from './source-state.js';

/** By name, the devices and tables whose number of points is not the source's, and how many more the target has. */
export type Surplus = ReadonlyMap<string, number>;

/** Points that the target has in the source's devices and tables, beyond the source's own. */
export interface ExtraPoints {
  readonly points: number;
  /** How many and where, for people. */
  readonly text: string;
}

export function surplusOf(context: RoundContext, state: SourceState): Promise<Surplus> {
  return context.usingSlices(quietly(state.source, context), (origin, slices) =>
    context.usingServer('target', (server) => countSurplus(server, origin, slices)),
  );
}

export function extraIn(surplus: Surplus): ExtraPoints {
  const more = [...surplus].filter(([, points]) => points > 0);
  const points = sumOf(more, ([, own]) => own);
  return { points, text: `${countedPoints(points)} more in ${someOf(more.map(([name]) => name))}` };
}

async function countSurplus(server: Server, origin: Origin, slices: readonly Slice[]): Promise<Surplus> {
  const { precision } = server.properties;
  const range = new ComparedRange(origin, precision);
  const lifetimes = new EntityTtls(origin.catalog);
  // Points that are about to expire are counted on neither side.
  const soonMs = Date.now() + TTL_MARGIN_MS;
  const surplus = new Map<string, number>();
  const groups = new Map<string, Entity[]>();
  for (const slice of slices) {
    const byTtl = new Map<string, Entity[]>();
    for (const entity of slice.entities.filter(({ kind }) => kind !== 'roster')) {
      surplus.set(entity.name, -(entity.extent?.points ?? 0));
      appendTo(byTtl, lifetimes.of(entity), entity);
    }
    for (const [ttl, entities] of byTtl) {
      for (const entity of entities) appendTo(groups, entity.kind === 'device' ? ttl : entity.name, entity);
      for await (const [name, points] of pointsBefore(
        slice,
        entities,
        oldestKept(ttl, soonMs, origin.precision),
        server.signal,
      ))
        surplus.set(name, (surplus.get(name) as number) + points);
    }
  }
  for (const entities of groups.values()) {
    const [first] = entities;
    const times = intersect(range.times, between(oldestKept(lifetimes.of(first), soonMs, precision), MAX_TIME));
    const tags = range.tags.filter(([key]) => first.columns.some(({ name, role }) => role && name === key));
    for (const [name, points] of await countServerPoints(server, entities, { times, tags }))
      surplus.set(name, (surplus.get(name) as number) + points);
  }
  return new Map([...surplus].filter(([, points]) => points !== 0));
}

async function* pointsBefore(
  slice: Slice,
  entities: readonly Entity[],
  time: bigint,
  signal: AbortSignal,
): AsyncGenerator<readonly [name: string, points: number]> {
  const older = new Set(entities.filter(({ extent }) => extent && extent.first < time));
  const times = between(MIN_TIME, time - 1n);
  for await (const batch of narrowSlice(slice, (entity) => older.has(entity)).read({ signal, times })) {
    const rows = rowsWhere(batch.times.length, (row) => batch.times[row] < time);
    yield [batch.entity.name, countPoints(takeBatchRows(batch, rows))];
  }
}
