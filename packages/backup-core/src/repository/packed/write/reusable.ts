import type { HeldFile } from '../../../model/server-file.js';
import type { JobContext } from '../../../pipeline/job-context.js';
import { ALL_BYTES, type ByteRanges, bytesIn, commonRanges, holdsRange } from '../../../stores/byte-ranges.js';
import { allDone, chunksOf, inLanes } from '../../../util/async.js';
import { appendTo, shuffled } from '../../../util/collections.js';
import { type BackupError, hasCode, unlessCode } from '../../../util/errors.js';
import { reportFaults } from '../check/affected.js';
import { listDamage } from '../damage-notes.js';
import { isTakenForDead, listLeases } from '../leases.js';
import { isTwin, packFile, type RecordName, runOf, serverOfJob, twinOf } from '../names.js';
import type { PackedRepository } from '../packed-repository.js';
import { type PackedPlace, parseInnerFile } from '../read/pack-reader.js';
import { listRecords, readRecord } from '../records.js';
import { backupsOf, type StoredBackup } from '../stored-backups.js';
import { UsedBytes, type Uses } from '../uses.js';
import type { ContentsFiles } from './contents.js';
import { DigestTable } from './digest-table.js';

const OPENS_AT_ONCE = 16;
/** Each backup reads back this much of what it means to use again, so a small repository is checked whole. */
const CHECKED_BYTES = 32 << 20;
/** Frequent backups leave many packs of which little is in use. Past this many, their blocks are stored again, together. */
const MOST_THIN_PACKS = 64;
const THIN_BYTES = 256 << 10;

/** Whose backup is about to be written. */
export type BackupSubject = Pick<RecordName, 'job' | 'kind' | 'shard'>;

/** What the repository has already, and keeps for as long as the run holds its lease. */
export interface Reusable {
  readonly table: DigestTable;
  /** Each with the pack whose contents file speaks of it. */
  readonly serverFiles: readonly { readonly file: HeldFile; readonly notedIn: string }[];
}

/**
 * What a backup may want to use again: that of the latest backups of its server, and the packs of runs that have failed
 * since. Older backups are left out, so that a prune can free them while it runs.
 */
export async function wantedBy(repository: PackedRepository, subject: BackupSubject): Promise<Uses> {
  const { root, files } = repository;
  const records = await listRecords(root);
  const bases = basesOf(records, subject);
  const wanted = new UsedBytes();
  const own = bases.filter(({ job, kind }) => job === subject.job && kind === subject.kind);
  for (const record of bases) {
    const uses = (await readRecord(root, record).catch(unlessCode('DAMAGED')))?.uses ?? {};
    wanted.addAll(own.includes(record) ? withoutManyThinPacks(uses, subject.kind) : uses);
  }
  const lastRun =
    own
      .map(({ run }) => run)
      .sort()
      .at(0) ?? '';
  const finished = new Set(records.map(({ run }) => run));
  const others = (await listLeases(root)).filter((lease) => !isTakenForDead(lease) && lease.job !== subject.job);
  for (const { run } of others) finished.add(run);
  for (const pack of (await files.list()).keys()) {
    const run = runOf(pack) ?? '';
    if (run > lastRun && !finished.has(run)) wanted.addAll({ [pack]: ALL_BYTES });
  }
  return wanted.toUses();
}

/** A snapshot would have to fetch its files again, so it gathers only its index. */
function withoutManyThinPacks(uses: Uses, kind: RecordName['kind']): Uses {
  const isIndex = (pack: string): boolean => isTwin(pack) || twinOf(pack) in uses;
  const isThin = (pack: string): boolean => bytesIn(uses[pack]) < THIN_BYTES && (kind === 'rows' || isIndex(pack));
  if (Object.keys(uses).filter(isThin).length <= MOST_THIN_PACKS) return uses;
  return Object.fromEntries(Object.entries(uses).filter(([pack]) => !isThin(pack)));
}

