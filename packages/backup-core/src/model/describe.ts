import type { Batch } from './batch.js';
import { type Column, valueAt } from './column.js';
import { seriesPath } from './path.js';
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

/** Names a row, or one cell of it: the file and line if it has them, the device or series, and the time. */
export function describePlace(batch: Batch, row: number, column?: number): string {
  const { entity, readFrom } = batch;
  const { time, tags } = keyAt(batch, row);
  const name = column === undefined ? undefined : entity.columns[column].name;
  const what =
    entity.kind === 'device'
      ? name === undefined
        ? entity.name
        : seriesPath(entity.name, name)
      : `${entity.name}${tags?.length ? ` ${JSON.stringify(tags)}` : ''}${name === undefined ? '' : ` column ${name}`}`;
  const line = readFrom ? `${readFrom.file} line ${readFrom.lines[row]}: ` : '';
  return `${line}${what}${entity.kind === 'roster' ? '' : ` at time ${time}`}`;
}
