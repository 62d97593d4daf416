import { guessTags, parseAttributes } from '../../catalog/labels.js';
import { type BytesColumn, bytesOf, sameCell } from '../../model/column.js';
import { isDataType } from '../../model/data-type.js';
import type { ColumnSchema, Device, SeriesDetails } from '../../model/entity.js';
import { normalPath, parsePath, splitSeriesPath } from '../../model/path.js';
import { PathPattern } from '../../selection/pattern.js';
import { sqlPath } from '../../sql/quoting.js';
import { awaitedLater, inLanes } from '../../util/async.js';
import { appendTo } from '../../util/collections.js';
import { refused } from '../../util/errors.js';
import { inNaturalOrder } from '../../util/natural-order.js';
import type { Server } from '../server.js';
import type { ResultPage } from '../session.js';
import { isStatus, STATUS } from '../status.js';
import { settleTags, type TaggedSeries } from './labels.js';

const MOST_LISTINGS = 3;
/** To ask for one device's series, and to count them, costs the server about as much as to list this many. */
const SERIES_WORTH_A_QUERY = 200;
const LISTING_LANES = 2;

export interface DeviceQuery {
  /** The server lists at least their matches; `wanted` has the last word. */
  readonly patterns: readonly PathPattern[];
  readonly wanted: (device: string) => boolean;
  /** Whether `wanted` takes the devices of one shard, which may be few of those that match. */
  readonly isShard?: boolean;
  /** Whether to read aliases, tags and attributes. */
  readonly labelled: boolean;
  /** Whether to hold the listing against the server's count of series. */
  readonly counted?: boolean;
  /** Whether names and types will do. No device is then given as aligned, or with its template. */
  readonly namesOnly?: boolean;
}

/** Devices with their series, in natural order. Equal declarations share one object, so a million devices stay small. */
export async function listDevices(server: Server, query: DeviceQuery): Promise<Device[]> {
  const devices = new Map<string, Device>();
  const shared = new Declarations();
  for (const pattern of query.patterns) {
    const listing =
      query.namesOnly && !query.isShard
        ? undefined
        : awaitedLater(listKinds(server, pattern.toSql(), query.wanted).catch(unlessIllegalPath));
    const series = new Map<string, ColumnSchema[]>();
    const patterns = query.isShard ? await patternsOfShard(server, pattern, await listing) : [pattern];
    await inLanes(patterns, LISTING_LANES, async (each) => {
      for (const [name, columns] of await listAllSeries(server, each, query, shared)) series.set(name, columns);
    });
    const kinds = (await listing)?.kinds;
    for (const [name, columns] of series) {
      const kind = query.namesOnly ? PLAIN_KINDS[0] : (kinds?.get(name) ?? (await askKind(server, name)));
      if (kind) devices.set(name, { kind: 'device', name, ...kind, columns: shared.list(columns) });
    }
  }
  return inNaturalOrder(devices.values(), (device) => device.name);
}

/** A pattern for each of a shard's devices, if asking for those costs the server less than listing all that match. */
async function patternsOfShard(
  server: Server,
  pattern: PathPattern,
  listing: DeviceListing | undefined,
): Promise<PathPattern[]> {
  // Only a listing that is whole, and spells every name as the series do, can say which devices to ask for.
  if (!listing || listing.hasQuotedNames) return [pattern];
  if (listing.kinds.size * SERIES_WORTH_A_QUERY > (await countSeries(server, [pattern]))) return [pattern];
  let devices = 0;
  for (const sql of pattern.toSql()) devices += await countOf(server, `devices ${sql}`);
  return devices === listing.rows ? [...listing.kinds.keys()].map((name) => new PathPattern(sqlPath(name))) : [pattern];
}

/** The server's count of the series that `listDevices` would look at. */
export async function countSeries(server: Server, patterns: readonly PathPattern[]): Promise<number> {
  let count = 0;
  for (const pattern of patterns) count += await countOf(server, `timeseries ${seriesPattern(pattern)}`);
  return count;
}

async function countOf(server: Server, what: string): Promise<number> {
  const [row] = await server.list(`count ${what}`);
  return Number(Object.values(row)[0]);
}

function seriesPattern(pattern: PathPattern): string {
  const [devices] = pattern.toSql();
  return devices.endsWith('.**') ? devices : `${devices}.*`;
}

/** Reads a listing's text column. Most cells repeat the one above, and then give the same string again. */
function textReader(page: ResultPage, name: string): (row: number) => string | undefined {
  const column = page.columns[page.names.indexOf(name)] as BytesColumn | undefined;
  if (!column) return () => undefined;
  const bytes = bytesOf(column.bytes);
  let [lastRow, lastText] = [-1, ''];
  return (row) => {
    if (column.nulls?.[row]) return undefined;
    if (lastRow === -1 || !sameCell(column, lastRow, column, row))
      [lastRow, lastText] = [row, bytes.toString('utf8', column.offsets[row], column.offsets[row + 1])];
    return lastText;
  };
}

type DeviceKind = Pick<Device, 'aligned' | 'template'>;

const PLAIN_KINDS: readonly DeviceKind[] = [{ aligned: false }, { aligned: true }];

interface DeviceListing {
  /** Of the wanted devices. The other two are of all. */
  readonly kinds: Map<string, DeviceKind>;
  rows: number;
  hasQuotedNames: boolean;
}

