import { columnsBeyond } from '../../iotdb/restore/survey.js';
import { type Batch, lowerBound, projectBatch, takeBatchRows } from '../../model/batch.js';
import { NO_ROW, rowsFlagged, takeRows } from '../../model/column-rows.js';
import { idOf } from '../../model/device-order.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { MATCH, matchDevices, type MatchedRows } from '../../model/match-cells.js';
import { isOutdated, stayingColumns } from '../../model/outdated-columns.js';
import { deviceAt, deviceStarts, type Start } from '../../model/row-key.js';
import { intersect, joinNearest, type TimeSet } from '../../model/time-set.js';
import { narrowSlice } from '../../pipeline/filter-entities.js';
import { noBatches } from '../../pipeline/from-source.js';
import type { ReadRequest, Slice, Source } from '../../pipeline/source.js';
import type { ComparedRows } from '../../repository/diff/compared-rows.js';
import { collect } from '../../util/async.js';
import { type Both, mapBoth } from '../../util/both.js';
import { sumOf } from '../../util/collections.js';
import type { ChangedRows, RoundChanges } from './round-changes.js';

/**
 * The changes of a round as sources. Each lists all the entities of its backup, since a table is made of all its devices,
 * and gives an extent only to those that have rows in it.
 */

const MOST_RANGES = 64;

type Side = keyof Both<unknown>;
type Wanted = ReadonlyMap<string, ChangedRows>;

/** The later backup's rows that hold new points. */
export function writtenRows(changes: RoundChanges): Promise<Source> {
  const { written } = changes;
  return sourceOf(changes.states.to.source, written, async function* (slice, request) {
    for await (const batch of readAtTimes(slice, written, changes.compared.to, request))
      yield* wantedRows(batch, written.get(entityKey(batch.entity)) as ChangedRows);
  });
}

/** The points of the earlier backup that the later one lacks, or holds in a series that is declared anew. */
export function goneCells(changes: RoundChanges): Promise<Source> {
  return differingCells(changes, changes.gone, 'from', MATCH.lacking);
}

/** The points of the later backup for which the earlier one has another value. */
export function changedCells(changes: RoundChanges): Promise<Source> {
  return differingCells(changes, changes.changed, 'to', MATCH.different);
}

export function allTimesOf(rows: Iterable<ChangedRows>): TimeSet {
  return joinNearest(
    [...rows].flatMap(({ times }) => times),
    MOST_RANGES,
  );
}

/** At least the wanted rows of a slice whose entities all have some. */
function readAtTimes(
  slice: Slice,
  wanted: Wanted,
  compared: ComparedRows,
  request: ReadRequest,
): AsyncIterable<Batch> | Batch[] {
  const rows = slice.entities.map((entity) => wanted.get(entityKey(entity)) as ChangedRows);
  const kept = slice.entities.map((entity, index) =>
    request.starts?.[index] ? undefined : compared.rowsOf(entity, rows[index].times),
  );
  return kept.every((batches) => batches !== undefined)
    ? kept.flat()
    : slice.read({ ...request, times: allTimesOf(rows) });
}

/** `read` is given a slice of nothing but wanted entities. */
async function sourceOf(
  source: Source,
  wanted: Wanted,
  read: (slice: Slice, request: ReadRequest) => AsyncIterable<Batch>,
): Promise<Source> {
  const narrowed = new Map<string, Entity>();
  const given = await collect(source.slices());
  for (const entity of given.flatMap(({ entities }) => entities)) {
    const rows = wanted.get(entityKey(entity));
    const times = rows && entity.extent ? intersect(rows.times, [entity.extent]) : [];
    const [first, last] = [times.at(0)?.first, times.at(-1)?.last];
    const extent = first === undefined || last === undefined ? undefined : { first, last, points: rows?.points ?? 0 };
    narrowed.set(entityKey(entity), { ...entity, extent });
  }
  const narrowedOf = (entity: Entity): Entity => narrowed.get(entityKey(entity)) as Entity;
  const totals = { entities: narrowed.size, points: sumOf(wanted.values(), ({ points }) => points) };
  const origin = { ...source.origin, entities: () => narrowed.values(), totals };
  const slices = given.map((slice): Slice => {
    async function* readWanted(request: ReadRequest): AsyncGenerator<Batch> {
      const starts = new Map(slice.entities.map((entity, index) => [entity, request.starts?.[index]]));
      const some = narrowSlice(
        slice,
        (entity) => starts.get(entity) !== 'skip' && narrowedOf(entity).extent !== undefined,
      );
      const own = { signal: request.signal, starts: some.entities.map((entity): Start => starts.get(entity)) };
      for await (const batch of read(some, own)) yield { ...batch, entity: narrowedOf(batch.entity) };
    }
    return { origin, entities: slice.entities.map(narrowedOf), ordered: true, read: readWanted };
  });
  return { origin, slices: () => slices };
}

