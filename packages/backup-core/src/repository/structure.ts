import type { Entity, SeriesDetails } from '../model/entity.js';
import { damaged } from '../util/errors.js';

/** A line of the structure file. After the catalog's line there is one for each entity, in the manifest's order. */
export interface StructureRecord {
  readonly name: string;
  readonly template?: string | undefined;
  readonly series?: readonly (SeriesDetails & { readonly name: string; readonly type: string })[];
}

export function structureOf(entity: Entity): StructureRecord {
  if (entity.kind !== 'device') return { name: entity.name };
  const series = entity.columns.map(({ name, type, details }) => ({ name, type, ...details }));
  return { name: entity.name, template: entity.template, series };
}

export function withStructure(entity: Entity, record: Partial<StructureRecord> | undefined, place: string): Entity {
  const { series = [], template } = record ?? {};
  if (record?.name !== entity.name || (entity.kind === 'device' && series.length !== entity.columns.length)) {
    throw damaged(`${place} does not agree with the manifest about ${entity.name}`);
  }
  if (entity.kind !== 'device') return entity;
  const columns = entity.columns.map((column, index) => {
    const { encoding, compressor, alias, tags, attributes, deadband } = series[index];
    const isLabelled = (alias ?? tags ?? attributes ?? deadband) !== undefined;
    return {
      ...column,
      details: isLabelled ? { encoding, compressor, alias, tags, attributes, deadband } : { encoding, compressor },
    };
  });
  return { ...entity, columns, template };
}
