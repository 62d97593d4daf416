import type { Batch } from '../../model/batch.js';
import type { BytesColumn } from '../../model/column.js';
import { compareDevices, type DeviceKey } from '../../model/device-order.js';
import { type Table, tagSchemas } from '../../model/entity.js';
import { deviceAt } from '../../model/row-key.js';
import { quoteText } from '../../sql/quoting.js';
import type { QuerySize } from '../query-size.js';
import type { Server } from '../server.js';
import type { Session } from '../session.js';
import { showDevices } from './table-queries.js';
import { type Conditions, hasValue, tagNames } from './table-sql.js';

/** The server holds all the devices of a query in memory. */
const DEVICES_PER_RANGE = 20_000;
const SAMPLES_PER_RANGE = 20;
const MOST_NAMED = 1000;
/** Up to so many are kept from the first listing, which saves a second. */
const FEW_DEVICES = 1000;

/** The devices after one and up to another, as `compareDevices` orders them. An end that is absent is open. */
export interface DeviceRange {
  readonly after?: DeviceKey | undefined;
  readonly through?: DeviceKey | undefined;
}

/** The devices of one query. */
export interface QueryRange extends DeviceRange {
  /** About how many. */
  readonly count: number;
  /** If they are to be asked for by name. */
  readonly devices?: readonly DeviceKey[] | undefined;
}

export interface RangeCutting extends DeviceRange {
  readonly size: QuerySize;
  readonly isWanted: ((device: DeviceKey) => boolean) | undefined;
}

/**
 * Cuts the devices that pass `filters` into ascending ranges, small enough for one query each.
 * Together they cover every key after `after`, unless there is no device at all.
 */
export async function deviceRanges(
  server: Server,
  table: Table,
  filters: Conditions,
  after?: DeviceKey,
): Promise<DeviceRange[]> {
  return (await sampleRanges(server, tagsOf(table), filters, { after })).ranges;
}

/**
 * As `deviceRanges`, cut further to the `size` that holds as each is taken, and where a query would not give the rows in
 * order. With `isWanted`, each names its wanted devices, so that the server reads no others.
 */
export async function* queryRanges(
  server: Server,
  table: Table,
  filters: Conditions,
  { after, through, size, isWanted }: RangeCutting,
): AsyncGenerator<QueryRange> {
  const tags = tagsOf(table);
  const { ranges, hasTwoOrders, few } = await sampleRanges(server, tags, filters, { after, through });
  for (const range of ranges) {
    if (!isWanted && !hasTwoOrders && size.devices >= DEVICES_PER_RANGE) {
      yield { ...range, count: DEVICES_PER_RANGE };
      continue;
    }
    const listed = few ?? (await devicesIn(server, tags, filters, range));
    const keys = isWanted ? listed.filter(isWanted) : listed;
    const breaks = new Set(hasTwoOrders ? orderBreaks(keys) : []);
    for (let start = 0, end = 0; start < keys.length; start = end) {
      const limit = Math.min(keys.length, start + Math.min(size.devices, isWanted ? MOST_NAMED : Infinity));
      do end++;
      while (end < limit && !breaks.has(keys[end - 1]));

      yield {
        after: start === 0 ? range.after : keys[start - 1],
        through: end === keys.length ? range.through : keys[end - 1],
        count: end - start,
        devices: isWanted && keys.slice(start, end),
      };
    }
  }
}

function tagsOf(table: Table): Table {
  return { ...table, columns: tagSchemas(table) };
}

function cutAt(range: DeviceRange, cuts: readonly DeviceKey[]): DeviceRange[] {
  return [range.after, ...cuts].map((after, index) => ({ after, through: cuts.at(index) ?? range.through }));
}

interface SampledRanges {
  readonly ranges: DeviceRange[];
  /** Whether the tags hold characters that UTF-8 and UTF-16 put in different orders. */
  readonly hasTwoOrders: boolean;
  /** The devices of the only range in order, if they are few. */
  readonly few: DeviceKey[] | undefined;
}

