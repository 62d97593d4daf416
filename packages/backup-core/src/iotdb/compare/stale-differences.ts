import { idOf } from '../../model/device-order.js';
import type { Difference } from '../../model/difference.js';
import { tagIndexes } from '../../model/entity.js';
import { PointTally } from '../../model/point-tally.js';
import type { Slice } from '../../pipeline/source.js';
import type { StaleSearch } from '../restore/replace/stale-search.js';
import type { DifferenceReport } from './report.js';

/** After a replacement, a point that only the target has is a difference wherever the job was to remove it. */
export async function reportStalePoints(search: StaleSearch, slice: Slice, report: DifferenceReport): Promise<void> {
  const found = new Map<string, { readonly device: Difference; readonly extra: PointTally }>();
  await search.run(slice, slice.entities, ({ joint }, key, { removed, stuck }) => {
    const { name } = joint;
    const tags = Object.fromEntries(tagIndexes(joint).map((index, at) => [joint.columns[index].name, key[at]]));
    const device: Difference = joint.kind === 'device' ? { kind: 'device', name } : { kind: 'table', name, tags };
    const own = found.get(name + idOf(key)) ?? { device, extra: new PointTally() };
    found.set(name + idOf(key), own);
    for (const span of [removed, stuck]) if (span) own.extra.add({ ...span, start: 0, end: 0 });
  });
  for (const { device, extra } of found.values()) report.add({ ...device, extra: extra.describe() });
}