/** None, or one batch. A table's batch has the tags of the later backup. */
function wantedRows(batch: Batch, { times, devices }: ChangedRows): Batch[] {
  const isWanted = new Uint8Array(batch.times.length);
  const starts = deviceStarts(batch);
  for (let run = 1; run < starts.length; run++) {
    const [start, end] = [starts[run - 1], starts[run]];
    if (devices && !devices.has(idOf(deviceAt(batch, start)))) continue;
    for (const { first, last } of times)
      isWanted.fill(1, lowerBound(batch.times, first, start, end), lowerBound(batch.times, last + 1n, start, end));
  }
  if (!isWanted.includes(0)) return [batch];
  return isWanted.includes(1) ? [takeBatchRows(batch, rowsFlagged(isWanted, 1))] : [];
}

/** The values of one side that stand in this way to the other side. */
async function differingCells(changes: RoundChanges, wanted: Wanted, side: Side, match: number): Promise<Source> {
  const { states } = changes;
  const other = side === 'from' ? 'to' : 'from';
  const otherSlices = new Map<string, Slice>();
  for await (const slice of states[other].source.slices())
    for (const entity of slice.entities) if (wanted.has(entityKey(entity))) otherSlices.set(entityKey(entity), slice);

  return sourceOf(states[side].source, wanted, async function* (slice, { signal, starts }) {
    for (const [index, entity] of slice.entities.entries()) {
      const key = entityKey(entity);
      const rows = wanted.get(key) as ChangedRows;
      const comparable = comparablePart(mapBoth(states, ({ entities }) => entities.get(key)));
      const joint = { ...entity, columns: [...entity.columns, ...columnsBeyond(comparable ?? entity, entity)] };
      async function* read(own: Side, from: Slice, start: Start, shown: Entity): AsyncGenerator<Batch> {
        const alone = narrowSlice(from, (each) => entityKey(each) === key);
        for await (const batch of readAtTimes(alone, wanted, changes.compared[own], { signal, starts: [start] }))
          yield* wantedRows(projectBatch(projectBatch(batch, shown), joint), rows);
      }
      const theirs = comparable ? read(other, otherSlices.get(key) as Slice, undefined, comparable) : noBatches();
      for await (const matched of matchDevices(read(side, slice, starts?.[index], entity), theirs))
        for (const batch of cellsThat(matched, match)) yield projectBatch(batch, entity);
    }
  });
}

/** The columns in which both backups can be compared: those that stay, and the tags that were added. Undefined if none. */
function comparablePart({ from, to }: Both<Entity | undefined>): Entity | undefined {
  if (!from || !to || isOutdated(from, to)) return undefined;
  const addedTags = columnsBeyond(to, from).filter(({ role }) => role === 'tag');
  return { ...from, columns: [...stayingColumns(from, to), ...addedTags] };
}

/** None, or one batch. A table's row that the other side lacks counts as lacking even without a value. */
function cellsThat({ rows, hasRow, cells }: MatchedRows, match: number): Batch[] {
  const isKept = match === MATCH.lacking ? hasRow.map((has) => has ^ 1) : new Uint8Array(hasRow.length);
  const columns = rows.columns.map((column, index) => {
    const marks = cells[index];
    if (!marks) return column;
    const picks = new Int32Array(marks.length).fill(NO_ROW);
    for (let row = 0; row < marks.length; row++) {
      if (marks[row] !== match || column.nulls?.[row]) continue;
      picks[row] = row;
      isKept[row] = 1;
    }
    return takeRows(column, picks);
  });
  return isKept.includes(1) ? [takeBatchRows({ ...rows, columns }, rowsFlagged(isKept, 1))] : [];
}
