import { isDataType } from '../../model/data-type.js';
import { type Table, tableName } from '../../model/entity.js';
import { formatPath, tableNameParts } from '../../model/path.js';
import { damaged, someOf, usage } from '../../util/errors.js';
import { parseNodes } from './path-nodes.js';
import { checkColumnCount } from './row-limits.js';
import type { CellGroup, DeclaredColumn, EntityName, PlacedColumn, ReadSettings, RowLayout, Spelling } from './rows.js';

/** The likeliest first. */
const TIME_NAMES = ['time', 'timestamp', 'datetime', 'ts', '时间', '时间戳', 'date', '日期'];
const DECLARATION = /^(.*?)\s*\((\w+)(?: (TAG|ATTRIBUTE|FIELD))?\)$/is;

/** A column of a file. */
export interface InputField extends Pick<DeclaredColumn, 'type' | 'role'> {
  /** Its name, after those of the objects that it is nested in. */
  readonly nodes: readonly string[];
  /** Whether the file's schema says that it holds instants. */
  readonly isInstant?: boolean;
}

export function roleNamed(word: string | undefined): DeclaredColumn['role'] {
  const role = word?.toLowerCase();
  return role === 'tag' || role === 'attribute' ? role : undefined;
}

/** Reads a header cell, which may end in a declaration: `speed(INT32)`, `id(STRING TAG)`. */
export function fieldOfHeader(cell: string): InputField {
  const match = cell.endsWith(')') ? DECLARATION.exec(cell) : null;
  const type = match?.[2].toUpperCase() ?? '';
  return match && isDataType(type) ? { nodes: [match[1]], type, role: roleNamed(match[3]) } : { nodes: [cell] };
}

