import { type Batch, batchBytes, sliceBatch, takeBatchRows } from '../../model/batch.js';
import { compareDevices, type DeviceKey, idOf } from '../../model/device-order.js';
import { deviceAt, deviceStarts } from '../../model/row-key.js';
import { appendTo } from '../../util/collections.js';

const MOST_HELD_BYTES = 64 << 20;
/** What a held piece costs beyond its values, for each column. */
const COLUMN_BYTES = 256;

interface SizedDevice {
  readonly key: DeviceKey;
  bytes: number;
}

/** A table's rows with its devices in the order of their tags. It reads them once, and again for each portion. */
export async function* inDeviceOrder(
  read: () => AsyncIterable<Batch>,
  mostBytes: number = MOST_HELD_BYTES,
): AsyncGenerator<Batch> {
  for (const portion of portionsOf(await listDevices(read()), mostBytes)) {
    const held = new Map<string, Batch[]>(portion.map(({ key }) => [idOf(key), []]));
    for await (const [key, piece] of piecesOf(read())) {
      if (!held.has(idOf(key))) continue;
      if (portion.length === 1) yield piece;
      else appendTo(held, idOf(key), copyOf(piece));
    }
    for (const pieces of held.values()) yield* pieces;
  }
}

async function* piecesOf(batches: AsyncIterable<Batch>): AsyncGenerator<readonly [DeviceKey, Batch]> {
  for await (const batch of batches) {
    const starts = deviceStarts(batch);
    for (let run = 1; run < starts.length; run++)
      yield [deviceAt(batch, starts[run - 1]), sliceBatch(batch, starts[run - 1], starts[run])];
  }
}

async function listDevices(batches: AsyncIterable<Batch>): Promise<SizedDevice[]> {
  const devices = new Map<string, SizedDevice>();
  for await (const [key, piece] of piecesOf(batches)) {
    const device = devices.get(idOf(key)) ?? { key, bytes: 0 };
    device.bytes += batchBytes(piece) + (piece.columns.length + 1) * COLUMN_BYTES;
    devices.set(idOf(key), device);
  }
  return [...devices.values()].sort((one, other) => compareDevices(one.key, other.key));
}

/** A device that is too large to hold is a portion by itself. */
function portionsOf(devices: readonly SizedDevice[], mostBytes: number): SizedDevice[][] {
  const portions: SizedDevice[][] = [];
  let bytes = Infinity;
  for (const device of devices) {
    if (bytes + device.bytes > mostBytes) {
      portions.push([]);
      bytes = 0;
    }
    portions[portions.length - 1].push(device);
    bytes += device.bytes;
  }
  return portions;
}

/** A slice would keep its whole block in memory. */
function copyOf(piece: Batch): Batch {
  return takeBatchRows(piece, Int32Array.from(piece.times.keys()));
}
