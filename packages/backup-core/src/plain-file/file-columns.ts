import { nameBeside } from '../formats/interchange/field-names.js';
import type { Batch } from '../model/batch.js';
import { repeatCell } from '../model/column-rows.js';
import { type Column, columnOf, hasValues, nullColumnsOf, wordsOf } from '../model/column.js';
import type { DataType } from '../model/data-type.js';
import type { ColumnSchema, Entity, Table } from '../model/entity.js';
import { isWide } from '../model/sparse-cells.js';
import { mapValues } from '../model/spread-column.js';
import { refused, someOf, usage } from '../util/errors.js';
import { LIMITS } from '../util/limits.js';
import { perObject } from '../util/remember.js';
import type { Warn } from '../util/warnings.js';

/** Types that share a column where they have one name. Each list holds every value of its others in its first. */
const WIDENINGS: readonly (readonly DataType[])[] = [
  ['INT64', 'INT32'],
  ['DOUBLE', 'FLOAT', 'INT32'],
  ['TEXT', 'STRING'],
];

/** Rows times columns that are encoded at a time. Even a null takes room in a line of text. */
const MOST_CELLS = 1 << 18;
/** The same where there are so many columns that each costs more than its nulls. */
const MOST_WIDE_CELLS = 1 << 21;

/** What a file's entities have among them. */
interface Found {
  hasDevices: boolean;
  readonly tables: Table[];
  /** By name, in the order in which they were met. */
  readonly types: Map<string, Set<DataType>>;
}

export interface ColumnNeeds {
  /** The format itself says in each row which device or table that is of. */
  readonly namesOwner: boolean;
  /** The format takes only values of a column's own type. Text spells those of a narrower one as they are. */
  readonly hasTypedColumns: boolean;
}

/** The columns of one file for many devices and tables, and how the rows of each are laid out in them. */
export class FileColumns {
  /** All the rows of the file, as those of one table. */
  readonly whole: Table;
  /** Whether that is a table of the source. */
  readonly isOneTable: boolean;
  /** Columns that have another name than in the source. */
  readonly renamed: number;
  /** By a column's type and its name in the source. */
  private readonly places: Map<string, number> = new Map();
  private readonly ownerPlaces: { readonly device: number; readonly table: number };

  private hasRows: boolean = false;

  static async of(
    entities: AsyncIterable<Entity> | Iterable<Entity>,
    needs: ColumnNeeds,
    warn: Warn,
  ): Promise<FileColumns> {
    return new FileColumns(await findColumns(entities), needs, warn);
  }

  private constructor(
    { hasDevices, tables, types }: Found,
    private readonly needs: ColumnNeeds,
    warn: Warn,
  ) {
    const table = !hasDevices && tables.length === 1 ? tables[0] : undefined;
    const owners = [
      ...(hasDevices || tables.length === 0 ? ['device'] : []),
      ...(tables.length > 0 && (!table || needs.namesOwner) ? ['table'] : []),
    ];
    const timeColumn = table?.timeColumn ?? 'time';
    const added = table ? owners : [timeColumn, ...owners];
    const columns: ColumnSchema[] = owners.map((name) => ({ name, type: 'STRING' }));
    const roles = new Map(table?.columns.map(({ name, role }) => [name, role]));
    const taken = new Set([timeColumn, ...types.keys()].map((name) => name.toLowerCase()));
    const splits: string[] = [];
    let renamed = 0;
    for (const [name, met] of types) {
      const groups = groupsOf(met);
      const names = groups.map(([type]) =>
        groups.length > 1 ? freeName(`${name}_${type}`, taken) : nameBeside(added, name),
      );
      if (groups.length > 1) splits.push(`${name} is in ${names.join(' and ')}`);
      else if (names[0] !== name) renamed++;
      for (const [index, group] of groups.entries()) {
        for (const type of group) this.places.set(`${type} ${name}`, columns.length);
        columns.push({ name: names[index], type: group[0], role: roles.get(name) });
      }
    }
    if (splits.length > 0)
      warn('TARGET_DIFFERS', `a name with types that no one column holds exactly has several: ${someOf(splits)}`);
    this.whole = { kind: 'table', name: '', database: '', table: '', ...table, timeColumn, columns };
    this.isOneTable = table !== undefined;
    this.renamed = renamed;
    this.ownerPlaces = { device: owners.indexOf('device'), table: owners.indexOf('table') };
  }

