import type { ColumnSchema, Device } from '../../model/entity.js';
import { normalPath } from '../../model/path.js';
import { PathPattern } from '../../selection/pattern.js';
import { sqlPath } from '../../sql/quoting.js';
import { awaitedLater, inLanes } from '../../util/async.js';
import { appendTo } from '../../util/collections.js';
import { refused } from '../../util/errors.js';
import { inNaturalOrder } from '../../util/natural-order.js';
import type { Server } from '../server.js';
import { isStatus, STATUS } from '../status.js';
import { Declarations } from './declarations.js';
import {
  countOf,
  countSeries,
  listSeries,
  MOST_LISTINGS,
  type SeriesCollector,
  type SeriesQuery,
  textReader,
} from './list-series.js';

/** To ask for one device's series, and to count them, costs the server about as much as to list this many. */
const SERIES_WORTH_A_QUERY = 200;
const LISTING_LANES = 2;

export interface DeviceQuery extends SeriesQuery {
  /** The server lists at least their matches; `wanted` has the last word. */
  readonly patterns: readonly PathPattern[];
  /** Whether `wanted` takes the devices of one shard, which may be few of those that match. */
  readonly isShard?: boolean;
}

/** Devices with their series, in natural order. */
export async function listDevices(server: Server, query: DeviceQuery): Promise<Device[]> {
  const devices: Device[] = [];
  const shared = new Declarations();
  for (const pattern of query.patterns) {
    const listing = awaitedLater(listKinds(server, pattern.toSql(), query.wanted).catch(unlessIllegalPath));
    const patterns = query.isShard ? await patternsOfShard(server, pattern, await listing) : [pattern];
    await inLanes(patterns, LISTING_LANES, async (each) => {
      const series = await listSeries(server, each, query, shared, () => new SeriesByDevice(shared));
      const kinds = (await listing)?.kinds;
      for (const [name, columns] of series.all()) {
        const kind = kinds?.get(name) ?? (await askKind(server, name));
        kinds?.delete(name);
        if (kind) devices.push({ kind: 'device', name, ...kind, columns });
      }
    });
  }
  // Two patterns may match one device.
  return inNaturalOrder(devices, ({ name }) => name).filter(({ name }, at, all) => name !== all.at(at + 1)?.name);
}

/** Gives the series to `collector` and keeps none. Those that two patterns match, or that are listed again after a fault, come twice. */
export async function streamSeries(server: Server, query: DeviceQuery, collector: SeriesCollector): Promise<void> {
  const shared = new Declarations();
  for (const pattern of query.patterns) {
    const listing = query.isShard
      ? await listKinds(server, pattern.toSql(), query.wanted).catch(unlessIllegalPath)
      : undefined;
    await inLanes(await patternsOfShard(server, pattern, listing), LISTING_LANES, (each) =>
      listSeries(server, each, query, shared, () => collector),
    );
  }
}

class SeriesByDevice implements SeriesCollector {
  private readonly lists: Map<string, readonly ColumnSchema[]> = new Map();
  /** What came after a device's first run. */
  private readonly later: Map<string, ColumnSchema[][]> = new Map();

  constructor(private readonly shared: Declarations) {}

  add(device: string, columns: ColumnSchema[]): void {
    if (this.lists.has(device)) appendTo(this.later, device, columns);
    else this.lists.set(device, this.shared.list(columns));
  }

  *all(): Generator<[device: string, columns: readonly ColumnSchema[]]> {
    for (const [device, first] of this.lists) {
      const rest = this.later.get(device);
      this.later.delete(device);
      this.lists.delete(device);
      yield [device, rest ? this.shared.list([first, ...rest].flat()) : first];
    }
  }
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
