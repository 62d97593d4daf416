import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { CsvDialect, Format } from '../../formats/format.js';
import { type FormatName, loadFormat } from '../../formats/registry.js';
import { allDone, early } from '../../util/async.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { usage, within } from '../../util/errors.js';
import { restoreKey } from '../../model/row-key.js';
import type { Outcome, Sink, SinkContext } from '../../pipeline/sink.js';
import { fingerprint, type History, type Origin, type Slice, type Start } from '../../pipeline/source.js';
import type { Store } from '../../stores/store.js';
import { Saver } from '../journal.js';
import { describeEntity, FORMAT_VERSION, type Header, pointsOf, pointsOfRecord } from '../manifest.js';
import { ROSTERS, WORK } from '../folder/names.js';
import type { Backup } from '../read/backup.js';
import { leaveNote } from '../folder/children.js';
import { Claim, type ClaimOptions } from '../folder/claim.js';
import type { Drafts } from './drafts.js';
import { type Destination, type Draft, EntityWriter } from './entity-writer.js';
import { FileNamer, type Naming } from './file-names.js';
import { stillHasLastRow } from './last-row.js';
import type { Layout } from './layouts.js';
import type { Reservation } from '../folder/own-files.js';
import { Parent } from './parent.js';
import { recoverDrafts } from './recover-drafts.js';
import { regroup } from './regroup.js';
import { Schemas } from './schemas.js';
import { type SnapshotContents, writeManifest } from './write-manifest.js';

/** A remote store takes a while to close a file, so some may be closing while the next is read. */
const FINISHING_AT_ONCE = 8;
/** Past this many drafts that the journal lacks, writing waits for it. */
const MOST_UNSAVED = 5000;
/** For what a backup's own format cannot hold, and for spooling. */
const SIDE_FORMAT = 'LZ4';

export interface BackupSettings extends ClaimOptions {
  readonly format: FormatName;
  readonly csv?: CsvDialect | undefined;
  readonly naming: Naming;
  readonly layout?: Layout | undefined;
  /** The location of the backup to build on. */
  readonly since?: string | undefined;
  readonly partBytes: number;
  /** Of a share: the number of its run. */
  readonly run?: number | undefined;
  /** Whatever else decides what the files will be. A resumed job must have the same. */
  readonly variant: unknown;
  /** Makes it a snapshot: puts the server's files in the folder, before any row is written. */
  readonly takeSnapshot?: (store: Store, parent: Parent | undefined) => Promise<SnapshotContents>;
}

/** Everything that can be found out about a backup without writing. */
export interface BackupPlan {
  readonly folder: Store;
  readonly origin: Origin;
  readonly settings: BackupSettings;
  readonly header: Header;
  readonly namer: FileNamer;
  readonly schemas: Schemas;
  readonly parent: Parent | undefined;
}

export async function planBackup(folder: Store, origin: Origin, settings: BackupSettings): Promise<BackupPlan> {
  const { format, csv, naming, since, whole, run, variant, takeSnapshot } = settings;
  const namer = await FileNamer.of(naming, origin.entities());
  const parent =
    since === undefined ? undefined : await Parent.open(since, folder, whole, origin, takeSnapshot !== undefined);
  const header: Header = {
    iotdbBackup: FORMAT_VERSION,
    id: randomUUID(),
    started: new Date().toISOString(),
    job: fingerprint([
      origin.identity,
      origin.selection,
      origin.onlyVisible ?? false,
      format,
      csv,
      naming,
      parent?.link,
      variant,
    ]),
    format,
    settings: { precision: origin.precision, csv },
    server: origin.server,
    selection: origin.selection,
    onlyVisible: origin.onlyVisible ? true : undefined,
    parent: parent?.link,
    snapshot: takeSnapshot && true,
    run,
    writtenAt:
      run === undefined ? undefined : { machine: fingerprint(hostname()), folder: fingerprint(whole.location) },
    childrenLeaveNotes: true,
  };
  return { folder, origin, settings, header, namer, schemas: await Schemas.of(origin), parent };
}

