import { isUtf8 } from 'node:buffer';
import { type Batch, countPoints, sliceBatch } from '../../model/batch.js';
import { emptyRows } from '../../model/column-rows.js';
import { bytesAt, type BytesColumn, hasValues } from '../../model/column.js';
import { type DeviceKey, idOf } from '../../model/device-order.js';
import { groupByDevice } from '../../model/device-rows.js';
import type { Extent } from '../../model/entity.js';
import { deviceStarts, lastKey, type RowKey } from '../../model/row-key.js';
import { earlier, later } from '../../model/time-set.js';
import { hasPiecesOfTables, shardOf } from '../../selection/history.js';
import type { Mapping } from '../../selection/mapping.js';
import { deviceTestOf } from '../../selection/shard.js';
import { passOverBadRecord } from '../source.js';
import type { Findings } from './findings.js';
import { entityAt, type Place, readPlaces } from './read-devices.js';

/** What the rows of a table show of one of its devices. */
export interface ScannedDevice {
  /** In the order of the rule's TAGs. */
  readonly key: DeviceKey;
  readonly attributes: Map<string, string>;
  /** Those of the watched FIELDs in which it has a value. */
  readonly filled: Set<string>;
  /** Absent if it has no row, as `lastRow` is. */
  extent?: Extent;
  lastRow?: RowKey;
}

/** The rows of each device of a table's batch, by time. */
export function* rowsByDevice(given: Batch, isOrdered: boolean): Generator<Batch> {
  const { batch, starts } = isOrdered ? { batch: given, starts: deviceStarts(given) } : groupByDevice(given);
  for (let run = 1; run < starts.length; run++) yield sliceBatch(batch, starts[run - 1], starts[run]);
}

/** The tags of one device's rows, in the order of the rule. */
export function keyOfRows({ tags }: Mapping, { entity, columns }: Batch): DeviceKey {
  return tags.map((tag) => {
    const column = columns.at(entity.columns.findIndex(({ name }) => name.toLowerCase() === tag)) as BytesColumn;
    return column.nulls?.[0] ? null : bytesAt(column, 0).toString();
  });
}

/**
 * Reads a table and its roster for their devices, which only the rows name, and which a sink must know before it
 * writes. They come in the order of the rows.
 */
export async function scanTable(
  mapping: Mapping,
  places: readonly Place[],
  watched: ReadonlySet<string>,
  signal: AbortSignal,
  findings: Findings,
): Promise<ScannedDevice[]> {
  const devices = new Map<string, ScannedDevice>();
  const request = { signal, setAside: passOverBadRecord };
  for (const place of places) {
    for await (const batch of readPlaces([place], request)) {
      signal.throwIfAborted();
      for (const rows of rowsByDevice(batch, place.slice.ordered)) {
        const key = keyOfRows(mapping, rows);
        const device = devices.get(idOf(key)) ?? emptyDevice(key);
        devices.set(idOf(key), device);
        noteLabels(device, rows, findings);
        if (rows.entity.kind === 'table') noteRows(device, rows, watched, findings);
      }
    }
  }
  if (devices.size === 0 && hasUnlistedDevice(places[0])) return [emptyDevice([])];
  return [...devices.values()];
}

function emptyDevice(key: DeviceKey): ScannedDevice {
  return { key, attributes: new Map(), filled: new Set() };
}

/** A table of FIELDs alone has one device, and no roster to name it. Where shards split tables, one of them has it. */
function hasUnlistedDevice(place: Place): boolean {
  const [table, history] = [entityAt(place), place.slice.origin.selection];
  if (table.columns.some(({ role }) => role)) return false;
  const shard = history.splitsTables ? shardOf(history) : undefined;
  return shard ? deviceTestOf(shard, table)([]) : !hasPiecesOfTables(history);
}

function noteLabels({ key, attributes }: ScannedDevice, { entity, times, columns }: Batch, findings: Findings): void {
  entity.columns.forEach(({ name, role }, index) => {
    if (!role) return;
    const column = columns[index] as BytesColumn;
    const row = column.nulls ? column.nulls.lastIndexOf(0) : times.length - 1;
    if (row === -1) return;
    const bytes = bytesAt(column, row);
    if (role === 'attribute') attributes.set(name, bytes.toString());
    if (!isUtf8(bytes))
      findings.obstacle(
        `${name} of ${idOf(key)} in ${entity.name}`,
        'a TAG or an ATTRIBUTE is not UTF-8',
        'choose other devices with --where-tag, or name an ATTRIBUTE in --ignore-fields',
      );
  });
}

function noteRows(device: ScannedDevice, rows: Batch, watched: ReadonlySet<string>, findings: Findings): void {
  const { entity, times, columns } = rows;
  const [first, last] = [times[0], times[times.length - 1]];
  const known = device.extent ?? { first, last, points: 0 };
  device.extent = {
    first: earlier(known.first, first),
    last: later(known.last, last),
    points: known.points + countPoints(rows),
  };
  device.lastRow = lastKey(rows);
  entity.columns.forEach(({ name }, index) => {
    if (watched.has(name) && hasValues(columns[index])) device.filled.add(name);
  });
  const fields = columns.filter((_, index) => !entity.columns[index].role);
  if (emptyRows(fields, times.length).length > 0)
    findings.change(entity.name, 'rows without any value are left out, since the tree holds only points');
}
