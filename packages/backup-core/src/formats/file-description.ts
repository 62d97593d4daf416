import type { Entity } from '../model/entity.js';
import type { FormatSettings } from './format.js';

/** JSON that says what a file holds, for whoever finds it apart from its manifest. */
export function describeFile(entity: Entity, { precision }: FormatSettings): string {
  const { kind, name } = entity;
  const columns = entity.columns.map(({ name, type, role }) => (role ? [name, type, role] : [name, type]));
  const particulars = entity.kind === 'device' ? { aligned: entity.aligned } : { timeColumn: entity.timeColumn };
  return JSON.stringify({ kind, name, ...particulars, precision, columns });
}
