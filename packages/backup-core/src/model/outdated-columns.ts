import { isDeepStrictEqual } from 'node:util';
import type { ColumnSchema, Device, Entity, Table } from './entity.js';

/** Whether a server must drop an entity as a whole, to have it as `to` declares it. */
export function isOutdated(from: Entity, to: Entity | undefined): boolean {
  if (!to) return true;
  if (from.kind !== 'device') {
    const tags = tagsOf(to);
    return from.timeColumn !== (to as Table).timeColumn || tagsOf(from).some((tag, at) => tag !== tags[at]);
  }
  const { aligned, template } = to as Device;
  if (from.aligned !== aligned || from.template !== template) return true;
  return template !== undefined && unalterableColumns(from, to).length > 0;
}

/** The columns that it must drop for that. */
export function outdatedColumns(from: Entity, to: Entity | undefined): readonly ColumnSchema[] {
  return isOutdated(from, to) ? from.columns : unalterableColumns(from, to as Entity);
}

/** And those that it can keep. */
export function stayingColumns(from: Entity, to: Entity | undefined): ColumnSchema[] {
  const outdated = new Set(outdatedColumns(from, to));
  return from.columns.filter((column) => !outdated.has(column));
}

function tagsOf({ columns }: Entity): string[] {
  return columns.filter(({ role }) => role === 'tag').map(({ name }) => name);
}

function unalterableColumns(from: Entity, to: Entity): ColumnSchema[] {
  const later = new Map(to.columns.map((column) => [column.name, column]));
  return from.columns.filter((column) => !canBecome(column, later.get(column.name)));
}

/** Labels can be altered. An alias can be too, but not taken away. */
function canBecome(from: ColumnSchema, to: ColumnSchema | undefined): boolean {
  if (from.type !== to?.type || from.role !== to.role) return false;
  const [was, is] = [from.details ?? {}, to.details ?? {}];
  const isStoredAlike = was.encoding === is.encoding && was.compressor === is.compressor;
  return (
    isStoredAlike && isDeepStrictEqual(was.deadband, is.deadband) && (was.alias === undefined || is.alias !== undefined)
  );
}
