import { expect, test } from '@jest/globals';
import type { JobEvent } from '../../src/index.js';
import { ShardEvents } from '../../src/queue/shard-events.js';

test("a queued job's summary adds up the counts of all its shards", () => {
  const emitted: JobEvent[] = [];
  const events = new ShardEvents((event) => emitted.push(event));
  const shard = { type: 'summary', devices: 1, tables: 0, points: 5, bytes: 9, seconds: 1, warnings: 0 } as const;
  events.finished(1, { ...shard, receivedBytes: 100, newerPoints: 0 });
  events.finished(2, { ...shard, receivedBytes: 20, newerPoints: 3 });
  events.summarise();
  expect(emitted).toMatchObject([{ devices: 2, points: 10, receivedBytes: 120, newerPoints: 3 }]);
});
