import { loadFormat } from '../../formats/registry.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { restoreKey, type Start } from '../../model/row-key.js';
import { refuseUnordered } from '../../pipeline/check-order.js';
import { shortcutOf } from '../../pipeline/shortcut.js';
import type { Outcome, Sink, SinkContext } from '../../pipeline/sink.js';
import type { Slice } from '../../pipeline/source.js';
import type { FetchedFiles } from '../../pipeline/whole-files.js';
import { hasStructure } from '../../selection/history.js';
import { allDone, awaitedLater } from '../../util/async.js';
import { type BackupError, usage, withPlace } from '../../util/errors.js';
import { Saver } from '../journal.js';
import { describeEntity, pointsOf } from '../manifest.js';
import type { BackupJob, BackupWriter } from '../repository.js';
import { type Draft, ownFilesOf } from './draft.js';
import type { Drafts } from './drafts.js';
import { EntityWriter } from './entity-writer.js';
import { FileNamer } from './file-names.js';
import { stillHasLastRow } from './last-row.js';
import type { Placement } from './placement.js';
import { Schemas } from './schemas.js';
import { writeManifest } from './write-manifest.js';

/** A remote store takes a while to close a file, so some may be closing while the next is read. */
const FINISHING_AT_ONCE = 8;
/** Past this many drafts that the journal lacks, writing waits for it. */
const MOST_UNSAVED = 5000;
/** A backup that is open for writing. */
export interface OpenBackup {
  readonly job: BackupJob;
  readonly writer: BackupWriter;
  readonly drafts: Drafts;
  readonly namer: FileNamer;
  readonly schemas: Schemas;
  readonly rows: Placement;
  readonly rosters: Placement;
  /** The server's files, which are in the store already. */
  readonly snapshot: FetchedFiles | undefined;
}

export function changedSnapshot(): BackupError {
  return usage(
    "a snapshot holds a server's own files, so nothing may rename, change or drop rows on the way into it",
    'Do that when you import or convert it, or export without --snapshot.',
  );
}

/** Writes slices as blocks, keeps the journal, and ends with the manifest. */
export class BackupSink implements Sink {
  private readonly saver: Saver;

  /** Those with blocks to tell the journal of. They stay after a failure, for a last save. */
  private readonly active: Set<EntityWriter> = new Set();
  private readonly usedNumbers: Set<number> = new Set();
  private lastNumber: number = 0;
  private entitiesSeen: number = 0;
  private isWhole: boolean = false;

  constructor(
    private readonly backup: OpenBackup,
    private readonly context: SinkContext,
  ) {
    const { drafts, namer, writer, rows } = backup;
    for (const number of drafts.retiredNumbers) this.usedNumbers.add(number);
    for (const { number, stem } of [...drafts.finished.values(), ...drafts.unfinished.values()]) {
      this.usedNumbers.add(number);
      namer.reserve(stem);
    }
    this.saver = new Saver(async () => {
      await writer.check();
      await drafts.save(
        [...this.active].flatMap((each) => each.progress() ?? []),
        rows,
      );
    });
  }

  async write(given: Slice): Promise<void> {
    refuseUnordered(given);
    const slice = this.backup.snapshot ? this.restOf(given) : given;
    const begun = await allDone(slice.entities.map((entity) => this.begin(slice, entity)));
    const writers = new Map(begun.flatMap(({ writer }) => (writer ? [[writer.entity, writer] as const] : [])));
    if (writers.size === 0) return;
    const finishing: Promise<void>[] = [];
    const finish = async (writer: EntityWriter): Promise<void> => {
      writers.delete(writer.entity);
      finishing.push(awaitedLater(this.finishEntity(writer)));
      if (finishing.length > FINISHING_AT_ONCE) await finishing.shift();
    };
    let current: EntityWriter | undefined;
    try {
      const { signal } = this.context;
      for await (const batch of slice.read({ signal, starts: begun.map(({ start }) => start) })) {
        signal.throwIfAborted();
        this.saver.check();
        if (current?.entity !== batch.entity) {
          if (current) await finish(current);
          current = writers.get(batch.entity);
          if (!current) throw new Error(`a batch of ${batch.entity.name} came out of turn`);
          this.active.add(current);
        }
        await current
          .write(batch)
          .catch((error: unknown) => Promise.reject(withPlace(batch.entity.name, error) as Error));
      }
      for (const writer of writers.values()) await finish(writer);
      await allDone(finishing);
    } catch (error) {
      await Promise.allSettled(finishing);
      await current?.abort();
      throw error;
    }
    if (this.backup.drafts.backlog > MOST_UNSAVED) await this.saver.now();
  }

