import { type Batch, batchBytes } from '../../model/batch.js';
import type { DeviceStream, KeyedDevice } from '../../model/device-stream.js';
import type { Rows } from './compare-device.js';

const HELD_BYTES = 8 << 20;
const HELD_DEVICES = 2000;

export interface DeviceWithRows extends KeyedDevice {
  readonly rows: Rows;
}

/**
 * Some devices that are held whole, so that the server can be asked for them together and in its own order. If the
 * next one is too long for that it comes as `open`, and must be read before the stream is used again.
 */
export async function takeSeveral(stream: DeviceStream): Promise<{ whole: DeviceWithRows[]; open?: DeviceWithRows }> {
  const whole: DeviceWithRows[] = [];
  let bytes = 0;
  while (stream.next && whole.length < HELD_DEVICES && bytes < HELD_BYTES) {
    const [device, rows] = [stream.next, [] as Batch[]];
    while (stream.isAt(device) && bytes < HELD_BYTES) {
      const piece = stream.piece();
      rows.push(piece);
      bytes += batchBytes(piece);
      await stream.advance();
    }
    if (stream.isAt(device)) return { whole, open: { ...device, rows: takeAfter(rows, stream) } };
    whole.push({ ...device, rows });
  }
  return { whole };
}

async function* takeAfter(held: Batch[], stream: DeviceStream): AsyncGenerator<Batch> {
  yield* held.splice(0);
  yield* stream.take();
}
