import type { Batch } from '../model/batch.js';
import { NO_ROW, takeRows } from '../model/column-rows.js';
import { type BytesColumn, type Column, fixedColumn, isBytesColumn, isNullColumn, wordsOf } from '../model/column.js';
import { DATA_TYPES, isBytesType } from '../model/data-type.js';
import type { ColumnSchema, Entity } from '../model/entity.js';
import { SPARSE_CELLS } from '../model/sparse-cells.js';
import { type BackupError, damaged } from '../util/errors.js';

/** Arrays go by the name of their class, since `instanceof` fails for one from another realm. */
const ARRAY_CLASSES: ReadonlyMap<string, string> = new Map(
  DATA_TYPES.flatMap((type) => (isBytesType(type) ? [] : [[type, classOf(fixedColumn(type, 0).values)]])),
);

export function badBatch(entity: Entity, fault: string): BackupError {
  return damaged(
    `${entity.name}: ${fault}`,
    "A stage or source must keep to the entity's columns and types, and to the order of its rows. changeColumns changes columns.",
  );
}

/** The batch as sinks take it, or undefined if it has no row. Refuses one that disagrees with `entity`. */
export function checkBatch(batch: Batch, entity: Entity): Batch | undefined {
  const { times, readFrom } = batch;
  if (classOf(times) !== 'BigInt64Array')
    throw badBatch(entity, `a batch has its times in ${classOf(times)}, not in BigInt64Array`);
  const rows = times.length;
  if (rows === 0) return undefined;
  if (batch.entity.columns !== entity.columns && spellColumns(batch.entity) !== spellColumns(entity))
    throw badBatch(entity, `a batch declares ${spellColumns(batch.entity)}, and its slice ${spellColumns(entity)}`);
  if (batch.columns.length !== entity.columns.length)
    throw badBatch(entity, `a batch has ${batch.columns.length} columns, not the ${spellCount(entity)}`);
  // The null columns of a batch are mostly one object.
  let soundNulls: Column | undefined;
  const columns = entity.columns.map((schema, index) => {
    const column = batch.columns[index];
    if (soundNulls && column === soundNulls && column.type === schema.type) return column;
    // Only the tool makes these, and a look at its arrays would make them too.
    if (SPARSE_CELLS.get(column)?.rows === rows && column.type === schema.type) return column;
    const fault = faultOf(column, schema, rows);
    if (fault !== undefined) throw badBatch(entity, `the column ${schema.name} ${fault}`);
    if (hasFilledNull(column)) return withEmptyNulls(column, rows);
    if (isNullColumn(column)) soundNulls = column;
    return column;
  });
  const checked: Batch = { entity, times, columns };
  return readFrom?.lines.length === rows ? { ...checked, readFrom } : checked;
}

function spellColumns({ columns }: Entity): string {
  return `(${columns.map(({ name, type, role }) => `${name} ${type}${role ? ` ${role.toUpperCase()}` : ''}`).join(', ')})`;
}

function spellCount(entity: Entity): string {
  return `${entity.columns.length} of ${spellColumns(entity)}`;
}

function classOf(array: unknown): string {
  if (ArrayBuffer.isView(array)) return (array as Uint8Array)[Symbol.toStringTag];
  return Array.isArray(array) ? 'Array' : typeof array;
}

function faultOf(column: Column | undefined, { type }: ColumnSchema, rows: number): string | undefined {
  if (!column) return 'is missing from a batch';
  if (column.type !== type) return `is declared ${type}, and a batch has it as ${column.type}`;
  if (isNullColumn(column) && column.nulls?.includes(0))
    return 'was changed in place, though it shares its arrays with the other columns that have no value';
  if (column.nulls) {
    const fault = arrayFault('nulls', column.nulls, 'Uint8Array', rows, rows) ?? flagFault('nulls', column.nulls);
    if (fault !== undefined) return fault;
  }
  if (isBytesColumn(column))
    return arrayFault('offsets', column.offsets, 'Uint32Array', rows + 1, rows) ?? bytesFault(column, rows);
  const fault = arrayFault(`${type} values`, column.values, ARRAY_CLASSES.get(type), rows, rows);
  if (fault !== undefined || column.type !== 'BOOLEAN') return fault;
  return flagFault('BOOLEAN values', column.values);
}

function arrayFault(
  part: string,
  array: ArrayLike<unknown>,
  wantedClass: string | undefined,
  wantedLength: number,
  rows: number,
): string | undefined {
  if (classOf(array) !== wantedClass) return `has its ${part} in ${classOf(array)}, not in ${wantedClass}`;
  return array.length === wantedLength ? undefined : `has ${array.length} ${part} for ${rows} rows`;
}

function flagFault(part: string, flags: Uint8Array): string | undefined {
  let bits = 0;
  for (let row = 0; row < flags.length; row++) bits |= flags[row];
  return bits <= 1 ? undefined : `has ${flags.find((flag) => flag > 1)} among its ${part}, which are 0 or 1`;
}

function bytesFault({ offsets, bytes }: BytesColumn, rows: number): string | undefined {
  if (classOf(bytes) !== 'Uint8Array') return `has its bytes in ${classOf(bytes)}, not in Uint8Array`;
  for (let row = 0; row < rows; row++) {
    if (offsets[row + 1] < offsets[row]) return `has offsets that go back, from ${offsets[row]} to ${offsets[row + 1]}`;
  }
  return offsets[rows] <= bytes.length ? undefined : `has offsets up to ${offsets[rows]} for ${bytes.length} bytes`;
}

/** Arithmetic on a whole column, such as adding 273, fills the slots of its nulls too. */
function hasFilledNull(column: Column): boolean {
  const { nulls } = column;
  if (!nulls) return false;
  let filled = 0;
  if (isBytesColumn(column)) {
    const { offsets } = column;
    for (let row = 0; row < nulls.length; row++) filled |= -nulls[row] & (offsets[row + 1] - offsets[row]);
  } else if (column.type === 'BOOLEAN') {
    const { values } = column;
    for (let row = 0; row < nulls.length; row++) filled |= nulls[row] & values[row];
  } else {
    // By bits, so that -0 counts.
    const words = wordsOf(column.values);
    const step = words.length / nulls.length;
    for (let row = 0; row < nulls.length; row++)
      filled |= -nulls[row] & (words[row * step] | words[row * step + step - 1]);
  }
  return filled !== 0;
}

function withEmptyNulls(column: Column, rows: number): Column {
  const taken = new Int32Array(rows).map((_, row) => (column.nulls?.[row] ? NO_ROW : row));
  return takeRows(column, taken);
}
