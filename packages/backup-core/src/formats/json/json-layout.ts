import type { Entity } from '../../model/entity.js';
import type { FormatSettings } from '../format.js';
import { fieldNames, timeField } from '../interchange/field-names.js';

export const JSON_NULL = Buffer.from('null');
export const ROW_END = Buffer.from('}\n');

/** JSON Lines has no header, so each row says what it belongs to, under this key. */
function ownerKey(entity: Entity): string {
  if (entity.kind === 'device') return 'device';
  return entity.timeColumn === 'table' ? 'table_name' : 'table';
}

export function columnKeys(entity: Entity, { plain }: Pick<FormatSettings, 'plain'> = {}): string[] {
  return plain ? entity.columns.map(({ name }) => name) : fieldNames(entity, [ownerKey(entity)]);
}

/** What stands in every row before the time, and before the value of each column. */
export function cellPrefixes(entity: Entity, keys: readonly string[] = columnKeys(entity)): Buffer[] {
  const key = (name: string): string => `${JSON.stringify(name)}:`;
  return [
    Buffer.from(`{${key(ownerKey(entity))}${JSON.stringify(entity.name)},${key(timeField(entity))}`),
    ...keys.map((name) => Buffer.from(`,${key(name)}`)),
  ];
}
