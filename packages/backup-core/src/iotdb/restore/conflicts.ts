import { type Batch, takeBatchRows } from '../../model/batch.js';
import { concatColumns, NO_ROW, rowsWhere, takeRows } from '../../model/column-rows.js';
import { type Column, hasValues, isNullColumn, sameCell } from '../../model/column.js';
import { describePlace, describeValue } from '../../model/describe.js';
import { spreadTo } from '../../model/join.js';
import type { Precision } from '../../model/precision.js';
import { sortAndMerge } from '../../model/sort-rows.js';
import { SPARSE_CELLS } from '../../model/sparse-cells.js';
import { isUnflushedForm } from '../tree/lossy-encodings.js';

/** What to do with a point that the target has. `check` lets an equal value pass and refuses another. */
export type IfExists = 'check' | 'overwrite' | 'keep' | 'fail';

/** What the target holds for a batch's rows, row for row and column for column. */
export interface Stored {
  readonly columns: readonly Column[];
  /** For a table, whose rows exist even with no value in them. */
  readonly exists?: Uint8Array;
  /** The columns whose encoding rounds, on the target or in the source. */
  readonly rounding?: ReadonlySet<string> | undefined;
}

/** Rows that may not be stored, and why the first may not. */
export interface Refusal {
  readonly rows: Batch;
  readonly cause: string;
}

export interface AcceptedAndRefused {
  readonly toWrite: Batch | undefined;
  readonly refusal?: Refusal | undefined;
}

export interface Reconciled extends AcceptedAndRefused {
  readonly existingPoints: number;
  readonly keptPoints: number;
}

function subset(batch: Batch, keep: (row: number) => boolean): Batch | undefined {
  const rows = rowsWhere(batch.times.length, keep);
  if (rows.length === 0) return undefined;
  return rows.length === batch.times.length ? batch : takeBatchRows(batch, rows);
}

/** Collects the rows to refuse. */
export class RefusedRows {
  readonly flags: Uint8Array;
  private first: { readonly row: number; readonly cause: string } | undefined;

  constructor(
    private readonly batch: Batch,
    private readonly precision: Precision,
  ) {
    this.flags = new Uint8Array(batch.times.length);
  }

  add(row: number, column: number | undefined, why: () => string): void {
    this.flags[row] = 1;
    if (!this.first || row < this.first.row)
      this.first = { row, cause: `${describePlace(this.batch, row, column, this.precision)} ${why()}` };
  }

  /** The rows to which there is no objection. */
  rest(): Batch | undefined {
    return this.first ? subset(this.batch, (row) => this.flags[row] === 0) : this.batch;
  }

  refusal(): Refusal | undefined {
    const rows = subset(this.batch, (row) => this.flags[row] === 1);
    return rows && this.first && { rows, cause: this.first.cause };
  }
}

function holds(stored: Column, incoming: Column, row: number, isRounding: boolean): boolean {
  if (sameCell(stored, row, incoming, row)) return true;
  if (!isRounding || stored.nulls?.[row] || (incoming.type !== 'FLOAT' && incoming.type !== 'DOUBLE')) return false;
  return isUnflushedForm((stored as typeof incoming).values[row], incoming.values[row], incoming.type);
}

/** Leaves of a batch only what is new to the target. */
export function reconcile(batch: Batch, stored: Stored, rule: IfExists, precision: Precision): Reconciled {
  const rows = batch.times.length;
  const isNew = stored.exists?.map((exists) => exists ^ 1) ?? new Uint8Array(rows);
  const objections = new RefusedRows(batch, precision);
  let [existingPoints, keptPoints] = [0, 0];
  const columns = batch.columns.map((column, index) => {
    const { name, role } = batch.entity.columns[index];
    if (role === 'tag' || (!role && isNullColumn(column))) return column;
    // Of a sparse column, only the rows with a value are looked at.
    const { filled: incoming = column, places } = (role ? undefined : SPARSE_CELLS.get(column)) ?? {};
    const held = places ? takeRows(stored.columns[index], places) : stored.columns[index];
    const isRounding = stored.rounding?.has(name) ?? false;
    const picks = new Int32Array(places?.length ?? rows);
    for (let cell = 0; cell < picks.length; cell++) {
      const row = places ? places[cell] : cell;
      if (held.nulls?.[cell]) {
        picks[cell] = cell;
        if (!incoming.nulls?.[cell]) isNew[row] = 1;
        continue;
      }
      // A device's attribute is written with each of its rows, so the one that it has is repeated.
      picks[cell] = role ? rows + cell : NO_ROW;
      if (incoming.nulls?.[cell]) continue;
      if (holds(held, incoming, cell, isRounding)) {
        if (!role && rule === 'fail') objections.add(row, index, () => 'is on the server already');
        else if (!role) existingPoints++;
      } else if (rule === 'overwrite') {
        picks[cell] = cell;
        isNew[row] = 1;
      } else if (rule !== 'keep') {
        objections.add(
          row,
          index,
          () => `is ${describeValue(incoming, cell)}, but the server has ${describeValue(held, cell)}`,
        );
      } else if (!role) keptPoints++;
    }
    const toSend = takeRows(role ? concatColumns([incoming, held]) : incoming, picks);
    return places ? spreadTo(toSend, places, rows, true) : toSend;
  });
  const toWrite = subset({ ...batch, columns }, (row) => isNew[row] === 1 && !objections.flags[row]);
  return { toWrite, refusal: objections.refusal(), existingPoints, keptPoints };
}

/** Whether the target has any of a batch's rows. */
export function holdsAny({ entity }: Batch, { columns, exists }: Stored): boolean {
  return exists?.includes(1) ?? columns.some((column, index) => !entity.columns[index].role && hasValues(column));
}

/** After a write: the rows that the target does not hold as they were sent. */
export function findUnstored(batch: Batch, stored: Stored, why: string, precision: Precision): Refusal | undefined {
  const objections = new RefusedRows(batch, precision);
  batch.columns.forEach((sent, index) => {
    const { name, role } = batch.entity.columns[index];
    const held = stored.columns[index];
    for (let row = 0; row < batch.times.length && role !== 'tag'; row++) {
      if (sent.nulls?.[row] || holds(held, sent, row, stored.rounding?.has(name) ?? false)) continue;
      objections.add(row, index, () =>
        held.nulls?.[row]
          ? `was not stored: ${why}`
          : `is ${describeValue(sent, row)}, but reads back as ${describeValue(held, row)}: ${why}`,
      );
    }
  });
  stored.exists?.forEach((exists, row) => {
    if (!exists) objections.add(row, undefined, () => `was not stored: ${why}`);
  });
  return objections.refusal();
}

/** Sorts rows as a user's file gave them, and applies the rule to those that have the same key. */
export function mergeRepeatedRows(batch: Batch, rule: IfExists, precision: Precision): AcceptedAndRefused {
  if (rule === 'overwrite') return { toWrite: sortAndMerge(batch, 'last') };
  if (rule === 'keep') return { toWrite: sortAndMerge(batch, 'first') };
  const objections = new RefusedRows(batch, precision);
  const toWrite = sortAndMerge(batch, (row, earlier, index) => {
    const valueIn = (at: number): string => describeValue(batch.columns[index], at);
    objections.add(row, index, () => `is ${valueIn(row)}, but an earlier row of the input has ${valueIn(earlier)}`);
  });
  return { toWrite, refusal: objections.refusal() };
}
