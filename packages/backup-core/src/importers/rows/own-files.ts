import { MANY_ENTITIES } from '../../formats/file-description.js';
import { fieldNames, timeField } from '../../formats/interchange/field-names.js';
import { DEVICE_FIELD } from '../../formats/parquet/parquet-schema.js';
import type { Entity } from '../../model/entity.js';
import { DATA_TYPES, type DataType } from '../../model/data-type.js';
import { damaged } from '../../util/errors.js';
import { faultFinder, listSchema, objectSchema } from '../../util/json-schema.js';
import { deviceNamed, isIgnored, parseTableName, roleNamed, tableNamed } from './layout.js';
import { findName } from './field-names.js';
import { mergeRefusal } from './moved-devices.js';
import type { CellGroup, EntityName, PlacedColumn, ReadSettings, RowLayout } from './rows.js';

interface Description {
  readonly kind: string;
  readonly name: string;
  readonly aligned?: boolean;
  readonly timeColumn?: string;
  readonly columns: readonly (readonly [name: string, type: DataType, role?: string])[];
}

const TEXT = { type: 'string' };
const findFault = faultFinder(
  objectSchema(
    {
      kind: TEXT,
      name: TEXT,
      columns: listSchema({ type: 'array', minItems: 2, items: [TEXT, { enum: DATA_TYPES }, TEXT] }),
    },
    { aligned: { type: 'boolean' }, timeColumn: TEXT },
  ),
);

function parseDescription(json: string): Description {
  const error = damaged("the file's description of itself is damaged", 'Use another copy of it.');
  let description: unknown;
  try {
    description = JSON.parse(json);
  } catch {
    throw error;
  }
  if (findFault(description) !== undefined) throw error;
  return description as Description;
}

/** What a file that may be out of one of our backups says of itself. */
export interface DescribedFile {
  readonly description: string | undefined;
  /** What our writer of the file's format calls the fields of an entity's rows. */
  readonly ourNames: (entity: Entity) => readonly string[];
  /** Whether another program wrote it and kept the description, as pyarrow does when it joins files. */
  readonly isRewritten?: boolean;
}

export interface OwnFile {
  /** Undefined if its columns are placed like those of any file, as when the user's flags give them other meanings. */
  readonly layout: RowLayout | undefined;
  /** For a cell after those of the file, if its rows do not name their device and must. */
  readonly device?: string;
}

/** The rows of a device or a table, as one of our files holds them. */
interface OwnRows {
  readonly source: Entity;
  readonly names: readonly string[];
  readonly timeCell: number;
  /** Those that are not ignored. */
  readonly columns: readonly PlacedColumn[];
}

/** Undefined unless the file has a description, and the fields that go with it. */
export function ownFileOf(file: DescribedFile, fields: readonly string[], settings: ReadSettings): OwnFile | undefined {
  if (file.description === undefined) return undefined;
  const description = parseDescription(file.description);
  if (description.kind === MANY_ENTITIES) {
    const movesAll = settings.device !== undefined && settings.seriesColumn === undefined;
    if (movesAll && fields.includes(DEVICE_FIELD)) throw mergeRefusal('all devices of the file');
    return { layout: undefined };
  }
  const source = entityOf(description);
  const expected = file.ourNames(source);
  // In Parquet, a device's path stands before the time.
  const timeCell = expected.length - source.columns.length - 1;
  const names = [...expected.slice(0, timeCell), timeField(source), ...source.columns.map(({ name }) => name)];
  // Only in a backup do names give way to those that readers add.
  const fits = (field: string, at: number): boolean => field === expected[at] || field === names[at];
  if (fields.length !== expected.length || !fields.every(fits)) return undefined;
  const { seriesColumn, timeColumn = fields[timeCell] } = settings;
  if (seriesColumn !== undefined || findName(fields, timeColumn) !== timeCell) return { layout: undefined };

  const columns = source.columns
    .map((column, at): PlacedColumn => ({ ...column, cell: timeCell + 1 + at }))
    .filter(({ name }) => !isIgnored([name], undefined, settings));
  const rows: OwnRows = { source, names, timeCell, columns };
  const { device, table = source.kind === 'device' ? undefined : source } = settings;
  if (device === undefined && table) return intoTable(rows, tableNamed(table, timeField(source)), settings);
  return { layout: ofDevices(rows, settings, file.isRewritten ?? false) };
}

function ofDevices(
  { source, names, timeCell, columns }: OwnRows,
  { device, onMoved }: ReadSettings,
  isRewritten: boolean,
): RowLayout {
  const layout = { names, timeCell, spelling: 'exact' } as const;
  const aligned = source.kind === 'device' ? source.aligned : undefined;
  const series = columns.map((column) => ({ ...column, role: undefined }));
  const groupsOf = ([path]: readonly string[]): CellGroup[] => {
    if (device !== undefined) onMoved?.(path);
    return [
      { entity: deviceNamed(device ?? path), aligned: path === source.name ? aligned : undefined, columns: series },
    ];
  };
  if (!isRewritten || timeCell === 0) return { ...layout, groups: groupsOf([source.name]) };
  return { ...layout, groups: [], keyed: { cells: [0], groupsOf } };
}

/** The rows of a device name it in a column, or they would be merged with those of the next. */
function intoTable({ source, names, timeCell, columns }: OwnRows, entity: EntityName, settings: ReadSettings): OwnFile {
  const layoutWith = (cellNames: readonly string[], placed: readonly PlacedColumn[]): RowLayout => ({
    names: cellNames,
    timeCell,
    groups: [{ entity, columns: inLowerCase(placed) }],
    spelling: 'exact',
  });
  if (source.kind !== 'device' || isIgnored([DEVICE_FIELD], undefined, settings)) {
    return { layout: layoutWith(names, columns) };
  }
  const renamed = [...names.slice(0, timeCell + 1), ...fieldNames(source, [DEVICE_FIELD])];
  const placed = [
    { cell: timeCell > 0 ? 0 : names.length, name: DEVICE_FIELD, isLikelyTag: true },
    ...columns.map((column) => ({ ...column, name: renamed[column.cell] })),
  ];
  if (timeCell > 0) return { layout: layoutWith(renamed, placed) };
  return { layout: layoutWith([...renamed, DEVICE_FIELD], placed), device: source.name };
}

function entityOf({ kind, name, aligned = false, timeColumn = 'time', columns: described }: Description): Entity {
  const columns = described.map(([column, type, role]) => ({ name: column, type, role: roleNamed(role) }));
  if (kind === 'device') return { kind, name, aligned, columns };
  const table = kind === 'roster' ? undefined : parseTableName(name);
  if (!table) throw damaged('the file holds no rows of a device or a table', 'Import the backup that it belongs to.');
  return { kind: 'table', name, ...table, timeColumn, columns };
}

/** As a table has them. */
function inLowerCase(columns: readonly PlacedColumn[]): PlacedColumn[] {
  const taken = new Set<string>();
  return columns.map((column) => {
    const name = column.name.toLowerCase();
    if (taken.has(name)) {
      throw damaged(
        `two columns are named ${name} in a table, which ignores letter case`,
        'Leave one out with --ignore-fields.',
      );
    }
    taken.add(name);
    return { ...column, name };
  });
}
