import { type Batch, takeBatchRows, withoutEmptyRows } from '../../model/batch.js';
import { NO_ROW, takeRows } from '../../model/column-rows.js';
import { type Column, type DoubleColumn, type FloatColumn, nullColumn } from '../../model/column.js';
import { seriesPath } from '../../model/path.js';
import { sqlPath } from '../../sql/quoting.js';
import type { Server } from '../server.js';
import { isTakenAsPattern } from '../tree/delete-points.js';
import {
  type FloatRules,
  flushedForm,
  isUnflushedForm,
  survivesRounding,
  unflushedForm,
} from '../tree/lossy-encodings.js';
import { writeTablets } from '../tree/write-tablets.js';
import type { Flusher } from './flusher.js';
import type { Load, StoredValues } from './load.js';
import type { PossiblePlaces } from './target-encodings.js';
import type { LossyColumn } from './target-schema.js';

/** A column of a batch whose series rounds. */
interface RoundedColumn {
  readonly index: number;
  readonly column: FloatColumn | DoubleColumn;
  readonly places: PossiblePlaces;
}

/**
 * No listing shows to how many places a series rounds. Where that decides whether a value survives, a few of the very
 * values to be restored are written and read back, and any that was changed is taken out again at once.
 */
export class RoundingTrial {
  constructor(
    private readonly server: Server,
    private readonly stored: StoredValues,
    private readonly flusher: Flusher,
  ) {}

  /** Narrows the possible places of the loads' series. */
  async run(loads: readonly Load[], rules: FloatRules): Promise<void> {
    let trials = trialsOf(loads, rules);
    const inexact = trials.filter(({ target }) => target.lossy.some((lossy) => !canBeUndone(lossy)));
    // Without a flush first, taking a value out could take another series' too. Such a series is held to every number of places.
    if (inexact.length > 0 && !(await this.flusher.flush(inexact.map(({ batch }) => batch.entity)))) {
      const safe = loads.map(({ batch, target }) => ({
        batch,
        target: { ...target, lossy: target.lossy.filter(canBeUndone) },
      }));
      trials = trialsOf(safe, rules);
    }
    if (trials.length === 0) return;
    const before = await this.stored.of(trials);
    await this.write(trials);
    const isFlushed = await this.flusher.flush(trials.map(({ batch }) => batch.entity));
    const after = await this.stored.of(trials);
    for (const [at, trial] of trials.entries()) {
      for (const rounded of roundedColumns(trial)) {
        const read = after[at].columns[rounded.index] as FloatColumn | DoubleColumn;
        const changedRows = learn(rounded, read, rules, isFlushed);
        await this.undo(trial, rounded.index, changedRows, before[at].columns[rounded.index]);
      }
    }
  }

  private async write(loads: readonly Load[]): Promise<void> {
    for (const aligned of [false, true]) {
      const batches = loads.filter(({ target }) => isAligned(target.entity) === aligned).map(({ batch }) => batch);
      await writeTablets(this.server, batches, aligned);
    }
  }

  private async undo({ batch, target }: Load, index: number, rows: readonly number[], previous: Column): Promise<void> {
    const entity = { ...batch.entity, columns: [batch.entity.columns[index]] };
    const path = sqlPath(seriesPath(entity.name, entity.columns[0].name));
    for (const row of rows) {
      const restored = takeBatchRows({ entity, times: batch.times, columns: [previous] }, Int32Array.of(row));
      if (previous.nulls?.[row]) await this.server.execute(`delete from ${path} where time = ${batch.times[row]}`);
      else await this.write([{ batch: restored, target }]);
    }
    if (rows.length > 0) await this.flusher.flush([entity]);
  }
}

function trialsOf(loads: readonly Load[], rules: FloatRules): Load[] {
  return loads.flatMap((load): Load[] => {
    const batch = pointsToTry(load, rules);
    return batch ? [{ batch, target: load.target }] : [];
  });
}

function canBeUndone({ schema }: LossyColumn): boolean {
  return !isTakenAsPattern(schema.name);
}

function isAligned(entity: Batch['entity']): boolean {
  return entity.kind === 'device' && entity.aligned;
}

export function roundedColumns({ batch, target }: Load): RoundedColumn[] {
  return target.lossy.flatMap(({ schema, places }) => {
    const index = batch.entity.columns.findIndex(({ name }) => name === schema.name);
    return places && index !== -1 && !schema.details?.deadband
      ? [{ index, column: batch.columns[index] as FloatColumn | DoubleColumn, places }]
      : [];
  });
}

/** For each number of places that a series may have, the first value that it would change. Undefined if there is none. */
export function pointsToTry(load: Load, rules: FloatRules): Batch | undefined {
  const { batch } = load;
  if (batch.entity.kind !== 'device' || load.target.lossy.length === 0) return undefined;
  const chosen = new Map<number, Set<number>>();
  for (const { index, column, places } of roundedColumns(load)) {
    const rows = new Set<number>();
    for (const candidate of places.candidates.length > 1 ? places.candidates : []) {
      const own = { ...rules, places: candidate };
      const row = column.values.findIndex(
        (value) => !survivesRounding(value, column.type, own) && survivesRounding(value, column.type, rules),
      );
      if (row !== -1) rows.add(row);
    }
    chosen.set(index, rows);
  }
  const rows = Int32Array.from(new Set([...chosen.values()].flatMap((own) => [...own]))).sort();
  if (rows.length === 0) return undefined;
  const columns = batch.columns.map((column, index) => {
    const own = chosen.get(index);
    if (!own) return nullColumn(column.type, rows.length);
    return takeRows(
      column,
      rows.map((row) => (own.has(row) ? row : NO_ROW)),
    );
  });
  return withoutEmptyRows({ ...takeBatchRows({ ...batch, columns: [] }, rows), columns });
}

/** Keeps the places that explain what was read back. Gives the rows whose value was changed. */
function learn(
  { column, places }: RoundedColumn,
  read: FloatColumn | DoubleColumn,
  rules: FloatRules,
  isFlushed: boolean,
): number[] {
  const { type } = column;
  const changedRows: number[] = [];
  for (const [row, value] of column.values.entries()) {
    if (column.nulls?.[row] || read.nulls?.[row]) continue;
    const found = read.values[row];
    // Without a flush, nothing shows what more places than the server's own would do.
    const explains = (candidate: number): boolean =>
      isFlushed
        ? flushedForm(value, type, { ...rules, places: candidate }) === found
        : candidate <= rules.places && unflushedForm(value, type, candidate) === found;
    const explaining = places.candidates.filter(explains);
    if (explaining.length > 0) places.candidates = explaining;
    if (found !== value && !isUnflushedForm(found, value, type)) changedRows.push(row);
  }
  return changedRows;
}
