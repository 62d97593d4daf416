import type { BytesColumn } from '../model/column.js';

/** No operation needs these, and they can be larger than the rows. */
const LEFT_OUT = new Set(['details', 'extent', 'readFrom']);

/**
 * Plain data in the form in which it is cheapest to copy to another thread: a view would take all the memory beneath it
 * along. Memory is never transferred, since V8 makes every typed array slower once a single buffer has been detached.
 */
export function parcelOf(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(parcelOf);
  if (ArrayBuffer.isView(value))
    return value.byteLength === value.buffer.byteLength ? value : copyOf(value as Uint8Array);
  const parts = Object.entries('offsets' in value ? withOwnText(value as BytesColumn) : value);
  return Object.fromEntries(parts.filter(([key]) => !LEFT_OUT.has(key)).map(([key, part]) => [key, parcelOf(part)]));
}

/** The `slice` of a Buffer would not copy. */
function copyOf(view: Uint8Array): Uint8Array {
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
