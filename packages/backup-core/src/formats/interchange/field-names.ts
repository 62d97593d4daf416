import type { Entity } from '../../model/entity.js';

/** What the time is called in JSON, Avro and Parquet. */
export function timeField(entity: Entity): string {
  return entity.kind === 'device' ? 'time' : entity.timeColumn;
}

/** A name that is one of those `taken`, leading underscores and letter case aside, gains an underscore. */
export function nameBeside(taken: readonly string[], name: string): string {
  return taken.includes(name.replace(/^_+/, '').toLowerCase()) ? `_${name}` : name;
}

/** The names of an entity's columns, in a file whose rows also have the time and the fields `added`. */
export function fieldNames(entity: Entity, added: readonly string[]): string[] {
  const taken = entity.kind === 'device' ? [timeField(entity), ...added] : added;
  return entity.columns.map(({ name }) => nameBeside(taken, name));
}

export function countRenamed(entity: Entity, names: readonly string[]): number {
  return names.filter((name, index) => name !== entity.columns[index].name).length;
}
