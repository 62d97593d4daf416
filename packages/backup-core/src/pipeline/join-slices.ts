import type { Batch } from '../model/batch.js';
import { sumOf } from '../util/collections.js';
import type { ReadRequest, Slice } from './source.js';

/** Makes fewer slices of the ordered ones of a source, each with about so many columns. */
export function joinSlices(slices: readonly Slice[], columnsEach: number): Slice[] {
  const groups: Slice[][] = [];
  let columns = Infinity;
  for (const slice of slices) {
    if (columns >= columnsEach) {
      groups.push([]);
      columns = 0;
    }
    groups[groups.length - 1].push(slice);
    columns += sumOf(slice.entities, (entity) => entity.columns.length);
  }
  return groups.map(joined);
}

function joined(slices: readonly Slice[]): Slice {
  async function* read(request: ReadRequest): AsyncGenerator<Batch> {
    let place = 0;
    for (const slice of slices) {
      const starts = request.starts?.slice(place, place + slice.entities.length);
      place += slice.entities.length;
      yield* slice.read({ ...request, starts });
    }
  }
  return { ...slices[0], entities: slices.flatMap(({ entities }) => entities), read };
}
