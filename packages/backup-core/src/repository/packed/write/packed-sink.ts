import type { Entity } from '../../../model/entity.js';
import type { Outcome, Sink, SinkContext } from '../../../pipeline/sink.js';
import type { Origin, Slice } from '../../../pipeline/source.js';
import type { FetchedFiles, ListenOptions } from '../../../pipeline/whole-files.js';
import { bytesIn } from '../../../stores/byte-ranges.js';
import { awaitedLater } from '../../../util/async.js';
import { sumOf } from '../../../util/collections.js';
import { type EntityRecord, type Header, pointsOfRecord, recordOfExtent } from '../../manifest.js';
import { EntityWriter } from '../../write/entity-writer.js';
import { changedSnapshot, extentIn, restOf } from '../../write/snapshot-slices.js';
import { writeSlice } from '../../write/write-slice.js';
import type { BackupIndexWriter } from '../index/index-writer.js';
import type { Lease } from '../leases.js';
import { runOf } from '../names.js';
import type { PackedRepository } from '../packed-repository.js';
import { parseInnerFile } from '../read/pack-reader.js';
import { commitRecord } from './commit.js';
import type { PackWriter } from './pack-writer.js';
import type { RepositoryPlacement } from './place-in-repository.js';
import type { BackupSubject } from './reusable.js';

/** Past this many entities that wait for an earlier one to reach the index, reading waits too. */
const MOST_WAITING = 10_000;

/** A backup of a repository that is open for writing. */
export interface OpenPackedBackup {
  readonly repository: PackedRepository;
  readonly origin: Origin;
  readonly header: Header;
  readonly subject: BackupSubject;
  readonly settings: PackedSettings;
  readonly lease: Lease;
  readonly packs: PackWriter;
  readonly placement: RepositoryPlacement;
  readonly index: BackupIndexWriter;
  readonly snapshot: FetchedFiles | undefined;
  /** Saves what has arrived, and gives up the lease. */
  close(): Promise<void>;
}

export interface PackedSettings {
  readonly run: string;
  readonly startedMs: number;
  /** Of a backup that was taken earlier. */
  readonly finishedMs?: number | undefined;
  /** Where workers share one, or a backup that is brought in has its own. */
  readonly id?: string | undefined;
  readonly cacheDir?: string | undefined;
  readonly snapshot?: ListenOptions | undefined;
  /** Is told the job's id as soon as that is known. */
  readonly onJob?: ((job: string) => void) | undefined;
}

/** Writes slices as blocks and their index, and ends with the record. */
export class PackedSink implements Sink {
  private indexed: Promise<void> = Promise.resolve();
  private waiting: number = 0;
  private entitiesSeen: number = 0;

  constructor(
    private readonly backup: OpenPackedBackup,
    private readonly context: SinkContext,
  ) {}

  async write(given: Slice): Promise<void> {
    const slice = this.backup.snapshot ? restOf(given) : given;
    this.entitiesSeen += slice.entities.length;
    const written = this.writeBlocks(slice);
    const indexed = (this.indexed = awaitedLater(
      this.indexed.then(async () => {
        const records = await written;
        for (const entity of slice.entities) await this.backup.index.add(entity, records.get(entity) as EntityRecord);
        this.waiting -= slice.entities.length;
      }),
    ));
    await written;
    this.waiting += slice.entities.length;
    if (this.waiting > MOST_WAITING) await indexed;
  }

  async finish(): Promise<Outcome> {
    const { repository, origin, header, subject, settings, lease, packs, placement, index, snapshot } = this.backup;
    if (snapshot && this.entitiesSeen < origin.totals.entities) throw changedSnapshot();
    await this.indexed;
    const { run, startedMs, id, finishedMs = Date.now() } = settings;
    const root = await index.finish(header, finishedMs, snapshot?.files ?? []);
    await packs.flush();
    const { points } = index.totals;
    const uses = packs.used.toUses();
    const sizes = { bytes: sumOf(Object.values(uses), bytesIn), addedBytes: repository.files.writtenBytes };
    const unnamed = {
      ...subject,
      ...sizes,
      id,
      run,
      startedMs,
      finishedMs,
      hasPoints: points > 0,
      isBroughtIn: settings.finishedMs !== undefined,
    };
    const stored = await commitRecord(
      repository,
      lease,
      unnamed,
      { isEncrypted: repository.isEncrypted, key: (await repository.keys())?.keptKey, root, uses },
      this.context.warn,
    );
    const heldFiles = snapshot?.files.filter(({ name }) => runOf(parseInnerFile(name)?.pack ?? '') !== run) ?? [];
    return {
      backup: stored.id,
      job: stored.job,
      started: new Date(stored.startedMs).toISOString(),
      finished: new Date(stored.finishedMs).toISOString(),
      ...(id === undefined && !stored.isWhole && { missingShards: stored.shards - stored.parts.length }),
      points,
      bytes: sizes.addedBytes,
      unchangedPoints: Math.min(points, placement.unchangedPoints + sumOf(heldFiles, (file) => file.points)),
      ...(snapshot && { receivedBytes: snapshot.receivedBytes }),
    };
  }

  async close(): Promise<void> {
    await this.indexed.catch(() => undefined);
    await this.backup.close();
  }

  private async writeBlocks(slice: Slice): Promise<Map<Entity, EntityRecord>> {
    const { origin, placement, snapshot } = this.backup;
    const { signal, tally } = this.context;
    const writing = { placement, precision: origin.precision, tally, place: { number: 0, stem: '' } };
    const begun = slice.entities.map((entity) => ({ writer: new EntityWriter(entity, writing) }));
    const records = new Map<Entity, EntityRecord>();
    await writeSlice(slice, begun, {
      signal,
      onFinished({ entity }, draft) {
        const extent = extentIn(snapshot, entity);
        const record = { ...draft, extent: extent && recordOfExtent(extent) };
        records.set(entity, record);
        tally.entityDone(entity, pointsOfRecord(record));
      },
    });
    return records;
  }
}
