import { identity, type Observable } from 'rxjs';
import { TableDevices } from '../../iotdb/follow/alter-table-devices.js';
import type { Schema } from '../../iotdb/follow/schema-change.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { narrowSlice } from '../../pipeline/filter-entities.js';
import { fromSource } from '../../pipeline/from-source.js';
import type { Origin, ReadRequest, Slice, Source } from '../../pipeline/source.js';
import { mapSlices, type Stage } from '../../pipeline/stages.js';
import { openBackupSource } from '../../repository/read/backup-source.js';
import type { Backup } from '../../repository/read/backup.js';
import { once } from '../../util/async.js';
import { ignoreWarnings } from '../../util/warnings.js';
import { stagesOf } from '../job.js';
import { selectionFromBackup } from '../sources.js';
import type { RoundContext } from './round-context.js';

export interface StagedSchema extends Schema {
  readonly origin: Origin;
}

/** The source as one round found it. */
export class SourceState {
  /** Under the names that it has on the target. */
  readonly schema: () => Promise<StagedSchema> = once(() =>
    this.context.usingSlices(staged(this.source, this.context, this.isFirst), async (origin) => ({
      origin,
      catalog: origin.catalog,
      entities: await entitiesOf(origin),
    })),
  );

  /** `entities` are its devices and tables by `entityKey`, under their own names. */
  private constructor(
    private readonly context: RoundContext,
    readonly id: string,
    readonly backup: Backup,
    readonly source: Source,
    readonly entities: ReadonlyMap<string, Entity>,
    private readonly isFirst: boolean,
  ) {}

  static async open(context: RoundContext, id: string, backup: Backup, isFirst: boolean): Promise<SourceState> {
    const source = await sourceOf(backup, context, { readsLittle: true });
    return new SourceState(context, id, backup, source, await entitiesOf(source.origin), isFirst);
  }

  /** All of it, as the target is to have it. */
  async whole(): Promise<Observable<Slice>> {
    return staged(await sourceOf(this.backup, this.context, {}), this.context, false);
  }

  /** By their names on the target, the devices of some tables, and of those that are made of the tree's devices. */
  async tableDevices(tables: ReadonlySet<string>): Promise<Map<string, TableDevices>> {
    const { backup, context } = this;
    // With no times, a snapshot's roster has every device. In another backup, the rows name most of them.
    const source = await sourceOf(backup, context, { readsLittle: true, isSchema: backup.header.snapshot });
    const isRead = ({ kind, name }: Entity): boolean =>
      kind !== 'device' && tables.has(entityKey({ kind: 'table', name }));
    const someRows = mapSlices(identity, (slice) => {
      const narrowed = narrowSlice(slice, isRead);
      const isWanted = (request: ReadRequest, entity: Entity): boolean =>
        request.starts?.[slice.entities.indexOf(entity)] !== 'skip';
      return {
        entities: slice.entities,
        read: (request) =>
          narrowSlice(narrowed, (entity) => isWanted(request, entity)).read({ signal: request.signal }),
      };
    });
    const devices = new Map<string, TableDevices>();
    await context.usingSlices(quietly(source, context, someRows), async (_, slices) => {
      for (const slice of slices) {
        for await (const batch of narrowSlice(slice, ({ kind }) => kind !== 'device').read(context)) {
          const own = devices.get(batch.entity.name) ?? new TableDevices();
          devices.set(batch.entity.name, own);
          own.add(batch);
        }
      }
    });
    return devices;
  }
}

function sourceOf(
  backup: Backup,
  { signal }: RoundContext,
  { readsLittle, isSchema }: { readonly readsLittle?: boolean; readonly isSchema?: boolean | undefined },
): Promise<Source> {
  const selection = selectionFromBackup(backup, isSchema ? { content: 'schema' } : {});
  return openBackupSource(backup, selection, { signal, warn: ignoreWarnings, readsLittle });
}

async function entitiesOf(origin: Origin): Promise<Map<string, Entity>> {
  const entities = new Map<string, Entity>();
  for await (const entity of origin.entities()) if (entity.kind !== 'roster') entities.set(entityKey(entity), entity);
  return entities;
}

/** What a rule has matched may be dropped at any time after the first round. */
function staged(
  source: Source,
  { source: options }: RoundContext,
  isFirst: boolean,
  first: Stage = identity,
): Observable<Slice> {
  const allowUnmatched = isFirst ? options.allowUnmatched : true;
  return fromSource(() => Promise.resolve(source)).pipe(first, stagesOf({ ...options, allowUnmatched }));
}

/** For a part of a source, of which the stages would say what is not true of the whole. */
export function quietly(source: Source, context: RoundContext, first: Stage = identity): Observable<Slice> {
  return staged(source, context, false, first).pipe(
    mapSlices((origin) => ({ ...origin, warnings: undefined }), identity),
  );
}
