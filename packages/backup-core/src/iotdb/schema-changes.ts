import { areSameColumns, type Entity, entityKey } from '../model/entity.js';
import { seriesPath } from '../model/path.js';
import { someOf } from '../util/errors.js';

/** A series' path, or a column's name after that of its table. */
export function columnName({ kind, name }: Entity, column: string): string {
  return kind === 'device' ? seriesPath(name, column) : `${name}.${column}`;
}

/**
 * Notices of how the schema at the end of a job differs from the one that it took. `lost` names what the reading found
 * gone, which may have been made again since.
 */
export function describeChanges(before: readonly Entity[], after: readonly Entity[], lost: Iterable<string>): string[] {
  const taken = new Map(before.filter(({ kind }) => kind !== 'roster').map((entity) => [entityKey(entity), entity]));
  const dropped = new Set(lost);
  const added: string[] = [];
  const retyped: string[] = [];
  for (const now of after) {
    if (now.kind === 'roster') continue;
    const was = taken.get(entityKey(now));
    taken.delete(entityKey(now));
    if (!was) added.push(now.name);
    if (!was || areSameColumns(was.columns, now.columns)) continue;
    const listed = new Map(was.columns.map((column) => [column.name, column]));
    for (const { name, type, role } of now.columns) {
      const old = listed.get(name);
      if (!old || old.role !== role) {
        added.push(columnName(now, name) + (role === 'tag' ? ' (with the devices that have a value in this TAG)' : ''));
        continue;
      }
      listed.delete(name);
      if (old.type !== type) retyped.push(`${columnName(now, name)} (${old.type}, now ${type})`);
    }
    for (const name of listed.keys()) dropped.add(columnName(was, name));
  }
  for (const { name } of taken.values()) dropped.add(name);
  return [
    ...notice('created after the job began, and so left out', added),
    ...notice('dropped from the server during the job, and taken as far as they were read', [...dropped]),
    ...notice('given another type during the job, and taken with the one that they had before', retyped),
  ];
}

function notice(words: string, names: readonly string[]): string[] {
  return names.length > 0 ? [`${words}: ${someOf(names)}`] : [];
}
