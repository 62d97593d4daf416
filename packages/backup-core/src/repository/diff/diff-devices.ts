import type { Batch } from '../../model/batch.js';
import { DeviceStream } from '../../model/device-stream.js';
import { overlaps, type TimeSet } from '../../model/time-set.js';
import { appendTo } from '../../util/collections.js';
import { readEntries } from '../read/backup-tasks.js';
import { rangeOfBlock } from '../read/chosen-entries.js';
import { latestOf, mapBoth } from '../../util/both.js';
import { changeKindOf, type EntityChange, type PointChanges } from './changes.js';
import type { Comparison } from './comparison.js';
import { entityProperties, seriesChanges } from './declarations.js';
import { breaksBetween, differingBlocks } from './differing-blocks.js';
import type { Pair } from './pair-entries.js';
import { PointComparison } from './point-changes.js';

/** A pair of devices, each with only the blocks that must be read. */
interface Reading {
  readonly pair: Pair;
  points?: ReadonlyMap<string, PointChanges>;
}

/** Compares some devices of the tree. They are read together, since a store answers slowly but in parallel. */
export async function diffDevices(pairs: readonly Pair[], comparison: Comparison): Promise<EntityChange[]> {
  const allTimes = await comparison.timesOf(pairs);
  const readings = pairs.map((pair, at): Reading => ({ pair: withBlocksToRead(pair, allTimes[at], comparison) }));
  const groups = new Map<string, number[]>();
  readings.forEach(({ pair }, at) => {
    const hasRows = !comparison.isOfBlocks || (pair.from?.blocks.length ?? 0) + (pair.to?.blocks.length ?? 0) > 0;
    const key = allTimes[at].map(({ first, last }) => `${first} ${last}`).join();
    if (hasRows && allTimes[at].length > 0) appendTo(groups, key, at);
  });
  for (const places of groups.values()) {
    const group = places.map((at) => readings[at]);
    await comparePoints(group, allTimes[places[0]], comparison);
  }
  return readings.flatMap((reading) => changeOf(reading, comparison.withStructure) ?? []);
}

function withBlocksToRead(pair: Pair, times: TimeSet, { isOfBlocks }: Comparison): Pair {
  const blocks = isOfBlocks ? differingBlocks(pair) : mapBoth(pair, (own) => own?.blocks ?? []);
  return mapBoth(
    pair,
    (own, side) => own && { ...own, blocks: blocks[side].filter((block) => overlaps(times, rangeOfBlock(block))) },
  );
}

async function comparePoints(readings: readonly Reading[], times: TimeSet, comparison: Comparison): Promise<void> {
  const { snapshots, timeless, signal } = comparison;
  const rows = mapBoth(snapshots, (snapshot, side): AsyncIterable<Batch> => {
    const entries = readings.flatMap(({ pair }) => pair[side] ?? []);
    return snapshot ? snapshot.read(entries, times) : readEntries(entries, timeless, { signal });
  });
  await DeviceStream.over(rows.from, (from) =>
    DeviceStream.over(rows.to, async (to) => {
      for (const reading of readings) {
        const entities = mapBoth(reading.pair, (own) => own?.chosen);
        const own = mapBoth({ from, to }, (stream, side) =>
          stream.next && stream.next.entity === entities[side] ? stream.take() : [],
        );
        const breaks = [reading.pair.from, reading.pair.to].flatMap((entry) =>
          entry && comparison.isOfBlocks ? breaksBetween(entry, entry.blocks) : [],
        );
        reading.points = (await new PointComparison(entities, times).compare(own, () => breaks)).series;
      }
    }),
  );
}

function changeOf({ pair, points }: Reading, withStructure: boolean): EntityChange | undefined {
  const entities = mapBoth(pair, (own) => own?.chosen);
  const change = changeKindOf(pair);
  const properties = entityProperties(entities, withStructure);
  const series = seriesChanges(entities, withStructure, points);
  if (change === 'changed' && properties.length + series.length === 0) return undefined;
  return { type: 'change', kind: 'device', name: latestOf(entities).name, change, properties, series };
}
