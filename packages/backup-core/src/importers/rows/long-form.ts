import { formatPath, isWithin } from '../../model/path.js';
import { damaged, usage } from '../../util/errors.js';
import { contentOf, isNumeric, namesDevices } from './cell-content.js';
import { bareName, findNames, quotedNames } from './field-names.js';
import { MEND_LINE_HINT, NAME_PLACE_HINT } from './hints.js';
import { parseNodes } from './path-nodes.js';
import {
  type CellGroup,
  type EntityName,
  excerpt,
  type InputField,
  type KeyedGroups,
  type PlacedColumn,
  type ReadSettings,
} from './rows.js';

// In long form, a row has a time, the name of a series and a value.

const VALUE_NAME =
  /^(?:(?:var|tag|sensor|data|point|measured|numeric)?value|val|state|reading|result|wert|messwert|valeur|valor|值|数值)$/;
/** Names that say whose a row is, whatever else the file has. */
const OWNER_NAME =
  /^(?:(?:tag|series|timeseries|sensor|entity|metric|device|station|meter|host)(?:name|id|path|index)?|tags|测点|位号)$/;
/** Names that say so beside a column of values. */
const SERIES_NAME =
  /^(?:(?:point|item|channel|signal|var|variable|parameter|field|measurement|node)(?:name|id|path|index)?|name|id|key|topic|type|description|location|site|room)$/;
const MAY_BE_NUMBERED = /(?:id|index|^tag|^channel)$/;
/** Columns that say something about a value, and not whose it is. */
const REMARK_NAME = /^(?:\w*quality|status|validity|units?|unitofmeasurement|uom|flags?|comment|notes?|datatype)$/;
/** Not between two digits, as in PM2.5. */
const PATH_DOT = /(?<!\d)\.|\.(?!\d)/;

/** The columns of a file that are neither its time nor ignored. */
export interface OtherColumns {
  readonly fields: readonly InputField[];
  readonly names: readonly string[];
  readonly cells: readonly number[];
}

/** The cells that, if their values vary, show a file to be in long form. A table may have such columns as its own. */
export function likelySeriesCells({ fields, names, cells }: OtherColumns, isTable: boolean): number[] {
  const value = cells.find((cell) => VALUE_NAME.test(bareName(names[cell])));
  if (cells.length < 2 || (value === undefined && isTable)) return [];
  return cells.filter((cell) => {
    const name = bareName(names[cell]);
    const isNamed =
      value === undefined
        ? OWNER_NAME.test(name) && cell !== cells.at(-1)
        : OWNER_NAME.test(name) || SERIES_NAME.test(name);
    // Many a device has a state among its series.
    const standsBeforeValue = value !== undefined && cell < value && bareName(names[value]) !== 'state';
    if (!isNamed && (!standsBeforeValue || REMARK_NAME.test(name))) return false;
    const content = contentOf(fields[cell].sample);
    return content === 'word' || (isNamed && isNumeric(content) && MAY_BE_NUMBERED.test(name));
  });
}

export function unaskedLongForm(field: string, names: readonly string[]): Error {
  return damaged(
    `the columns ${quotedNames(names)} look like long form, in which ${field} says whose value a row has`,
    `Give --series-column ${field}. To store it as it is, give it a type, as in --types ${field}=TEXT, or in a table --types ${field}=TAG.`,
  );
}

