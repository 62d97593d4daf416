import { databaseOf } from '../../../catalog/catalog-paths.js';
import type { Entity } from '../../../model/entity.js';
import { narrowSlice } from '../../../pipeline/filter-entities.js';
import { joinSlices } from '../../../pipeline/join-slices.js';
import type { Tally } from '../../../pipeline/job-context.js';
import { shortcutOf } from '../../../pipeline/shortcut.js';
import type { Checkpoint, Outcome, Sink, SinkContext } from '../../../pipeline/sink.js';
import type { FileShortcut, Slice } from '../../../pipeline/source.js';
import type { StoredDatabase, StoredFiles } from '../../../pipeline/whole-files.js';
import { allDone, awaitedLater, drain, inLanes } from '../../../util/async.js';
import { appendTo, sumOf } from '../../../util/collections.js';
import type { Leftovers } from '../load.js';
import type { RestorePlan } from '../plan.js';
import { FileLoader } from './file-loader.js';
import { HalfLoaded } from './half-loaded.js';
import { type DatabaseLoad, planLoad } from './plan-load.js';

const SERIES_AT_ONCE = 1000;

export interface FileLoading {
  readonly plan: RestorePlan;
  readonly files: StoredFiles;
  readonly checkpoint: Checkpoint | undefined;
  readonly lanes: number;
  /** Makes the sink of the schema and the rows, whose last step sets TTL. */
  readonly openRowSink: (context: SinkContext, leftovers: Leftovers) => Sink;
}

/**
 * Restores a database by loading its files if it comes whole and unchanged, and the target can take them. All else goes
 * as rows. Only the last slice shows which is which, so the slices wait until then: they hold no rows.
 */
export class FileLoadingSink implements Sink {
  private readonly rows: Sink;
  private readonly waiting: Slice[] = [];
  /** By name. */
  private readonly offered: ReadonlyMap<string, StoredDatabase>;
  private readonly loaded: Map<string, DatabaseLoad> = new Map();
  private readonly halfLoaded: HalfLoaded;
  /** Of the databases that are loaded: the points that went as rows. */
  private pointsAsRows: number = 0;

  constructor(
    private readonly loading: FileLoading,
    private readonly context: SinkContext,
  ) {
    this.offered = new Map(loading.files.databases.map((database) => [database.name, database]));
    const begun = loading.files.databases.filter(({ name }) => loading.checkpoint?.hasBegunLoading(name));
    this.halfLoaded = new HalfLoaded(loading.plan.server, begun);
    this.rows = loading.openRowSink({ ...context, tally: this.tallyOfRows() }, this.halfLoaded);
  }

  write(slice: Slice): Promise<void> {
    if (shortcutOf(slice)?.files !== this.loading.files) return this.rows.write(slice);
    this.waiting.push(slice);
    return Promise.resolve();
  }

  async finish(): Promise<Outcome> {
    const { plan, lanes } = this.loading;
    const { tally } = this.context;
    await this.chooseDatabases();
    const write = (slices: readonly Slice[]): Promise<void> =>
      inLanes(slices, lanes, (slice) => this.rows.write(slice));
    await write(
      this.waiting.map((slice) => narrowSlice(slice, (entity) => !this.isLoaded(entity))).filter(hasEntities),
    );

    const loads = [...this.loaded.values()];
    const entities = loads.flatMap((load) => load.entities);
    // A slice is sized for its rows. These have next to none, and their schema is made faster together.
    const rests = joinSlices(this.waiting.map((slice) => this.restOf(slice)).filter(hasEntities), SERIES_AT_ONCE);
    const points = awaitedLater(
      write(rests).then(() => sumOf(entities, ({ extent }) => extent?.points ?? 0) - this.pointsAsRows),
    );
    if (plan.isDryRun || loads.length === 0) {
      tally.moved(await points, 0);
      for (const { files } of loads) await inLanes(files, lanes, (file) => drain(file.read()));
    } else await allDone<unknown>([points, new FileLoader(plan, loads, points, this.context).loadAll(lanes)]);
    for (const entity of entities) tally.entityDone(entity, entity.extent?.points ?? 0);
    return this.rows.finish();
  }

  close(): Promise<void> {
    return this.rows.close();
  }

  private async chooseDatabases(): Promise<void> {
    const { plan, checkpoint } = this.loading;
    const arrived = new Map<string, Entity[]>();
    for (const entity of this.waiting.flatMap(({ entities }) => entities)) {
      const name = databaseOf(entity, this.offered);
      if (name !== undefined && entity.kind !== 'roster') appendTo(arrived, name, entity);
    }
    for (const [name, entities] of arrived) {
      const database = this.offered.get(name) as StoredDatabase;
      if (entities.length < database.entities) continue;
      if (!plan.isDryRun) await this.halfLoaded.dropRevived(name, entities);
      const load = await planLoad(plan, database, entities);
      if (load) this.loaded.set(name, load);
    }
    // A database that is half loaded holds values that later files replace. A resumed job must know them for its own.
    await checkpoint?.beginLoading([...this.loaded.keys()]);
  }

  /** What the files lack. */
  private restOf(slice: Slice): Slice {
    return narrowSlice({ ...slice, read: (shortcutOf(slice) as FileShortcut).readRest }, (entity) =>
      this.isLoaded(entity),
    );
  }

  private isLoaded(entity: Entity): boolean {
    return databaseOf(entity, this.loaded) !== undefined;
  }

  /** A device or table whose files are still to come is not done. */
  private tallyOfRows(): Tally {
    const { tally } = this.context;
    const awaitsFiles = (entity: Entity): boolean => entity.kind !== 'roster' && this.isLoaded(entity);
    return {
      moved: (points, bytes) => tally.moved(points, bytes),
      resumed: (entity, points, isDone) => tally.resumed(entity, points, isDone),
      entityDone: (entity, points) => {
        if (awaitsFiles(entity)) this.pointsAsRows += points;
        else tally.entityDone(entity, points);
      },
    };
  }
}

function hasEntities({ entities }: Slice): boolean {
  return entities.length > 0;
}
