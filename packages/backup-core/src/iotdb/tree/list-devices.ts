import { early } from '../../model/async.js';
import { type BytesColumn, bytesOf } from '../../model/column.js';
import { isDataType } from '../../model/data-type.js';
import type { ColumnSchema, Device, SeriesDetails } from '../../model/entity.js';
import { refused } from '../../model/errors.js';
import { inNaturalOrder } from '../../model/natural-order.js';
import { formatPath, parsePath, splitSeriesPath } from '../../model/path.js';
import type { PathPattern } from '../../model/pattern.js';
import type { Server } from '../server.js';
import type { Page } from '../session.js';
import { guessTags, parseAttributes, settleTags, type TaggedSeries } from './labels.js';

export interface DeviceQuery {
  /** The server lists at least their matches; `wanted` has the last word. */
  readonly patterns: readonly PathPattern[];
  readonly wanted: (device: string) => boolean;
  /** Whether to read aliases, tags and attributes. */
  readonly labelled: boolean;
}

/** Devices with their series, in natural order. Equal declarations share one object, so a million devices stay small. */
export async function listDevices(server: Server, query: DeviceQuery): Promise<Device[]> {
  const devices = new Map<string, Device>();
  const shared = new Declarations();
  for (const pattern of query.patterns) {
    const listing = early(listKinds(server, pattern));
    const series = await listSeries(server, seriesPattern(pattern), query, shared);
    const kinds = await listing;
    for (const [name, columns] of series) {
      // One that the other listing lacks was made or dropped a moment ago.
      const kind = kinds.get(name);
      if (kind && query.wanted(name))
        devices.set(name, { kind: 'device', name, ...kind, columns: shared.list(columns) });
    }
  }
  return inNaturalOrder(devices.values(), (device) => device.name);
}

/** The server's count of the series that `listDevices` would look at. */
export async function countSeries(server: Server, patterns: readonly PathPattern[]): Promise<number> {
  let count = 0;
  for (const pattern of patterns) {
    const [row] = await server.list(`count timeseries ${seriesPattern(pattern)}`);
    count += Number(Object.values(row)[0]);
  }
  return count;
}

function seriesPattern(pattern: PathPattern): string {
  const [devices] = pattern.toSql();
  return devices.endsWith('.**') ? devices : `${devices}.*`;
}

/** Reads a listing's text column, without an object for each row. */
function textReader(page: Page, name: string): (row: number) => string | undefined {
  const column = page.columns[page.names.indexOf(name)] as BytesColumn | undefined;
  if (!column) return () => undefined;
  const bytes = bytesOf(column.bytes);
  return (row) =>
    column.nulls?.[row] ? undefined : bytes.toString('utf8', column.offsets[row], column.offsets[row + 1]);
}

type Kind = Pick<Device, 'aligned' | 'template'>;

const PLAIN_KINDS: readonly Kind[] = [{ aligned: false }, { aligned: true }];

async function listKinds(server: Server, pattern: PathPattern): Promise<Map<string, Kind>> {
  const kinds = new Map<string, Kind>();
  for (const sql of pattern.toSql()) {
    await server.run(async (session) => {
      for await (const page of session.query(`show devices ${sql}`)) {
        const [path, isAligned, templateAt] = ['Device', 'IsAligned', 'Template'].map((name) => textReader(page, name));
        for (let row = 0; row < page.times.length; row++) {
          const [name = '', template] = [path(row), templateAt(row)];
          const kind = PLAIN_KINDS[Number(isAligned(row) === 'true')];
          kinds.set(name.includes('`') ? formatPath(parsePath(name)) : name, template ? { ...kind, template } : kind);
        }
      }
    });
  }
  return kinds;
}

const SERIES_COLUMNS = [
  'Timeseries',
  'DataType',
  'Encoding',
  'Compression',
  'Alias',
  'Tags',
  'Attributes',
  'Deadband',
  'DeadbandParameters',
  'ViewType',
];

async function listSeries(
  server: Server,
  pattern: string,
  query: DeviceQuery,
  shared: Declarations,
): Promise<Map<string, ColumnSchema[]>> {
  const [byDevice, tagged] = await server.run(async (session) => {
    const found = new Map<string, ColumnSchema[]>();
    const withTags: TaggedSeries[] = [];
    for await (const page of session.query(`show timeseries ${pattern}`)) {
      const readers = SERIES_COLUMNS.map((name) => textReader(page, name));
      for (let row = 0; row < page.times.length; row++) {
        const [path = '', type = '', encoding, compressor, alias, tags, attributes, deadband, parameters, view] =
          readers.map((read) => read(row));
        if (view === 'VIEW') continue;
        const [device, name] = splitSeriesPath(path);
        if (!isDataType(type)) {
          if (query.wanted(device))
            throw refused(
              `${path} has the type ${type}, which this tool cannot carry`,
              'Leave its device out with --exclude.',
            );
          continue;
        }
        let column = shared.column({ name, type, details: { encoding, compressor } });
        if (deadband ?? (query.labelled && (alias ?? tags ?? attributes))) {
          const details: SeriesDetails = {
            ...column.details,
            ...(alias && { alias: parsePath(alias)[0] }),
            ...(tags && { tags: guessTags(tags) }),
            ...(attributes && { attributes: parseAttributes(attributes) }),
            ...(deadband && { deadband: { deadband, ...parseParameters(parameters) } }),
          };
          column = { ...column, details };
          if (tags) withTags.push({ path: formatPath(parsePath(path)), listed: tags, details });
        }
        if (!found.get(device)?.push(column)) found.set(device, [column]);
      }
    }
    return [found, withTags] as const;
  });
  if (query.labelled) await settleTags(server, pattern, tagged);
  return byDevice;
}

/** Reads `{compdev=2, compmintime=1}`. */
function parseParameters(listed: string = ''): Record<string, string> {
  return Object.fromEntries([...listed.matchAll(/(\w+)=([^,}]*)/g)].map(([, key, value]) => [key, value]));
}

class Declarations {
  private readonly columns: Map<string, ColumnSchema> = new Map();
  private readonly numbers: Map<ColumnSchema, number> = new Map();
  private readonly lists: Map<string, readonly ColumnSchema[]> = new Map();

  column(column: ColumnSchema): ColumnSchema {
    const key = `${column.type} ${column.details?.encoding ?? ''} ${column.details?.compressor ?? ''} ${column.name}`;
    const known = this.columns.get(key);
    if (known) return known;
    this.columns.set(key, column);
    this.numbers.set(column, this.numbers.size);
    return column;
  }

  list(columns: readonly ColumnSchema[]): readonly ColumnSchema[] {
    const numbers = columns.map((column) => this.numbers.get(column));
    const key = numbers.includes(undefined) ? undefined : numbers.sort().join();
    const sorted =
      (key === undefined ? undefined : this.lists.get(key)) ?? inNaturalOrder(columns, (column) => column.name);
    if (key !== undefined) this.lists.set(key, sorted);
    return sorted;
  }
}
