import { identity } from 'rxjs';
import { EntityTtls, oldestKept } from '../../catalog/entity-ttls.js';
import { heldName, type HeldNames } from '../../iotdb/catalog/held-names.js';
import { planTemplates } from '../../iotdb/catalog/restore-templates.js';
import { ComparedRange } from '../../iotdb/compare/compared-range.js';
import { CopiedDeclarations } from '../../iotdb/compare/copied-declarations.js';
import { countServerPoints } from '../../iotdb/count-points.js';
import { describeEntities } from '../../iotdb/restore/survey.js';
import type { Server } from '../../iotdb/server.js';
import { countPoints, takeBatchRows } from '../../model/batch.js';
import { rowsWhere } from '../../model/column-rows.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { MAX_TIME, MIN_TIME } from '../../model/precision.js';
import { between, intersect } from '../../model/time-set.js';
import { narrowSlice } from '../../pipeline/filter-entities.js';
import type { Origin, Slice } from '../../pipeline/source.js';
import { mapSlices } from '../../pipeline/stages.js';
import { withStep } from '../../selection/history.js';
import { collect } from '../../util/async.js';
import { appendTo } from '../../util/collections.js';
import { compareWithServer } from '../compare-with-server.js';
import { only } from '../options/check.js';
import { COMPARE } from '../options/options.js';
import { declarationsOf } from './for-target.js';
import { TTL_MARGIN_MS } from './round-changes.js';
import type { RoundContext } from './round-context.js';
import { quietly, type SourceState } from './source-state.js';

/** Up to so many points take a second or two to compare. */
const MOST_POINTS_COMPARED = 5_000_000;

export interface Verdict {
  /** Whether every value was compared, and not only their numbers. */
  readonly verified: boolean;
  /** By name, the source's devices and tables in which the target has further points, and how many. */
  readonly extra: ReadonlyMap<string, number>;
}

/** Fails with DIFFERENT unless the target has the declarations and the points of a state. */
export async function checkTarget(context: RoundContext, state: SourceState, held: HeldNames): Promise<Verdict> {
  const { target } = context;
  const surplus = await context.usingSlices(quietly(state.source, context), (origin, slices) =>
    context.usingServer('target', (server) => countSurplus(server, origin, slices)),
  );
  const { header, totals } = state.backup;
  const isCheap = !header.snapshot || totals.points <= MOST_POINTS_COMPARED;
  const verified = isCheap || surplus.size > 0 || target.verify === true;
  await compare(context, state, held, verified);
  return { verified, extra: new Map([...surplus].filter(([, points]) => points > 0)) };
}

async function compare(context: RoundContext, state: SourceState, held: HeldNames, withRows: boolean): Promise<void> {
  const { target } = context;
  const { origin: listed, entities } = await state.schema();
  // Without a server, an origin stands for its own series alone, so the target's other devices are not read.
  const narrow = (origin: Origin): Origin => ({
    ...origin,
    label: listed.server?.address ?? origin.label,
    server: undefined,
    catalog: { ...origin.catalog, continuousQueries: undefined },
    selection: withRows ? origin.selection : withStep(origin.selection, { content: 'schema' }),
  });
  const origin = narrow(listed);
  const declarations = await context.usingServer('target', async (server) => {
    const devices = [...entities.values()].filter(
      ({ kind, name }) => kind === 'device' && held.has(heldName('devices', name)),
    );
    const catalog = await planTemplates(server, origin);
    return new CopiedDeclarations({ origin, catalog, existing: await describeEntities(server, devices) }, held);
  });
  const slices = withRows ? await state.whole() : declarationsOf(listed, entities.values());
  const all = new Map((await collect(listed.entities())).map((entity) => [entityKey(entity), entity]));
  const copy = { startedMs: Date.now(), entities: all, declarations, points: new Map(), mostKept: undefined };
  await context.run(slices.pipe(mapSlices(narrow, identity), compareWithServer(only(COMPARE, target), copy)));
}

/** By name, the entities whose number of points is not the source's, and how many more the server has. */
async function countSurplus(server: Server, origin: Origin, slices: readonly Slice[]): Promise<Map<string, number>> {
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
