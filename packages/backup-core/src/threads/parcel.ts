import { isSharedArrayBuffer } from 'node:util/types';
import type { BytesColumn } from '../model/column.js';
import { placeIn, type SharedArea } from './shared-area.js';

/** No operation needs these, and they can be larger than the rows. */
const LEFT_OUT = new Set(['details', 'extent', 'readFrom']);

/**
 * Plain data in the form in which it is cheapest to copy to another thread: a view would take all the memory beneath it
 * along. Memory is never transferred, since V8 makes every typed array slower once a single buffer has been detached.
 * Without an area, the result shares nothing with one.
 */
export function parcelOf(value: unknown, area?: SharedArea): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => parcelOf(item, area));
  if (ArrayBuffer.isView(value))
    return (area && placeIn(area, value as Uint8Array)) ?? withOwnMemory(value as Uint8Array);
  const parts = Object.entries('offsets' in value ? withOwnText(value as BytesColumn) : value);
  return Object.fromEntries(
    parts.filter(([key]) => !LEFT_OUT.has(key)).map(([key, part]) => [key, parcelOf(part, area)]),
  );
}

function withOwnMemory(view: Uint8Array): Uint8Array {
  if (view.byteLength === view.buffer.byteLength && !isSharedArrayBuffer(view.buffer)) return view;
  // The `slice` of a Buffer would not copy.
  return Buffer.isBuffer(view) ? new Uint8Array(view) : view.slice();
}

/** Some rows of a column of text share the bytes of all its rows. */
function withOwnText(column: BytesColumn): BytesColumn {
  const { offsets, bytes } = column;
  const [start, end] = [offsets[0], offsets[offsets.length - 1]];
  return {
    ...column,
    offsets: start === 0 ? offsets : offsets.map((offset) => offset - start),
    bytes: bytes.subarray(start, end),
  };
}
