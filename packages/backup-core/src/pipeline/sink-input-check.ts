import type { Batch } from '../model/batch.js';
import { type Entity, entityKey } from '../model/entity.js';
import { usage } from '../util/errors.js';
import { shareEventLoop } from '../util/event-loop.js';
import { perObject } from '../util/remember.js';
import { badBatch, checkBatch } from './check-batch.js';
import { OrderCheck } from './check-order.js';
import { wrapReads } from './shortcut.js';
import type { Origin, ReadRequest, Slice } from './source.js';

type Standing = 'listed' | 'ordered' | 'unordered';

const repeatsName = perObject(
  (columns: Entity['columns']): boolean => new Set(columns.map(({ name }) => name)).size < columns.length,
);

/** Stands before a sink, so that no sink need check its slices and batches. */
export class SinkInputCheck {
  /** What the sink is opened with. */
  readonly origin: Origin;
  private readonly standings: Map<string, Standing> = new Map();
  /** The sink went through the origin's entities, and so relies on there being no other. */
  private wasListed: boolean = false;

  constructor(private readonly first: Origin) {
    this.origin = { ...first, entities: () => (this.wasListed ? first.entities() : this.list()) };
  }

  /** A sink checks and prepares for one source. A copy of its origin, with another label say, is still that one. */
  checkOrigin(origin: Origin): void {
    const { first } = this;
    if (origin.entities === first.entities && origin.precision === first.precision) return;
    throw usage(
      `a sink takes one source, and slices of ${origin.label} came after those of ${first.label}`,
      'Give each source a sink of its own, and join the jobs with concat or merge, not their slices.',
    );
  }

  /** The slice as the sink gets it, once the sink is open. */
  admit(slice: Slice): Slice {
    for (const entity of slice.entities) this.enter(entity, slice.ordered);
    const checked = wrapReads(slice, (read) => (request) => checkBatches(slice, read(request), request));
    return { ...checked, origin: this.origin };
  }

  private async *list(): AsyncGenerator<Entity> {
    for await (const entity of this.first.entities()) {
      const key = entityKey(entity);
      if (!this.standings.has(key)) this.standings.set(key, 'listed');
      yield entity;
    }
    this.wasListed = true;
  }

  private enter(entity: Entity, ordered: boolean): void {
    const key = entityKey(entity);
    const standing = this.standings.get(key);
    if (standing === undefined && this.wasListed) {
      throw usage(
        `a slice holds ${entity.name}, which is not among the entities of its origin, ${this.first.label}`,
        'A source lists all its entities in origin.entities(). To move one, use the rename stage.',
      );
    }
    if (standing === 'ordered' || (standing === 'unordered' && ordered))
      throw usage(`${entity.name} reached the sink twice`, 'An entity of an ordered slice must be in no other.');
    if (repeatsName(entity.columns)) throw usage(`${entity.name} has two columns of one name`);
    this.standings.set(key, ordered ? 'ordered' : 'unordered');
  }
}

async function* checkBatches(slice: Slice, batches: AsyncIterable<Batch>, request: ReadRequest): AsyncGenerator<Batch> {
  const places = new Map(slice.entities.map((entity, index) => [entityKey(entity), index]));
  const begun = new Set<Entity>();
  let order: OrderCheck | undefined;
  for await (const given of batches) {
    await shareEventLoop();
    const place = places.get(entityKey(given.entity));
    if (place === undefined) throw badBatch(given.entity, 'a batch of it came from a slice of other entities');
    const entity = slice.entities[place];
    const start = request.starts?.[place];
    if (start === 'skip') continue;
    const batch = checkBatch(given, entity);
    if (!batch) continue;
    if (!slice.ordered) {
      yield batch;
      continue;
    }
    if (order?.entity !== entity) {
      if (begun.has(entity)) throw badBatch(entity, 'its batches do not stand together in an ordered slice');
      begun.add(entity);
      order = new OrderCheck(entity, start);
    }
    const wanted = order.follow(batch);
    if (wanted) yield wanted;
  }
}
