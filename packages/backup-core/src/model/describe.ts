import type { Batch } from './batch.js';
import { type Column, valueAt } from './column.js';
import type { ColumnSchema } from './entity.js';
import { formatIsoTime } from './iso-time.js';
import { seriesPath } from './path.js';
import type { Precision } from './precision.js';
import { keyAt } from './row-key.js';

const LONGEST_VALUE = 60;

/** A cell, short enough for a message. */
export function describeValue(column: Column, row: number): string {
  const value = valueAt(column, row);
  let text = Object.is(value, -0) ? '-0' : String(value);
  if (typeof value === 'string') text = JSON.stringify(value.slice(0, LONGEST_VALUE));
  if (value instanceof Uint8Array) text = `0x${Buffer.from(value.subarray(0, LONGEST_VALUE)).toString('hex')}`;
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

/** Such as `DOUBLE`, or `STRING TAG`. */
export function describeType({ type, role }: Pick<ColumnSchema, 'type' | 'role'>): string {
  return role ? `${type} ${role.toUpperCase()}` : type;
}

/** A date in UTC. It is the bare number where no calendar has it, or where its unit is not known, as in a TsFile. */
export function describeTime(time: bigint | string, precision: Precision | undefined): string {
  return (precision && formatIsoTime(BigInt(time), precision)) ?? `time ${time}`;
}

/** One time, or the first and the last. */
export function describeSpan(
  { first, last }: { readonly first: bigint | string; readonly last: bigint | string },
  precision: Precision,
): string {
  const start = describeTime(first, precision);
  return first === last ? start : `${start} to ${describeTime(last, precision)}`;
}

/** Names a row, or one cell of it: the file and line if it has them, the device or series, and the time. */
export function describePlace(batch: Batch, row: number, column?: number, precision?: Precision): string {
  const { entity, readFrom } = batch;
  const { time, tags } = keyAt(batch, row);
  const name = column === undefined ? undefined : entity.columns[column].name;
  const what =
    entity.kind === 'device'
      ? name === undefined
        ? entity.name
        : seriesPath(entity.name, name)
      : `${entity.name}${tags?.length ? ` ${JSON.stringify(tags)}` : ''}${name === undefined ? '' : ` column ${name}`}`;
  const line = readFrom ? `${describeLine(readFrom.file, readFrom.lines[row])}: ` : '';
  return `${line}${what}${entity.kind === 'roster' ? '' : ` at ${describeTime(time, precision)}`}`;
}

/** Where a row was read. The line is 0 if the file has none. */
export function describeLine(file: string, line: number): string {
  return line === 0 ? file : `${file} line ${line}`;
}
