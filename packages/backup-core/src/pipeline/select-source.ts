import { selectCatalog } from '../catalog/select-catalog.js';
import { type Entity, entityKey } from '../model/entity.js';
import type { Start } from '../model/row-key.js';
import { intersect } from '../model/time-set.js';
import { withStep } from '../selection/history.js';
import type { Selection } from '../selection/selection.js';
import type { Warn } from '../util/warnings.js';
import type { SourceContents } from './check-choices.js';
import { type Origin, passOverBadRecord, type Source } from './source.js';
import { type Task, type TaskSource, withSlices } from './tasks.js';

/** A task with only the chosen entities and columns. */
export interface NarrowedTask<T extends Task> extends Task {
  readonly whole: T;
}

/** Applies a selection to a source that cannot do so itself. Entities that are not chosen are still never read. */
export async function selectFrom<T extends Task>(
  source: TaskSource<T>,
  selection: Selection,
  warn: Warn,
): Promise<Source & TaskSource<NarrowedTask<T>>> {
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

  return withSlices<NarrowedTask<T>>({
    origin,
    async *plan() {
      for await (const whole of source.plan())
        yield { entities: whole.entities.flatMap((entity) => choose(entity) ?? []), ordered: whole.ordered, whole };
    },
    async *read({ entities: kept, whole }, request) {
      const places = new Map(kept.map((entity, place) => [entityKey(entity), place]));
      const starts = whole.entities.map((entity): Start => {
        const place = places.get(entityKey(entity));
        return place === undefined ? 'skip' : request.starts?.[place];
      });
      const { times } = selection;
      for await (const batch of times.length > 0 ? source.read(whole, { ...request, starts, times }) : []) {
        const place = places.get(entityKey(batch.entity));
        const rows = place === undefined ? undefined : selection.rows(batch, kept[place]);
        if (rows) yield rows;
      }
    },
  });
}

/** The contents of a source from which nothing has been chosen yet. */
export function sourceContents(source: Source, signal: AbortSignal): SourceContents {
  const { origin } = source;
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
        for await (const batch of slice.read({ signal, starts, setAside: passOverBadRecord }))
          if (wanted.has(entityKey(batch.entity)) && selection.hasTaggedRow(batch)) return true;
      }
      return false;
    },
  };
}
