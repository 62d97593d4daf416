import type { Batch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import { intersect, type TimeSet } from '../../model/time-set.js';
import type { Origin, ReadRequest } from '../../pipeline/source.js';
import type { FetchFiles, ListenOptions, LiveFiles } from '../../pipeline/whole-files.js';
import type { Selection } from '../../selection/selection.js';
import { usage } from '../../util/errors.js';
import { EntityReader } from '../entity-reader.js';
import type { Server } from '../server.js';

/** A server's short cut: its own files, and by query only what they cannot carry. Its code loads when it is taken. */
export class LiveSnapshot implements LiveFiles {
  readonly kind = 'live' as const;
  /** By name, the times of the files that were not kept. */
  private unloadable: ReadonlyMap<string, TimeSet> = new Map();

  constructor(
    private readonly server: Server,
    private readonly selection: Selection,
    private readonly origin: Origin,
  ) {}

  async prepare(options: ListenOptions): Promise<FetchFiles> {
    if (this.selection.splitsTables) throw usage("a snapshot's files hold whole tables", 'Leave out splitsTables.');
    const { fetchFiles, planFetch } = await import('./fetch-files.js');
    const plan = await planFetch(this.server, this.selection, this.origin, options);
    return async (store, context) => {
      const fetched = await fetchFiles(plan, store, context);
      this.unloadable = fetched.unloadable;
      return fetched;
    };
  }

  /** Every device of a table with its attributes, and the points of files that would not load. */
  async *readRest(entities: readonly Entity[], { starts }: ReadRequest): AsyncGenerator<Batch> {
    const { server, selection } = this;
    for (const [index, entity] of entities.entries()) {
      // With no times, a roster has every device.
      const times = entity.kind === 'roster' ? [] : this.unloadable.get(entity.name);
      if (!times) continue;
      const reader = new EntityReader(server, { times: intersect(times, selection.times), tags: selection.tags }, 1);
      yield* reader.read([entity], { starts: [starts?.[index]] });
    }
  }
}