/** `owner` is a device, a table, the cell that names each row's device, or nothing if each series is a whole path. */
export function longFormGroups(
  columns: OtherColumns,
  owner: EntityName | number | undefined,
  settings: ReadSettings,
): KeyedGroups {
  const { fields, names } = columns;
  const series = cellsNamed(names, settings.seriesColumn ?? '', '--series-column');
  const isTable = typeof owner === 'object' && owner.kind !== 'device';
  const others = columns.cells.filter((cell) => !series.includes(cell) && cell !== owner);
  const hasRole = (cell: number): boolean =>
    (fields[cell].role ?? settings.userTypeOf?.(names[cell])?.role) !== undefined;
  const tags = others.filter((cell) => isTable && (hasRole(cell) || namesDevices(fields[cell])));
  const values = valueCells(
    names,
    others.filter((cell) => !tags.includes(cell)),
    settings,
  );
  const placed = (cell: number, name: string, field: string): PlacedColumn => {
    const { type, role } = fields[cell];
    return { cell, name, field, type, role, isLikelyTag: isTable && namesDevices(fields[cell]) };
  };
  const checked = (keys: readonly string[]): readonly string[] => {
    if (!keys.includes('')) return keys;
    throw damaged('the row does not name its series', MEND_LINE_HINT);
  };
  /** With several values, the keys name a device and each value is a series of it. */
  const suffixOf = (cell: number): string[] => (values.length > 1 ? [names[cell]] : []);

  if (isTable) {
    const spellings = new Map<string, string>();
    const tagColumns = tags.map((cell) => placed(cell, names[cell].toLowerCase(), names[cell]));
    const groupsOf = (keys: readonly string[]): CellGroup[] => {
      const own = values.map((cell) => {
        const field = [...checked(keys), ...suffixOf(cell)].join('.');
        return placed(cell, columnNamed(field, spellings), field);
      });
      return [{ entity: owner, columns: [...tagColumns, ...own] }];
    };
    return { cells: series, groupsOf };
  }
  const groupsOf = (all: readonly string[]): CellGroup[] => {
    const [device, keys] = typeof owner === 'number' ? [all[0], all.slice(1)] : [owner?.name, all];
    const nodes = pathOf(device, checked(keys));
    const parent = values.length > 1 ? nodes : nodes.slice(0, -1);
    const own = values.map((cell) => {
      const suffix = suffixOf(cell);
      return placed(cell, suffix.at(0) ?? nodes[nodes.length - 1], suffix.at(0) ?? keys.join('.'));
    });
    return [{ entity: { kind: 'device', name: formatPath(parent) }, columns: own }];
  };
  return { cells: typeof owner === 'number' ? [owner, ...series] : series, groupsOf };
}

function cellsNamed(names: readonly string[], wanted: string, flag: string): number[] {
  const cells = findNames(names, wanted);
  if (cells) return cells;
  throw damaged(`there is no column ${wanted} among ${quotedNames(names)}`, `Give ${flag} one of these.`);
}

function valueCells(
  names: readonly string[],
  others: readonly number[],
  { valueColumn, notify }: ReadSettings,
): number[] {
  const named = others.filter((cell) => VALUE_NAME.test(bareName(names[cell])));
  const guessed = named.length === 1 ? named : others;
  const values = valueColumn === undefined ? [...guessed] : cellsNamed(names, valueColumn, '--value-column');
  const rest = others.filter((cell) => !values.includes(cell)).map((cell) => names[cell]);
  // Such a column may tell series apart, whose rows would then be merged.
  const unknown = valueColumn === undefined ? rest.filter((name) => !REMARK_NAME.test(bareName(name))) : [];
  if (values.length === 0 || unknown.length > 0) {
    throw damaged(
      `nothing says ${values.length === 0 ? 'where the values are' : `what to do with ${quotedNames(unknown)}`}, among ${quotedNames(names)}`,
      'List the columns that name a series in --series-column, and those to import in --value-column. The others are left out.',
    );
  }
  if (rest.length > 0)
    notify(`${quotedNames(rest)}: left out, as neither the series nor its value; --value-column can list more`);
  return values;
}

/** A table has its names in lower case, which must not make one of two. */
export function columnNamed(field: string, spellings: Map<string, string>): string {
  const name = field.toLowerCase();
  const first = spellings.get(name) ?? field;
  spellings.set(name, first);
  if (first === field) return name;
  throw damaged(
    `the series ${excerpt(first)} and ${excerpt(field)} would be one column of a table`,
    'Rename one of them, or import with --device.',
  );
}

/** The nodes of a series. Its name may be a whole path, or one below the device. */
function pathOf(device: string | undefined, keys: readonly string[]): string[] {
  const base = device === undefined ? undefined : parseNodes(device);
  if (device !== undefined && !base)
    throw damaged(
      `${excerpt(device)} is not the path of a device`,
      'List that column in --series-column, and give --device.',
    );
  const whole = parseNodes(keys[0]);
  if (whole && base && !isWithin(formatPath(whole), formatPath(base)))
    throw usage(`the series ${keys[0]} names its own device`, 'Leave out --device; --rename moves it.');
  const start = whole ?? base;
  if (!start) {
    throw usage(`nothing says where the series ${keys[0]} belongs`, NAME_PLACE_HINT);
  }
  const below = keys.slice(whole ? 1 : 0).flatMap((key) => {
    const nodes = key.split(PATH_DOT);
    return nodes.includes('') ? [key] : nodes;
  });
  return [...start, ...below];
}