async function sampleRanges(
  server: Server,
  tags: Table,
  filters: Conditions,
  whole: DeviceRange,
): Promise<SampledRanges> {
  const { after, through } = whole;
  if (tags.columns.length === 0) return { ranges: [{ after }], hasTwoOrders: false, few: after ? [] : [[]] };
  return server.run(async (session) => {
    const samples: DeviceKey[] = [];
    const first: DeviceKey[] = [];
    const seen = new Uint8Array(256);
    let devices = 0;
    for await (const batch of showRange(session, tags, filters, through ? whole : {})) {
      for (const { bytes } of batch.columns as BytesColumn[]) for (const byte of bytes) seen[byte] = 1;
      for (let row = 0; row < batch.times.length; row++) {
        if (devices < FEW_DEVICES) first.push(deviceAt(batch, row));
        if (++devices % (DEVICES_PER_RANGE / SAMPLES_PER_RANGE) === 0) samples.push(deviceAt(batch, row));
      }
    }
    const cuts = samples
      .sort(compareDevices)
      .filter((key, index) => (index + 1) % SAMPLES_PER_RANGE === 0 && (!after || compareDevices(key, after) > 0));
    // The first two bytes begin U+E000 to U+FFFF, and the later ones all that is beyond.
    const hasTwoOrders = seen.subarray(0xee, 0xf0).includes(1) && seen.includes(1, 0xf0);
    const later = first.filter((key) => !after || compareDevices(key, after) > 0).sort(compareDevices);
    return {
      ranges: devices > 0 ? cutAt(whole, cuts) : [],
      hasTwoOrders,
      few: devices <= FEW_DEVICES ? later : undefined,
    };
  }, 'table');
}

/** In order. */
function devicesIn(server: Server, tags: Table, filters: Conditions, range: DeviceRange): Promise<DeviceKey[]> {
  return server.run(async (session) => {
    const keys: DeviceKey[] = [];
    for await (const batch of showRange(session, tags, filters, range))
      for (let row = 0; row < batch.times.length; row++) keys.push(deviceAt(batch, row));
    return keys.sort(compareDevices);
  }, 'table');
}

async function* showRange(
  session: Session,
  tags: Table,
  filters: Conditions,
  range: DeviceRange,
): AsyncGenerator<Batch> {
  for (const conditions of rangeConditions(tags, range)) yield* showDevices(session, tags, [...filters, ...conditions]);
}

/**
 * The server sorts a region's devices by UTF-16 but merges regions by UTF-8, which would tear a device apart.
 * Gives the devices after which the two orders disagree.
 */
function orderBreaks(keys: readonly DeviceKey[]): DeviceKey[] {
  const asBytes = keys.map((key) => key.map((tag) => tag && Buffer.from(tag).toString('latin1')));
  return keys.filter((_, index) => index + 1 < keys.length && compareDevices(asBytes[index], asBytes[index + 1]) > 0);
}

/**
 * A range as the conditions of some queries, in order. They have no `or`: the server would then test every device
 * of the table, and compare by UTF-8.
 */
export function rangeConditions(table: Table, range: DeviceRange): Conditions[] {
  const tags = tagNames(table);
  const below = (depth: number, value: string | null, inner: DeviceRange): Conditions[] =>
    from(depth + 1, inner).map((conditions) => [hasValue(tags[depth], value), ...conditions]);

  function from(depth: number, { after, through }: DeviceRange): Conditions[] {
    if (depth === tags.length) return after ? [] : [[]];
    if (!after && !through) return [[]];
    const [tag, low, high] = [tags[depth], after?.[depth], through?.[depth]];
    if (low !== undefined && low === high) return below(depth, low, { after, through });
    const first = low === undefined ? [] : below(depth, low, { after });
    if (low === null) return first;
    const middle = [low === undefined ? `${tag} >= ''` : `${tag} > ${quoteText(low)}`];
    if (typeof high === 'string') middle.push(`${tag} < ${quoteText(high)}`);
    return [...first, middle, ...below(depth, high ?? null, { through })];
  }
  return from(0, range);
}
