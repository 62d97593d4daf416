import { unquoteNode } from '../../formats/tsfile/layout.js';
import { isDataType } from '../../model/data-type.js';
import { type Table, tableName } from '../../model/entity.js';
import { formatPath, tableNameParts } from '../../model/path.js';
import { damaged, usage } from '../../util/errors.js';
import { namesDevices } from './cell-content.js';
import { NAME_PLACE_HINT } from './hints.js';
import { likelySeriesCells, longFormGroups, unaskedLongForm } from './long-form.js';
import { parseNodes } from './path-nodes.js';
import { checkColumnCount } from './row-limits.js';
import type {
  CellGroup,
  DeclaredColumn,
  EntityName,
  InputField,
  PlacedColumn,
  ReadSettings,
  RowLayout,
  Spelling,
} from './rows.js';
import { chooseTimeColumns } from './time-column.js';

const DECLARATION = /^(.*?)\s*\((\w+)(?: (TAG|ATTRIBUTE|FIELD))?\)$/is;

export function roleNamed(word: string | undefined): DeclaredColumn['role'] {
  const role = word?.toLowerCase();
  return role === 'tag' || role === 'attribute' ? role : undefined;
}

/** Reads a header cell, which may end in a declaration: `speed(INT32)`, `id(STRING TAG)`. */
export function fieldOfHeader(cell: string): InputField {
  const match = cell.endsWith(')') ? DECLARATION.exec(cell) : null;
  const type = match?.[2].toUpperCase() ?? '';
  return match && isDataType(type)
    ? { nodes: [match[1]], written: cell, type, role: roleNamed(match[3]) }
    : { nodes: [cell] };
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
  const time = chooseTimeColumns(fields, names, settings);
  const timeCells = [time.timeCell, ...(time.moreTimeCells ?? [])];
  const isByDevice = settings.device === undefined && !settings.table;
  const paths = fields.map(({ nodes }) => (nodes.length === 1 ? parseNodes(nodes[0]) : undefined));
  const kept = [...fields.keys()].filter(
    (cell) => !timeCells.includes(cell) && !isIgnored(fields[cell].nodes, paths[cell], settings),
  );
  const owner = kept.every((cell) => paths[cell]) ? undefined : ownerOf(fields, names, file, settings);
  const deviceCell = isByDevice && owner?.kind !== 'table' ? names.findIndex((name) => /^device$/i.test(name)) : -1;

  const others = { fields, names, cells: kept };
  if (settings.seriesColumn !== undefined) {
    const keyed = longFormGroups(others, deviceCell >= 0 ? deviceCell : owner, settings);
    return { names, ...time, groups: [], keyed, spelling };
  }
  const likelySeries = likelySeriesCells(
    {
      ...others,
      cells: kept.filter((cell) => !paths[cell] && cell !== deviceCell),
    },
    owner !== undefined && owner.kind !== 'device',
  );
  const groups = new Map<string | number, { entity: EntityName | number; columns: PlacedColumn[] }>();
  const taken = new Set<string>();
  for (const cell of kept) {
    if (cell === deviceCell) continue;
    const { nodes, type, role } = fields[cell];
    if (owner === undefined && deviceCell < 0 && likelySeries.includes(cell)) throw unaskedLongForm(names[cell], names);
    const [entity, name] = place(nodes, paths[cell], deviceCell >= 0 ? deviceCell : owner, settings);
    const key = typeof entity === 'number' ? entity : entity.name;
    if (taken.has(`${key}\n${name}`))
      throw damaged(
        `two columns are named ${names[cell]}`,
        'Rename one of them, or give all columns other names with --header.',
      );
    taken.add(`${key}\n${name}`);
    const group = groups.get(key) ?? { entity, columns: [] };
    groups.set(key, group);
    const isLikelyTag = typeof entity !== 'number' && entity.kind !== 'device' && namesDevices(fields[cell]);
    group.columns.push({ cell, name, type, role, mayNameSeries: likelySeries.includes(cell), isLikelyTag });
  }
  const columns = groups.get(deviceCell)?.columns;
  groups.delete(deviceCell);
  const keyed = columns && {
    cells: [deviceCell],
    groupsOf: ([path]: readonly string[]) => [{ entity: deviceNamed(path), columns }],
  };
  return { names, ...time, groups: [...groups.values()] as CellGroup[], keyed, spelling };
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
    throw usage(`nothing says where the column ${name} belongs`, NAME_PLACE_HINT);
  }
  if (nodes.includes('')) throw damaged('a field has an empty name', 'Rename it.');
  // Beside the column that names the device, a series of that name has gained an underscore.
  if (typeof owner === 'number') return [owner, unquoteNode(name).replace(/^_(?=_*device$)/i, '')];
  if (owner.kind !== 'device') return [owner, name.toLowerCase()];
  const below = nodes.length > 1 ? `.${formatPath(nodes.slice(0, -1))}` : '';
  return [{ kind: 'device', name: owner.name + below }, unquoteNode(nodes[nodes.length - 1])];
}
