import { isUtf8 } from 'node:buffer';
import { type Batch, countPoints, sliceBatch } from '../../model/batch.js';
import { bytesAt, type BytesColumn, hasValues } from '../../model/column.js';
import { type DeviceKey, idOf } from '../../model/device-order.js';
import { groupByDevice } from '../../model/device-rows.js';
import { addExtents, type Extent, type Table } from '../../model/entity.js';
import { deviceStarts, endsOf, lastKey, type RowKey } from '../../model/row-key.js';
import { hasPiecesOfTables, shardOf } from '../../selection/history.js';
import type { Mapping } from '../../selection/mapping.js';
import { deviceTestOf } from '../../selection/shard.js';
import { tableAccessOf } from '../shortcut.js';
import { type DeviceOutline, passOverBadRecord } from '../source.js';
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
 * Finds the devices of a table and of its roster, which a sink must know before it writes. They come in the order of the
 * rows.
 */
export async function scanTable(
  mapping: Mapping,
  places: readonly Place[],
  watched: ReadonlySet<string>,
  signal: AbortSignal,
  findings: Findings,
): Promise<ScannedDevice[]> {
  const devices = new Map<string, ScannedDevice>();
  const deviceOf = (rows: Batch): ScannedDevice => {
    const key = keyOfRows(mapping, rows);
    const device = devices.get(idOf(key)) ?? emptyDevice(key);
    devices.set(idOf(key), device);
    noteLabels(device, rows, findings);
    return device;
  };
  for (const place of places) {
    const entity = entityAt(place) as Table;
    const outlines = entity.kind === 'table' ? tableAccessOf(place.slice)?.outline?.(entity) : undefined;
    if (outlines) {
      for await (const outline of outlines) noteRows(deviceOf(outline.lastRow), outline, watched);
      continue;
    }
    for await (const batch of readPlaces([place], { signal, setAside: passOverBadRecord })) {
      signal.throwIfAborted();
      for (const rows of rowsByDevice(batch, place.slice.ordered)) {
        const device = deviceOf(rows);
        if (entity.kind === 'table') noteRows(device, outlineOf(rows, watched), watched);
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

/** Of some rows of one device, which stand for the last one too. Only the watched FIELDs are looked at. */
function outlineOf(rows: Batch, watched: ReadonlySet<string>): DeviceOutline {
  const { entity, columns } = rows;
  const filled = entity.columns.filter(({ name }, index) => watched.has(name) && hasValues(columns[index]));
  return {
    lastRow: rows,
    extent: { ...endsOf(rows), points: countPoints(rows) },
    filled: filled.map(({ name }) => name),
  };
}

function noteRows(
  device: ScannedDevice,
  { lastRow, extent, filled }: DeviceOutline,
  watched: ReadonlySet<string>,
): void {
  device.extent = addExtents(device.extent, extent);
  device.lastRow = lastKey(lastRow);
  for (const name of filled) if (watched.has(name)) device.filled.add(name);
}
