import type { Entity } from '../model/entity.js';
import type { FormatSettings } from './format.js';

/** The key under which our Avro and Parquet files keep what `describeFile` says. */
export const DESCRIPTION_KEY = 'iotdb.backup';

/** The `kind` of a plain file whose rows say in a column which device or table they are of. */
export const MANY_ENTITIES = 'many';

/** JSON that says what a file holds, for whoever finds it apart from its manifest. */
export function describeFile(entity: Entity, { precision, plain }: FormatSettings): string {
  const { kind, name } = plain === 'many' ? { kind: MANY_ENTITIES, name: '' } : entity;
  const columns = entity.columns.map(({ name, type, role }) => (role ? [name, type, role] : [name, type]));
  const particulars = entity.kind === 'device' ? { aligned: entity.aligned } : { timeColumn: entity.timeColumn };
  return JSON.stringify({ kind, name, ...particulars, precision, columns });
}