  async finish(): Promise<Outcome> {
    const { job, writer, drafts, rows, snapshot } = this.backup;
    const { origin, naming } = job;
    const { store, header } = writer;
    if (snapshot && this.entitiesSeen < origin.totals.entities) throw changedSnapshot();
    await this.saver.stop();
    this.saver.check();
    // Moving blocks into partitions takes long, and should not have to begin with reading the source again.
    if (rows.partitionAt) await this.saver.now();
    await rows.flush();
    await writer.check();
    await drafts.dropUnfinished();
    await writer.parent?.checkStillThere();
    const { totals, ...written } = await writeManifest(store, {
      header,
      snapshot,
      drafts: rows.finish(() => drafts.inOrder()),
      catalog: hasStructure(origin.selection) ? origin.catalog : undefined,
      catalogFile: naming === 'number' ? (await loadFormat(header.format)).catalogFile : undefined,
    });
    this.isWhole = true;
    await writer.commit(totals);
    return { ...written, ...(snapshot && { points: totals.points, receivedBytes: snapshot.receivedBytes }) };
  }

  async close(): Promise<void> {
    try {
      await this.saver.stop();
      if (!this.isWhole) await this.saver.now();
    } finally {
      await this.backup.writer.close();
    }
  }

  /** The slice with only the rows that the server's files lack. */
  private restOf(slice: Slice): Slice {
    const shortcut = shortcutOf(slice);
    if (!shortcut) throw changedSnapshot();
    this.entitiesSeen += slice.entities.length;
    return { ...slice, read: shortcut.readRest };
  }

  /** Numbers are given before the first wait, so they follow the source's order. */
  private async begin(slice: Slice, entity: Entity): Promise<{ writer?: EntityWriter; start: Start }> {
    const { tally, signal } = this.context;
    const { job, drafts, schemas, rows, rosters } = this.backup;
    const { store, parent } = this.backup.writer;
    const key = entityKey(entity);
    const finished = drafts.finished.get(key);
    const unfinished = drafts.unfinished.get(key);
    const place = finished ?? unfinished ?? this.place(entity);
    if (finished) {
      await parent?.skip(entity);
      tally.resumed(entity, finished.points, true);
      return { start: 'skip' };
    }
    const borrowable = await parent?.blocksOf(entity, signal);
    let earlier = unfinished && isSameSchema(unfinished, entity) ? unfinished : undefined;
    if (earlier && !(await stillHasLastRow(slice, entity, earlier, signal))) {
      this.context.warn(
        'SCHEMA_CHANGED',
        `${entity.name} no longer has the row at which the earlier run stopped, and so is read again`,
      );
      earlier = undefined;
    }
    if (earlier) tally.resumed(entity, pointsOf(earlier.blocks), false);
    if (unfinished && !earlier) for (const { name } of ownFilesOf(unfinished)) await store.delete(name);
    const writer = new EntityWriter(entity, {
      place: { number: place.number, stem: place.stem, schema: schemas.fingerprintOf(entity) },
      placement: entity.kind === 'roster' ? rosters : rows,
      precision: job.origin.precision,
      borrowable,
      tally,
      earlier,
    });
    return { writer, start: earlier?.partial && restoreKey(earlier.partial.after) };
  }

  private place(entity: Entity): Pick<Draft, 'number' | 'stem'> {
    do this.lastNumber++;
    while (this.usedNumbers.has(this.lastNumber));
    return { number: this.lastNumber, stem: this.backup.namer.stem(entity, this.lastNumber) };
  }

  private async finishEntity(writer: EntityWriter): Promise<void> {
    try {
      const draft = await writer.finish();
      this.active.delete(writer);
      this.backup.drafts.add(draft);
      const inFiles = draft.kind === 'roster' ? undefined : this.backup.snapshot?.extents.get(draft.name);
      this.context.tally.entityDone(writer.entity, inFiles?.points ?? pointsOf(draft.blocks));
    } catch (error) {
      await writer.abort();
      throw withPlace(writer.entity.name, error);
    }
  }
}

function isSameSchema(draft: Draft, entity: Entity): boolean {
  const described = describeEntity(entity);
  return JSON.stringify(described) === JSON.stringify(draft, Object.keys(described));
}
