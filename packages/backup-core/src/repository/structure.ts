import type { ColumnSchema, Entity, SeriesDetails } from '../model/entity.js';
import { damaged } from '../util/errors.js';
import { perObject, sharing } from '../util/remember.js';

type SeriesRecords = readonly (SeriesDetails & { readonly name: string; readonly type: string })[];

/** A line of the structure file. After the catalog's line there is one for each entity, in the manifest's order. */
export interface StructureRecord {
  readonly name: string;
  readonly template?: string | undefined;
  readonly series?: SeriesRecords;
}

const seriesOf = perObject((columns: readonly ColumnSchema[]): SeriesRecords =>
  columns.map(({ name, type, details }) => ({ name, type, ...details })),
);

export function structureOf(entity: Entity): StructureRecord {
  if (entity.kind !== 'device') return { name: entity.name };
  return { name: entity.name, template: entity.template, series: seriesOf(entity.columns) };
}

const sharedSeries = sharing<SeriesRecords>();

const withDetails = perObject((series: SeriesRecords) =>
  perObject((columns: readonly ColumnSchema[]): readonly ColumnSchema[] =>
    columns.map(({ name, type }, index) => {
      const { encoding, compressor, alias, tags, attributes, deadband } = series[index];
      const isLabelled = (alias ?? tags ?? attributes ?? deadband) !== undefined;
      return {
        name,
        type,
        details: isLabelled ? { encoding, compressor, alias, tags, attributes, deadband } : { encoding, compressor },
      };
    }),
  ),
);

export function withStructure(entity: Entity, record: Partial<StructureRecord> | undefined, place: string): Entity {
  const { series = [], template } = record ?? {};
  if (record?.name !== entity.name || (entity.kind === 'device' && series.length !== entity.columns.length)) {
    throw damaged(`${place} does not agree with the manifest about ${entity.name}`);
  }
  if (entity.kind !== 'device') return entity;
  const { kind, name, aligned } = entity;
  return { kind, name, aligned, columns: withDetails(sharedSeries(series))(entity.columns), template };
}
