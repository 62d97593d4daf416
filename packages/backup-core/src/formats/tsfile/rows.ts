import type { Batch } from '../../model/batch.js';
import { type Column, nullColumn, nullColumnsOf } from '../../model/column.js';
import type { DataType } from '../../model/data-type.js';
import type { Entity } from '../../model/entity.js';
import { isWide } from '../../model/sparse-cells.js';
import type { DeviceId } from './layout.js';
import { type Points, spread } from './points.js';

/** Rows of one device at `times`. `layers` has, for each of the entity's columns, its points as `spread` takes them. */
export function rowsOfDevice(
  entity: Entity,
  id: DeviceId,
  times: BigInt64Array,
  layers: readonly (readonly Points[])[],
): Batch {
  let tags = 0;
  const nullOf = nullColumnsOf(times.length);
  const columns = entity.columns.map(({ type, role }, index) => {
    if (role === 'tag') return repeatTag(type, id[++tags] ?? null, times.length);
    return layers[index].length === 0 ? nullOf(type) : spread(type, layers[index], times, isWide(entity));
  });
  return { entity, times, columns };
}

function repeatTag(type: DataType, tag: string | null, rows: number): Column {
  if (tag === null) return nullColumn(type, rows);
  const length = Buffer.byteLength(tag);
  const offsets = new Uint32Array(rows + 1);
  for (let row = 1; row <= rows; row++) offsets[row] = row * length;
  return { type: 'STRING', offsets, bytes: Buffer.allocUnsafe(rows * length).fill(tag) };
}

/** What a device's tags add to each of its rows. */
export function tagBytes(entity: Entity, [, ...tags]: DeviceId): number {
  return entity.kind === 'device' ? 0 : tags.reduce((sum, tag) => sum + Buffer.byteLength(tag ?? ''), 0);
}
