import type { Batch } from './batch.js';
import { compareDevices } from './device-order.js';
import { DeviceStream } from './device-stream.js';
import { gathered } from './gather.js';

/** Small devices come one by one, and go on together. */
const FULL_BATCH = { rows: 2000, bytes: 1 << 20 };

/** The pieces of one table, each in the order of its devices and with none in common, as one stream in that order. */
export function mergeDevices(pieces: readonly AsyncIterable<Batch>[]): AsyncIterable<Batch> {
  return pieces.length === 1 ? pieces[0] : gathered(byDevice(pieces), FULL_BATCH);
}

async function* byDevice(pieces: readonly AsyncIterable<Batch>[]): AsyncGenerator<Batch> {
  const streams: DeviceStream[] = [];
  try {
    for (const piece of pieces) streams.push(await DeviceStream.open(piece));
    for (let first = firstOf(streams); first; first = firstOf(streams)) yield* first.take();
  } finally {
    await Promise.all(streams.map((stream) => stream.close()));
  }
}

function firstOf(streams: readonly DeviceStream[]): DeviceStream | undefined {
  let first: DeviceStream | undefined;
  for (const stream of streams)
    if (stream.next && (!first?.next || compareDevices(stream.next.key, first.next.key) < 0)) first = stream;
  return first;
}
