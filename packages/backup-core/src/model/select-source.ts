import type { Batch } from './batch.js';
import { selectCatalog } from './catalog-selection.js';
import type { Entity } from './entity.js';
import type { Selection } from './selection.js';
import { type Origin, type ReadRequest, type Slice, type Source, withStep } from './slice.js';
import { intersect } from './time-set.js';

/** Applies a selection to a source that cannot do so itself. Entities that are not chosen are still never read. */
export async function selectFrom(source: Source, selection: Selection): Promise<Source> {
  const choose = (entity: Entity): Entity | undefined => {
    const chosen = selection.entity(entity);
    if (!chosen?.extent) return chosen;
    const times = intersect(selection.times, [chosen.extent]);
    return {
      ...chosen,
      extent:
        times.length > 0 ? { ...chosen.extent, first: times[0].first, last: times[times.length - 1].last } : undefined,
    };
  };
  const entities: Entity[] = [];
  for await (const entity of source.origin.entities()) {
    const chosen = choose(entity);
    if (chosen) entities.push(chosen);
  }
  const catalog = await selectCatalog(source.origin.catalog, selection, entities);
  // Such a source drops ignored fields as it reads, so the selection never sees them.
  source.origin.notices.push(...selection.checkMatched().filter((notice) => !notice.startsWith('--ignore-fields')));
  const origin: Origin = {
    ...source.origin,
    selection: withStep(source.origin.selection, selection.record),
    catalog,
    entities: () => entities,
    totals: { entities: entities.length, points: entities.reduce((sum, { extent }) => sum + (extent?.points ?? 0), 0) },
  };

  function narrow(slice: Slice): Slice {
    const chosen = new Map(slice.entities.map((entity) => [entity, choose(entity)]));
    const kept = [...chosen.values()].filter((entity) => entity !== undefined);
    const read = async function* (request: ReadRequest): AsyncGenerator<Batch> {
      let place = 0;
      const starts = [...chosen.values()].map((entity) => (entity ? request.starts?.[place++] : 'skip'));
      for await (const batch of selection.times.length > 0 ? slice.read({ ...request, starts }) : []) {
        const entity = chosen.get(batch.entity);
        const rows = entity && selection.rows(batch, entity);
        if (rows) yield rows;
      }
    };
    return { ...slice, origin, entities: kept, read };
  }

  return {
    ...source,
    origin,
    async *slices() {
      for await (const slice of source.slices()) yield narrow(slice);
    },
  };
}
