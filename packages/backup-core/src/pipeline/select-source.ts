import { selectCatalog } from '../catalog/select-catalog.js';
import type { Batch } from '../model/batch.js';
import { type Entity, entityKey } from '../model/entity.js';
import { intersect } from '../model/time-set.js';
import { withStep } from '../selection/history.js';
import type { Selection } from '../selection/selection.js';
import type { Warn } from '../util/warnings.js';
import type { SourceContents } from './check-choices.js';
import type { Origin, ReadRequest, Slice, Source } from './source.js';

/** Applies a selection to a source that cannot do so itself. Entities that are not chosen are still never read. */
export async function selectFrom(source: Source, selection: Selection, warn: Warn): Promise<Source> {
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
  selection.checkMatched(warn);
  const origin: Origin = {
    ...source.origin,
    selection: withStep(source.origin.selection, selection.record),
    allowsUnmatched: selection.allowsUnmatched,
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
      for await (const batch of selection.times.length > 0
        ? slice.read({ ...request, starts, times: selection.times })
        : []) {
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

/** The contents of a source from which nothing has been chosen yet. */
export function sourceContents(source: Source, signal: AbortSignal): SourceContents {
  const { origin } = source;
  // A bad record is for the real reading to refuse, or set aside.
  const setAside = (): Promise<void> => Promise.resolve();
  return {
    history: origin.selection,
    async *entities(selection) {
      for await (const entity of origin.entities()) {
        const chosen = selection.entity(entity);
        if (chosen) yield chosen;
      }
    },
    offerCatalog: (selection) => selectCatalog(origin.catalog, selection, []),
    async hasTaggedDevice(tables, selection) {
      const wanted = new Set(tables.map(entityKey));
      for await (const slice of source.slices()) {
        const starts = slice.entities.map((entity) => (wanted.has(entityKey(entity)) ? undefined : 'skip'));
        if (!starts.includes(undefined)) continue;
        for await (const batch of slice.read({ signal, starts, setAside }))
          if (wanted.has(entityKey(batch.entity)) && selection.hasTaggedRow(batch)) return true;
      }
      return false;
    },
  };
}
