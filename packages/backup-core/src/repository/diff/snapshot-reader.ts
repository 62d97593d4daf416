import { databaseOf } from '../../catalog/catalog-paths.js';
import type { Batch } from '../../model/batch.js';
import type { Entity, Extent } from '../../model/entity.js';
import { MAX_TIME, MIN_TIME } from '../../model/precision.js';
import { rangesAround } from '../../model/ranges-around.js';
import type { Start } from '../../model/row-key.js';
import type { ServerFile } from '../../model/server-file.js';
import { between, intersect, joinNearest, type TimeRange, type TimeSet } from '../../model/time-set.js';
import type { Selection } from '../../selection/selection.js';
import { mayHoldTimes, type ServerFileSet } from '../../tsfiles/server-file-set.js';
import { appendTo } from '../../util/collections.js';
import type { Backup } from '../read/backup.js';
import type { ChosenEntry } from '../read/chosen-entries.js';
import { fileSetInPieces, SnapshotFile } from '../snapshot/snapshot-files.js';
import { SnapshotRows } from '../snapshot/snapshot-rows.js';
import type { ComparedRows } from './compared-rows.js';
import type { Stored } from './pair-entries.js';

const MOST_RANGES = 16;

/** Reads parts of a snapshot, and touches no file that those do not need. */
export class SnapshotReader {
  private readonly byDatabase: Map<string, SnapshotFile[]> = new Map();
  private readonly all: ServerFileSet;
  /** Files without checksums of their pieces, which must be checked whole before any part is believed. */
  private readonly unchecked: Set<SnapshotFile>;

  private constructor(
    private readonly backup: Backup,
    readonly files: readonly SnapshotFile[],
    private readonly selection: Selection,
    private readonly signal: AbortSignal,
    private readonly compared: ComparedRows | undefined,
  ) {
    for (const file of files) appendTo(this.byDatabase, file.record.database, file);
    this.all = fileSetInPieces(files, backup);
    this.unchecked = new Set(files.filter(({ record }) => record.pieces === undefined));
  }

  static async open(
    backup: Backup,
    selection: Selection,
    signal: AbortSignal,
    compared?: ComparedRows,
  ): Promise<SnapshotReader> {
    return new SnapshotReader(backup, await SnapshotFile.allOf(backup), selection, signal, compared);
  }

  /** Those that may hold points of an entity at some times. */
  filesOf(entity: Entity, times: TimeSet): SnapshotFile[] {
    const files = this.byDatabase.get(databaseOf(entity, this.byDatabase) ?? '') ?? [];
    return files.filter(({ record }) => mayHoldTimes(record, times));
  }

  /** The rows at these times, under each entry's `chosen`. */
  async *read(stored: readonly Stored[], times: TimeSet): AsyncGenerator<Batch> {
    if (stored.length === 0 || times.length === 0) return;
    await this.checkFilesOf(stored, times);
    const entries = stored.flatMap((entry) => (entry.roster ? [entry, entry.roster] : [entry]));
    const starts = entries.map(({ chosen }): Start => (chosen.kind === 'roster' ? 'skip' : undefined));
    const rows = new SnapshotRows(this.all, this.selection.withTimes(times), {});
    const batches = rows.read(entries, { starts, signal: this.signal });
    yield* (
      this.compared?.note(
        stored.map(({ chosen }) => chosen),
        times,
        batches,
      ) ?? batches
    );
  }

  /** What the files hold of an entry, mostly from their indexes. It knows nothing of blocks, or of chosen tags. */
  async measure(entry: ChosenEntry, times: TimeSet): Promise<Extent | undefined> {
    const shown = intersect(times, between(shownFrom(entry), MAX_TIME));
    await this.checkFilesOf([entry], shown);
    const { reader, holdings } = await this.all.locate([entry.chosen], shown, this.signal);
    return reader.measure(entry.chosen, holdings.get(entry.chosen.name) ?? [], shown);
  }

  /** Gives a function that finds, by each entry's name, the times at which some of the files may hold it. */
  timesIn(files: readonly SnapshotFile[]): (entries: readonly ChosenEntry[]) => Promise<Map<string, TimeRange[]>> {
    const set = fileSetInPieces(files, this.backup);
    const records = new Map(files.map(({ place, record }) => [place, record]));
    const among = new Set(files);
    return async (entries) => {
      const { times } = this.selection;
      await this.checkFilesOf(entries, times, among);
      const entities = entries.map(({ chosen }) => chosen);
      const { reader, holdings } = await set.locate(entities, times, this.signal);
      const found = new Map<string, TimeRange[]>();
      for (const entity of entities) {
        for (const holding of holdings.get(entity.name) ?? []) {
          const record = records.get(holding.file.name) as ServerFile;
          // A few late points can lie years apart, with all that the other files hold between them.
          const ranges = record.isSequence
            ? [rangeOfFile(record)]
            : await rangesOfRows(reader.read(entity, [holding], { times }));
          for (const range of ranges) appendTo(found, entity.name, range);
        }
      }
      return found;
    };
  }

  private async checkFilesOf(
    entries: readonly ChosenEntry[],
    times: TimeSet,
    among: ReadonlySet<SnapshotFile> = this.unchecked,
  ): Promise<void> {
    for (const { entity } of this.unchecked.size > 0 ? entries : []) {
      for (const file of this.filesOf(entity, times))
        if (among.has(file) && this.unchecked.delete(file)) await file.check(true, this.signal);
    }
  }
}

/** Equal for two files only if they give the same points, and overwrite and are overwritten alike. */
export function identityOf(file: SnapshotFile): string {
  return `${identityBeforeDeletions(file)} ${identityOfDeletions(file)}`;
}

export function identityBeforeDeletions({ record }: SnapshotFile): string {
  const { sha256, database, isSequence, version } = record;
  return JSON.stringify([sha256, database, isSequence, version]);
}

export function identityOfDeletions({ record: { deletions } }: SnapshotFile): string {
  return deletions?.size ? deletions.sha256 : '';
}

async function rangesOfRows(batches: AsyncIterable<Batch>): Promise<TimeSet> {
  let times: TimeSet = [];
  for await (const batch of batches) {
    const ascending = batch.entity.kind === 'device' ? batch.times : batch.times.toSorted();
    times = joinNearest([...times, ...rangesAround(ascending)], MOST_RANGES);
  }
  return times;
}

/** The earliest time that an entry's TTL did not hide. */
export function shownFrom({ record }: ChosenEntry): bigint {
  return BigInt(record.extent?.expiredBefore ?? MIN_TIME);
}

export function rangeOfFile({ first, last }: ServerFile): TimeRange {
  return { first: BigInt(first ?? MIN_TIME), last: BigInt(last ?? MAX_TIME) };
}