async function listKinds(
  server: Server,
  patterns: readonly string[],
  wanted?: DeviceQuery['wanted'],
): Promise<DeviceListing> {
  const listing: DeviceListing = { kinds: new Map(), rows: 0, hasQuotedNames: false };
  for (const sql of patterns) {
    await server.run(async (session) => {
      for await (const page of session.query(`show devices ${sql}`)) {
        const [path, isAligned, templateAt] = ['Device', 'IsAligned', 'Template'].map((name) => textReader(page, name));
        listing.rows += page.times.length;
        for (let row = 0; row < page.times.length; row++) {
          const [name, template] = [normalPath(path(row) ?? ''), templateAt(row)];
          listing.hasQuotedNames ||= name.includes('`');
          if (wanted && !wanted(name)) continue;
          const kind = PLAIN_KINDS[Number(isAligned(row) === 'true')];
          listing.kinds.set(name, template ? { ...kind, template } : kind);
        }
      }
    });
  }
  return listing;
}

/** The server fails any listing of devices in which one has a second node called `root`. */
function unlessIllegalPath(error: unknown): undefined {
  if (!isStatus(error, STATUS.illegalPath)) throw error;
}

/** For a device that the server cannot list: the plan of a query names the kind of scan. Nothing names its template. */
async function kindFromPlan(server: Server, path: string): Promise<DeviceKind | undefined> {
  const withTemplate = await server.list(`show devices ${path} where template is not null`).catch(unlessIllegalPath);
  if (!withTemplate) return undefined;
  const plan = (await server.list(`explain select * from ${path}`)).flatMap((row) => Object.values(row)).join('\n');
  const scan = /│(Aligned)?SeriesScan-\d/.exec(plan);
  return scan ? { aligned: scan[0].includes('Aligned') } : undefined;
}

/** For a device that only its series showed: it was made or dropped a moment ago, or is listed in another spelling. */
async function askKind(server: Server, device: string): Promise<DeviceKind | undefined> {
  const path = sqlPath(device);
  for (let asked = 0; asked < MOST_LISTINGS; asked++) {
    const listing = await listKinds(server, [path]).catch(unlessIllegalPath);
    const kind = listing ? [...listing.kinds.values()].at(0) : await kindFromPlan(server, path);
    if (kind) return kind;
    if ((await server.list(`show timeseries ${path}.* limit 1`)).length === 0) return undefined;
  }
  throw refused(
    `the server lists series of ${device}, but not the device, so its alignment is unknown`,
    'Leave it out with --exclude.',
  );
}

/** A listing can end early without an error, so one that is short of the server's count is asked for again. */
async function listAllSeries(
  server: Server,
  pattern: PathPattern,
  query: DeviceQuery,
  shared: Declarations,
): Promise<Map<string, ColumnSchema[]>> {
  const sql = seriesPattern(pattern);
  // With a condition, the server counts one by one, and does not answer from a tally that may have drifted.
  const recount = server.supports('countsSeriesByCondition') ? `${sql} where timeseries contains 'root'` : sql;
  const counts = new Set<number>();
  let before = query.counted ? await countOf(server, `timeseries ${sql}`) : 0;
  for (let listings = 1; ; listings++) {
    const { byDevice, rows } = await listSeries(server, sql, query, shared);
    if (rows >= before) return byDevice;
    const after = await countOf(server, `timeseries ${recount}`);
    if (rows >= after) return byDevice;
    before = after;
    counts.add(after);
    if (listings < MOST_LISTINGS) continue;
    // Series come and go, which explains it. The listing at the end of the job names any that were missed.
    if (counts.size > 1) return byDevice;
    throw refused(
      `the server counts ${after} series in ${pattern.text}, and lists only ${rows}`,
      'Check with "show regions" that every schema region is running, and try again.',
    );
  }
}

const NAME_COLUMNS = ['Timeseries', 'DataType', 'ViewType'];
const DETAIL_COLUMNS = ['Encoding', 'Compression', 'Alias', 'Tags', 'Attributes', 'Deadband', 'DeadbandParameters'];

async function listSeries(
  server: Server,
  pattern: string,
  query: DeviceQuery,
  shared: Declarations,
): Promise<{ byDevice: Map<string, ColumnSchema[]>; rows: number }> {
  const needed = query.namesOnly && !query.labelled ? NAME_COLUMNS : [...NAME_COLUMNS, ...DETAIL_COLUMNS];
  const [byDevice, tagged, rows] = await server.run(async (session) => {
    let listed = 0;
    let [spelling, device, isWanted] = ['', '', false];
    const found = new Map<string, ColumnSchema[]>();
    const withTags: TaggedSeries[] = [];
    for await (const page of session.query(`show timeseries ${pattern}`)) {
      listed += page.times.length;
      const [pathAt, ...readers] = needed.map((name) => textReader(page, name));
      for (let row = 0; row < page.times.length; row++) {
        const path = pathAt(row) ?? '';
        const [spelt, name] = splitSeriesPath(path);
        if (spelt !== spelling) {
          [spelling, device] = [spelt, normalPath(spelt)];
          isWanted = query.wanted(device);
        }
        if (!isWanted) continue;
        const [type = '', view, encoding, compressor, alias, tags, attributes, deadband, parameters] = readers.map(
          (read) => read(row),
        );
        if (view === 'VIEW') continue;
        if (!isDataType(type))
          throw refused(
            `${path} has the type ${type}, which this tool cannot carry`,
            'Leave its device out with --exclude.',
          );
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
          if (tags) withTags.push({ path: normalPath(path), listed: tags, details });
        }
        appendTo(found, device, column);
      }
    }
    return [found, withTags, listed] as const;
  });
  if (query.labelled) await settleTags(server, pattern, tagged);
  return { byDevice, rows };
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