/** `onClaim` runs once the folder is this job's. */
export async function openBackupSink(
  plan: BackupPlan,
  context: SinkContext,
  onClaim?: () => Promise<void>,
): Promise<Sink> {
  const { folder, origin, settings, parent } = plan;
  const format = await loadFormat(settings.format);
  const side = settings.layout && (await loadFormat(SIDE_FORMAT));
  const reservation: Reservation = {
    stems: await plan.namer.allStems(() => origin.entities()),
    patterns: [
      ...(side ? [] : [{ prefix: '', extension: format.extension }]),
      { prefix: `${ROSTERS}/`, extension: (side ?? format).extension },
    ],
  };
  const waiting = { signal: context.signal, onWait: (message: string) => void origin.notices.push(message) };
  const claim = await Claim.take(folder, plan.header, { ...settings, ...waiting }, reservation);
  try {
    await onClaim?.();
    if (claim.finished) return finishedSink(claim, claim.finished, context);
    if (parent && !(await leaveNote(parent.backup.store, parent.link.id, folder))) {
      origin.notices.push(
        `${parent.backup.store.location} cannot be written to, so it has no note that this backup builds on it`,
      );
    }
    const drafts = await recoverDrafts(plan, claim, reservation, context.signal);
    const snapshot = await settings.takeSnapshot?.(claim.store, parent);
    return new BackupSink(plan, context, claim, drafts, format, side, snapshot);
  } catch (error) {
    await claim.lock.release();
    throw error;
  }
}

export function refuseUnordered({ ordered, origin }: Slice): void {
  if (ordered) return;
  throw usage(
    `the rows in ${origin.label} are not in order, device by device`,
    'Import them into a server, and export from there.',
  );
}

/** An earlier run wrote everything, and at most has to be tidied up after. */
function finishedSink(claim: Claim, backup: Backup, { tally }: SinkContext): Sink {
  return {
    write: () => Promise.resolve(),
    async finish() {
      for await (const { entity, record } of backup.entries(false)) tally.resumed(entity, pointsOfRecord(record), true);
      await claim.commit();
      return { bytes: backup.trailer.totals.bytes + backup.manifestBytes, finishedEarlier: backup.trailer.finished };
    },
    close: () => claim.lock.release(),
  };
}

class BackupSink implements Sink {
  private readonly saver: Saver;
  private readonly rows: Destination;
  private readonly rosters: Destination;
  /** Those with blocks to tell the journal of. They stay after a failure, for a last save. */
  private readonly active: Set<EntityWriter> = new Set();
  private readonly usedNumbers: Set<number> = new Set();
  private lastNumber: number = 0;
  private isWhole: boolean = false;

  constructor(
    private readonly plan: BackupPlan,
    private readonly context: SinkContext,
    private readonly claim: Claim,
    private readonly drafts: Drafts,
    private readonly format: Format,
    side: Format | undefined,
    private readonly snapshot: SnapshotContents | undefined,
  ) {
    const { store, header } = claim;
    const { layout, partBytes } = plan.settings;
    const own: Destination = {
      store,
      format,
      settings: header.settings,
      prefix: '',
      partBytes,
      writesEmpty: !plan.parent && !snapshot,
    };
    const aside = side && ({ ...own, format: side, formatName: SIDE_FORMAT, writesEmpty: false } as const);
    this.rows = aside ? { ...aside, store: store.readingBack?.() ?? store, prefix: `${WORK}/`, layout } : own;
    this.rosters = { ...(aside ?? own), prefix: `${ROSTERS}/`, writesEmpty: false };
    for (const number of drafts.retiredNumbers) this.usedNumbers.add(number);
    for (const { number, stem } of [...drafts.finished.values(), ...drafts.unfinished.values()]) {
      this.usedNumbers.add(number);
      plan.namer.reserve(stem);
    }
    this.saver = new Saver(async () => {
      await claim.lock.check();
      await drafts.save([...this.active].flatMap((writer) => writer.progress() ?? []));
    });
  }

