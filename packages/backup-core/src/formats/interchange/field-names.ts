import type { Entity } from '../../model/entity.js';

/** What the time is called in JSON, Avro and Parquet. */
export function timeField(entity: Entity): string {
  return entity.kind === 'device' ? 'time' : entity.timeColumn;
}

/**
 * The names of an entity's columns, in a file whose rows also have the time and the fields `added`. A name that is one
 * of those, leading underscores and letter case aside, gains an underscore.
 */
export function fieldNames(entity: Entity, added: readonly string[]): string[] {
  const stemOf = (name: string): string => name.replace(/^_+/, '').toLowerCase();
  const taken = entity.kind === 'device' ? [timeField(entity), ...added] : added;
  return entity.columns.map(({ name }) => (taken.includes(stemOf(name)) ? `_${name}` : name));
}

export function countRenamed(entity: Entity, names: readonly string[]): number {
  return names.filter((name, index) => name !== entity.columns[index].name).length;
}
