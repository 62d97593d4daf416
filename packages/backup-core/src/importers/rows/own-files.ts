import { unescapeText } from '../../formats/interchange/escapes.js';
import { bytesAt, type BytesColumn, columnOf } from '../../model/column.js';
import { DATA_TYPES, type DataType } from '../../model/data-type.js';
import { damaged } from '../../util/errors.js';
import { faultFinder, listSchema, objectSchema } from '../../util/json-schema.js';
import { deviceNamed, isIgnored, parseTableName, roleNamed, tableNamed } from './layout.js';
import type { Tree } from './nested-rows.js';
import type { ReadSettings, RowLayout } from './rows.js';

/** The key under which our Avro and Parquet files keep what `describeFile` says. */
export const DESCRIPTION_KEY = 'iotdb.backup';

interface Description {
  readonly kind: string;
  readonly name: string;
  readonly aligned?: boolean;
  readonly timeColumn?: string;
  readonly columns: readonly (readonly [name: string, type: DataType, role?: string])[];
}

/** Undoes the escape of text that is not UTF-8. */
export function unescapedCell<T extends Tree>(cell: T): T | { type: 'TEXT'; value: Buffer } {
  const isText = typeof cell === 'object' && cell !== null && 'type' in cell && cell.type === 'TEXT';
  if (!isText || typeof cell.value !== 'string' || !cell.value.startsWith('non-utf8:')) return cell;
  return { type: 'TEXT', value: bytesAt(unescapeText(columnOf('TEXT', [cell.value]) as BytesColumn), 0) };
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

/** The layout of a file out of one of our backups, whose rows are the time and then each column. */
export function describedLayout(json: string, settings: ReadSettings): RowLayout {
  const { kind, name, aligned, timeColumn = 'time', columns } = parseDescription(json);
  const device = settings.device ?? (kind === 'device' && !settings.table ? name : undefined);
  const table = settings.table ?? parseTableName(name);
  if (kind === 'roster' || (device === undefined && !table)) {
    throw damaged('the file holds no rows of a device or a table', 'Import the backup that it belongs to.');
  }
  const entity = table && device === undefined ? tableNamed(table, timeColumn) : deviceNamed(device ?? '');
  const isDevice = entity.kind === 'device';
  const kept = columns
    .map(([column, type, role], at) => ({
      cell: at + 1,
      name: isDevice ? column : column.toLowerCase(),
      type,
      role: isDevice ? undefined : roleNamed(role),
    }))
    .filter((column) => !isIgnored([column.name], undefined, settings));
  const names = [timeColumn, ...columns.map(([column]) => column)];
  return { names, timeCell: 0, groups: [{ entity, aligned, columns: kept }], spelling: 'exact' };
}