  async write(slice: Slice): Promise<void> {
    refuseUnordered(slice);
    const begun = await allDone(slice.entities.map((entity) => this.begin(slice, entity)));
    const writers = new Map(begun.flatMap(({ writer }) => (writer ? [[writer.entity, writer] as const] : [])));
    if (writers.size === 0) return;
    const finishing: Promise<void>[] = [];
    const finish = async (writer: EntityWriter): Promise<void> => {
      writers.delete(writer.entity);
      finishing.push(early(this.finishEntity(writer)));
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
        await current.write(batch).catch((error: unknown) => Promise.reject(within(batch.entity.name, error) as Error));
      }
      for (const writer of writers.values()) await finish(writer);
      await allDone(finishing);
    } catch (error) {
      await Promise.allSettled(finishing);
      await current?.abort();
      throw error;
    }
    if (this.drafts.backlog > MOST_UNSAVED) await this.saver.now();
  }

  async finish(): Promise<Outcome> {
    const { claim, drafts, format } = this;
    const { origin, settings } = this.plan;
    const { store, header } = claim;
    const { layout, naming } = settings;
    await this.saver.stop();
    this.saver.check();
    if (layout) await this.saver.now();
    await claim.lock.check();
    await drafts.dropUnfinished();
    await this.plan.parent?.checkStillThere();
    const { signal } = this.context;
    const written = await writeManifest(store, {
      header,
      snapshot: this.snapshot,
      drafts: layout
        ? regroup(() => drafts.inOrder(), { store, format, layout, spool: this.rows, signal })
        : drafts.inOrder(),
      catalog: hasStructure(origin.selection) ? origin.catalog : undefined,
      catalogFile: naming === 'number' ? format.catalogFile : undefined,
      sharesFiles: format.holdsManyEntities ?? false,
    });
    this.isWhole = true;
    await claim.commit();
    return written;
  }

  async close(): Promise<void> {
    try {
      await this.saver.stop();
      await this.plan.parent?.close();
      if (!this.isWhole) await this.saver.now();
    } finally {
      await this.claim.lock.release();
    }
  }

  /** Numbers are given before the first wait, so they follow the source's order. */
  private async begin(slice: Slice, entity: Entity): Promise<{ writer?: EntityWriter; start: Start }> {
    const { tally, signal } = this.context;
    const key = entityKey(entity);
    const finished = this.drafts.finished.get(key);
    const unfinished = this.drafts.unfinished.get(key);
    const place = finished ?? unfinished ?? this.place(entity);
    if (finished) {
      await this.plan.parent?.skip(entity);
      tally.resumed(entity, finished.points, true);
      return { start: 'skip' };
    }
    const borrowable = await this.plan.parent?.blocksOf(entity, signal);
    let earlier = unfinished && isSameSchema(unfinished, entity) ? unfinished : undefined;
    if (earlier && !(await stillHasLastRow(slice, entity, earlier, signal))) {
      this.context.warn(`${entity.name} no longer has the row at which the earlier run stopped, and so is read again`);
      earlier = undefined;
    }
    if (earlier) tally.resumed(entity, pointsOf(earlier.blocks), false);
    for (const file of earlier ? [] : (unfinished?.files ?? []))
      if (file.backup === undefined) await this.claim.store.delete(file.name);
    const destination = entity.kind === 'roster' ? this.rosters : this.rows;
    const writer = new EntityWriter(
      entity,
      { number: place.number, stem: place.stem, schema: this.plan.schemas.fingerprintOf(entity) },
      destination,
      borrowable,
      tally,
      earlier,
    );
    return { writer, start: earlier?.partial && restoreKey(earlier.partial.after) };
  }

  private place(entity: Entity): Pick<Draft, 'number' | 'stem'> {
    while (this.usedNumbers.has(++this.lastNumber));
    return { number: this.lastNumber, stem: this.plan.namer.stem(entity, this.lastNumber) };
  }

  private async finishEntity(writer: EntityWriter): Promise<void> {
    try {
      const draft = await writer.finish();
      this.active.delete(writer);
      this.drafts.add(draft);
      this.context.tally.entityDone(writer.entity, pointsOf(draft.blocks));
    } catch (error) {
      await writer.abort();
      throw within(writer.entity.name, error);
    }
  }
}

function isSameSchema(draft: Draft, entity: Entity): boolean {
  const described = describeEntity(entity);
  return JSON.stringify(described) === JSON.stringify(draft, Object.keys(described));
}

function hasStructure(history: History | undefined): boolean {
  return !history || (history.structure !== false && history.content !== 'data' && hasStructure(history.before));
}