/** Where the time is among some column names; -1 if nowhere. */
export function findTime(names: readonly string[], timeColumn: string | undefined): number {
  if (timeColumn !== undefined) {
    const exact = names.indexOf(timeColumn);
    return exact >= 0 ? exact : names.findIndex((name) => name.toLowerCase() === timeColumn.toLowerCase());
  }
  const bare = names.map((name) => (name.length > 40 ? '' : name.toLowerCase().replace(/[(（[].*|[\s_@-]/g, '')));
  return TIME_NAMES.map((name) => bare.indexOf(name)).find((index) => index >= 0) ?? -1;
}

export function noTimeColumn(names: readonly string[], timeColumn: string | undefined): Error {
  return damaged(
    `there is no column ${timeColumn ?? 'of times'} among ${someOf(names.map((name) => JSON.stringify(name.slice(0, 60))))}`,
    'Name the time column with --time-column.',
  );
}

export function deviceNamed(path: string): EntityName {
  const nodes = parseNodes(path);
  if (nodes === undefined || nodes.length < 2) {
    throw damaged(
      `${JSON.stringify(path)} is not the path of a device`,
      'A device is named like root.plant.pump1. With --device or --table, the column is an ordinary one.',
    );
  }
  return { kind: 'device', name: formatPath(nodes) };
}

/** The server keeps the names of the table model in lower case. */
export function tableNamed(names: Pick<Table, 'database' | 'table'>, timeColumn: string = 'time'): EntityName {
  const [database, table] = [names.database.toLowerCase(), names.table.toLowerCase()];
  return { kind: 'table', name: tableName(database, table), database, table, timeColumn };
}

/** Reads `database.table`, either part of which may stand in double quotes. */
export function parseTableName(text: string): Pick<Table, 'database' | 'table'> | undefined {
  const parts = tableNameParts(text);
  return parts?.length === 2 ? { database: parts[0].text, table: parts[1].text } : undefined;
}

/** Decides which entity and column each field of a file goes to. */
export function layoutOf(
  fields: readonly InputField[],
  file: string,
  settings: ReadSettings,
  spelling: Spelling,
): RowLayout {
  checkColumnCount(fields.length);
  const names = fields.map((field) => field.nodes.join('.'));
  const timeCell = timeCellOf(fields, names, settings);
  const isByDevice = settings.device === undefined && !settings.table;
  const paths = fields.map(({ nodes }) => (nodes.length === 1 ? parseNodes(nodes[0]) : undefined));
  const kept = [...fields.keys()].filter(
    (cell) => cell !== timeCell && !isIgnored(fields[cell].nodes, paths[cell], settings),
  );
  const owner = kept.every((cell) => paths[cell]) ? undefined : ownerOf(fields, names, file, settings);
  const deviceCell = isByDevice && owner?.kind !== 'table' ? names.findIndex((name) => /^device$/i.test(name)) : -1;

  const groups = new Map<string | number, { entity: EntityName | number; columns: PlacedColumn[] }>();
  const taken = new Set<string>();
  for (const cell of kept) {
    if (cell === deviceCell) continue;
    const { nodes, type, role } = fields[cell];
    const [entity, name] = place(nodes, paths[cell], deviceCell >= 0 ? deviceCell : owner, settings);
    const key = typeof entity === 'number' ? entity : entity.name;
    if (taken.has(`${key}\n${name}`)) throw damaged(`two columns are named ${names[cell]}`, 'Rename one of them.');
    taken.add(`${key}\n${name}`);
    const group = groups.get(key) ?? { entity, columns: [] };
    groups.set(key, group);
    group.columns.push({ cell, name, type, role });
  }
  const columns = groups.get(deviceCell)?.columns;
  groups.delete(deviceCell);
  const keyed = columns && {
    cells: [deviceCell],
    groupsOf: ([path]: readonly string[]) => [{ entity: deviceNamed(path), columns }],
  };
  return { names, timeCell, groups: [...groups.values()] as CellGroup[], keyed, spelling };
}

function timeCellOf(fields: readonly InputField[], names: readonly string[], settings: ReadSettings): number {
  const named = findTime(names, settings.timeColumn);
  const instants = [...fields.keys()].filter((cell) => fields[cell].isInstant);
  // Beside the one column of instants, a date is likely the day that it falls on.
  const isOutdone = named < 0 || /^(?:date|日期)$/i.test(names[named]);
  if (settings.timeColumn === undefined && isOutdone && instants.length === 1) return instants[0];
  if (named >= 0) return named;
  if (settings.timeColumn === undefined) {
    const declared = settings.tables?.map(({ entity }) => (entity.kind === 'device' ? '' : entity.timeColumn));
    const renamed = names.findIndex((name) => declared?.includes(name));
    if (renamed >= 0) return renamed;
  }
  throw noTimeColumn(names, settings.timeColumn);
}

/** A field is ignored by its whole name, by its last part, or by the name of an object around it. */
export function isIgnored(
  nodes: readonly string[],
  path: string[] | undefined,
  { ignoreFields = [], onIgnored }: Pick<ReadSettings, 'ignoreFields' | 'onIgnored'>,
): boolean {
  if (ignoreFields.length === 0) return false;
  const names = [...nodes.map((_, at) => nodes.slice(0, at + 1).join('.')), ...(path ?? nodes).slice(-1)];
  const matching = names.filter((name) => ignoreFields.includes(name));
  for (const name of matching) onIgnored?.(name);
  return matching.length > 0;
}

/** The entity of the columns that do not name their own. */
function ownerOf(
  fields: readonly InputField[],
  names: readonly string[],
  file: string,
  { device, table, tables = [] }: ReadSettings,
): EntityName | undefined {
  if (table) return tableNamed(table);
  if (device !== undefined) return deviceNamed(device);
  const fitting = tables.filter(({ entity, columns }) => {
    const known = new Set([(entity as Table).timeColumn, ...columns.map((column) => column.name)]);
    return names.every((name) => known.has(name.toLowerCase()));
  });
  if (fitting.length === 1) return fitting[0].entity;
  const stem = file.replace(/^.*\//, '').replace(/\.\w+(?:\.gz)?$/i, '');
  if (parseNodes(stem)) return deviceNamed(stem);
  const named = parseTableName(stem);
  const isDeclared = fields.some((field) => field.type) && !names.includes('Device');
  return isDeclared && named ? tableNamed(named) : undefined;
}

function place(
  nodes: readonly string[],
  path: string[] | undefined,
  owner: EntityName | number | undefined,
  { device, table }: ReadSettings,
): [EntityName | number, string] {
  const name = nodes.join('.');
  if (path && path.length > 2) {
    const entity: EntityName = { kind: 'device', name: formatPath(path.slice(0, -1)) };
    if (table || (device !== undefined && deviceNamed(device).name !== entity.name)) {
      throw usage(`the column ${name} names its own device`, 'Leave out --device and --table; --rename moves it.');
    }
    return [entity, path[path.length - 1]];
  }
  if (owner === undefined) {
    throw usage(
      `nothing says where the column ${name} belongs`,
      'Name a device with --device root.a.b, or a table with --table db.t.',
    );
  }
  if (nodes.includes('')) throw damaged('a field has an empty name', 'Rename it.');
  // Beside the column that names the device, a series of that name has gained an underscore.
  if (typeof owner === 'number') return [owner, unquoted(name).replace(/^_(?=_*device$)/i, '')];
  if (owner.kind !== 'device') return [owner, name.toLowerCase()];
  const below = nodes.length > 1 ? `.${formatPath(nodes.slice(0, -1))}` : '';
  return [{ kind: 'device', name: owner.name + below }, unquoted(nodes[nodes.length - 1])];
}

function unquoted(name: string): string {
  return /^`.+`$/s.test(name) ? name.slice(1, -1).replaceAll('``', '`') : name;
}