  /** How many of an entity's rows to lay out at a time. */
  rowsAtOnce({ columns }: Entity): number {
    const cells = isWide(this.whole) ? MOST_WIDE_CELLS : MOST_CELLS;
    return Math.ceil(Math.min(MOST_CELLS / (columns.length + 1), cells / (this.whole.columns.length + 1)));
  }

  /** A batch's rows under the file's columns. */
  layOut({ entity, times, columns: own }: Batch): Batch {
    const { whole, needs } = this;
    // Rows that name their columns need not name the many of other entities. Readers learn those from the first row.
    if (needs.namesOwner && isWide(whole) && this.hasRows) {
      const places = this.placesOf(entity.columns);
      const schemas = entity.columns.map((column, index) => ({ ...column, name: whole.columns[places[index]].name }));
      const named = { ...entity, timeColumn: whole.timeColumn, columns: schemas };
      return { entity: named, times, columns: own };
    }
    this.hasRows = true;
    const nullOf = nullColumnsOf(times.length);
    const columns = whole.columns.map(({ type }) => nullOf(type));
    for (const [index, place] of this.placesOf(entity.columns).entries()) {
      if (!hasValues(own[index])) continue;
      columns[place] = needs.hasTypedColumns ? widened(own[index], whole.columns[place].type) : own[index];
    }
    const ownerPlace = entity.kind === 'device' ? this.ownerPlaces.device : this.ownerPlaces.table;
    if (needs.namesOwner) {
      const named = { ...entity, timeColumn: whole.timeColumn, columns: whole.columns.toSpliced(ownerPlace, 1) };
      return { entity: named, times, columns: columns.toSpliced(ownerPlace, 1) };
    }
    if (ownerPlace >= 0) columns[ownerPlace] = repeatCell(columnOf('STRING', [entity.name]), times.length);
    return { entity: whole, times, columns };
  }

  private readonly placesOf: (columns: Entity['columns']) => number[] = perObject((columns) =>
    columns.map(({ name, type }) => {
      const place = this.places.get(`${type} ${name}`);
      if (place !== undefined) return place;
      throw usage(
        `a slice has the ${type} column ${name}, which no entity of its origin has`,
        'A source lists its entities in origin.entities() with all their columns.',
      );
    }),
  );
}

async function findColumns(entities: AsyncIterable<Entity> | Iterable<Entity>): Promise<Found> {
  const found: Found = { hasDevices: false, tables: [], types: new Map() };
  const note = perObject((columns: Entity['columns']): void => {
    for (const { name, type } of columns)
      found.types.set(name, (found.types.get(name) ?? new Set<DataType>()).add(type));
  });
  for await (const entity of entities) {
    if (entity.kind === 'roster') continue;
    if (entity.kind === 'device') found.hasDevices = true;
    else found.tables.push(entity);
    note(entity.columns);
    if (found.types.size >= LIMITS.columns)
      throw refused(
        `the chosen series have ${LIMITS.columns} names or more, and one file needs a column for each`,
        'Choose fewer with -i, or write a folder.',
      );
  }
  return found;
}

/** The types of one name, by the column that they go to. The first of each list is that column's. */
function groupsOf(types: ReadonlySet<DataType>): (readonly DataType[])[] {
  const groups: (readonly DataType[])[] = [];
  let rest = [...types];
  for (const widening of WIDENINGS) {
    const joined = rest.filter((type) => widening.includes(type));
    if (joined.length < 2) continue;
    groups.push([widening[0], ...joined]);
    rest = rest.filter((type) => !joined.includes(type));
  }
  return [...groups, ...rest.map((type) => [type])];
}

/** Readers that ignore letter case must tell it from the other columns too. */
function freeName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  while (taken.has(name.toLowerCase())) name += '_';
  taken.add(name.toLowerCase());
  return name;
}

function widened(column: Column, type: DataType): Column {
  if (column.type === type) return column;
  return mapValues(column, (narrow) => {
    if ('offsets' in narrow) return { ...narrow, type: 'TEXT' };
    const values = narrow.values as Int32Array | Float32Array;
    if (type === 'DOUBLE') return { type, values: new Float64Array(values), nulls: narrow.nulls };
    const wide = new BigInt64Array(values.length);
    const words = wordsOf(wide);
    for (let row = 0; row < values.length; row++) {
      words[2 * row] = values[row];
      words[2 * row + 1] = values[row] >> 31;
    }
    return { type: 'INT64', values: wide, nulls: narrow.nulls };
  });
}