/** For each job and kind of the same server: the records that hold the latest rows of this shard. */
function basesOf(records: readonly RecordName[], { job, shard }: BackupSubject): RecordName[] {
  const series = new Map<string, StoredBackup[]>();
  for (const backup of backupsOf(records).sort((one, other) => other.sequence - one.sequence))
    if (serverOfJob(backup.job) === serverOfJob(job)) appendTo(series, `${backup.job} ${backup.kind}`, backup);
  return [...series.values()].flatMap((latestFirst) => {
    const bases: RecordName[] = [];
    for (const { parts, shards, isWhole } of latestFirst) {
      const isCutAlike = shards === shard.count;
      const useful = parts.filter((part) => !isCutAlike || part.shard.index === shard.index);
      bases.push(...useful);
      // A backup that lacks some shards may lack these rows, so the one before it counts too.
      if (isWhole || (isCutAlike && useful.length > 0)) break;
    }
    return bases;
  });
}

/** Call while holding a lease on `wanted`. */
export async function findReusable(
  repository: PackedRepository,
  wanted: Uses,
  contentsFiles: ContentsFiles,
  context: JobContext,
): Promise<Reusable> {
  const present = await soundRanges(repository, wanted, contentsFiles, context);

  const holds = ({ pack, offset, length }: PackedPlace): boolean =>
    present.has(pack) && holdsRange(present.get(pack) ?? [], { start: offset, end: offset + length });
  const table = new DigestTable();
  const serverFiles: Reusable['serverFiles'][number][] = [];
  // In one order each time, so that of two equal blocks the same one is used.
  const packs = [...present.keys()].filter((pack) => !isTwin(pack)).sort();
  for (const some of chunksOf(packs, OPENS_AT_ONCE)) {
    context.signal.throwIfAborted();
    for (const [index, contents] of (await allDone(some.map((pack) => contentsFiles.read(pack)))).entries()) {
      const pack = some[index];
      for (const file of contents?.serverFiles ?? []) {
        const place = parseInnerFile(file.name);
        if (place && holds(place)) serverFiles.push({ file, notedIn: pack });
      }
      if (!contents) continue;
      for (const [digest, offset, length, crc32] of contents.entries) {
        const place = { pack, offset, length, crc32 };
        if (holds(place) && (!contents.hasTwin || holds({ ...place, pack: twinOf(pack) }))) table.add(digest, place);
      }
    }
  }
  return { table, serverFiles };
}

/** Of each wanted pack that is sound, the ranges that are there and that no prune is about to take. */
async function soundRanges(
  repository: PackedRepository,
  wanted: Uses,
  contentsFiles: ContentsFiles,
  context: JobContext,
): Promise<Map<string, ByteRanges>> {
  const { root, files } = repository;
  // In this order: a prune that has ended by now shows in the packs.
  const prunes = (await listLeases(root)).filter(({ kind, hasEnded }) => kind === 'prune' && !hasEnded);
  await contentsFiles.listPacks(files);
  const damagedPacks = new Set((await listDamage(root)).map(({ subject }) => subject));
  const present = new Map<string, ByteRanges>();
  const faults = new Map<string, BackupError>();
  let checkedBytes = 0;
  await inLanes(shuffled(Object.keys(wanted)), OPENS_AT_ONCE, async (pack) => {
    context.signal.throwIfAborted();
    const left = prunes.map(({ uses }) => (uses ? uses[pack] : [])) as (ByteRanges | undefined)[];
    if (damagedPacks.has(pack) || left.some((ranges) => ranges?.length === 0)) return;
    try {
      const { trimmed, fileBytes } = await files.open(packFile(pack));
      if (checkedBytes + fileBytes <= CHECKED_BYTES) {
        checkedBytes += fileBytes;
        await files.check(packFile(pack), context.signal);
      }
      const limits = [...left, trimmed?.plain];
      present.set(
        pack,
        limits.reduce<ByteRanges>((ranges, limit) => commonRanges(ranges, limit ?? ALL_BYTES), wanted[pack]),
      );
    } catch (error) {
      if (!hasCode(error, 'DAMAGED')) throw error;
      // A run that was killed may have left its last pack unfinished.
      if (bytesIn(wanted[pack]) !== bytesIn(ALL_BYTES)) faults.set(pack, error);
    }
  });
  if (faults.size > 0) await reportFaults(repository, faults, context);
  return present;
}
