import { loadFormat } from '../../formats/registry.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { restoreKey } from '../../model/row-key.js';
import type { Outcome, Sink, SinkContext } from '../../pipeline/sink.js';
import type { Slice } from '../../pipeline/source.js';
import type { FetchedFiles } from '../../pipeline/whole-files.js';
import { hasStructure } from '../../selection/history.js';
import { allDone } from '../../util/async.js';
import type { BackupJob, BackupWriter } from '../folder/backup-job.js';
import { pointsOf } from '../manifest.js';
import { Saver } from '../saver.js';
import { describes, type Draft, ownFilesOf } from './draft.js';
import type { Drafts } from './drafts.js';
import { EntityWriter } from './entity-writer.js';
import { FileNamer } from './file-names.js';
import { stillHasLastRow } from './last-row.js';
import type { Placement } from './placement.js';
import { Schemas } from './schemas.js';
import { changedSnapshot, extentIn, restOf } from './snapshot-slices.js';
import { writeManifest } from './write-manifest.js';
import { type BegunEntity, writeSlice } from './write-slice.js';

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
    const slice = this.backup.snapshot ? restOf(given) : given;
    this.entitiesSeen += slice.entities.length;
    const begun = await allDone(slice.entities.map((entity) => this.begin(slice, entity)));
    await writeSlice(slice, begun, {
      signal: this.context.signal,
      onBatch: (writer) => {
        this.saver.check();
        this.active.add(writer);
      },
      onFinished: (writer, draft) => this.finished(writer, draft),
    });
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
    return {
      ...written,
      backup: header.id,
      started: header.started,
      ...(snapshot && { points: totals.points, receivedBytes: snapshot.receivedBytes }),
    };
  }

  async close(): Promise<void> {
    try {
      await this.saver.stop();
      if (!this.isWhole) await this.saver.now();
    } finally {
      await this.backup.writer.close();
    }
  }

  /** Numbers are given before the first wait, so they follow the source's order. */
  private async begin(slice: Slice, entity: Entity): Promise<BegunEntity> {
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
    let earlier = unfinished && describes(unfinished, entity) ? unfinished : undefined;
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

  private finished(writer: EntityWriter, draft: Draft): void {
    this.active.delete(writer);
    this.backup.drafts.add(draft);
    this.context.tally.entityDone(
      writer.entity,
      extentIn(this.backup.snapshot, draft)?.points ?? pointsOf(draft.blocks),
    );
  }
}
