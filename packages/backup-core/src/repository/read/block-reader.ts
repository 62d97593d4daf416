import { createHash, type Hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { type Batch, projectBatch } from '../../model/batch.js';
import { describeTime } from '../../model/describe.js';
import type { Entity } from '../../model/entity.js';
import { readAll } from '../../stores/store.js';
import { compute } from '../../threads/compute.js';
import type { InputOf, OutputOf } from '../../threads/operations.js';
import { mapAhead } from '../../util/async.js';
import { damaged, withPlace } from '../../util/errors.js';
import { type BlockRecord, type DataFile, entityOf } from '../manifest.js';
import { type BackupEntry, type BackupPart, holderOf } from './backup-part.js';
import { checkHash, DAMAGE_HINT } from './integrity.js';

const RUN_BYTES = 2 << 20;
/** A remote store answers slowly but in parallel, so this many reads are started ahead. */
const RUNS_AHEAD = 8;

export const CELLS_AHEAD = 400_000;
const MOST_BLOCKS_AHEAD = 4;

/** Some blocks of an entity, in order. */
export interface Wanted<T extends BackupEntry = BackupEntry> {
  readonly entry: T;
  readonly blocks: readonly BlockRecord[];
}

export interface RawBlock<T extends BackupEntry = BackupEntry> {
  readonly entry: T;
  readonly block: BlockRecord;
  readonly bytes: Buffer;
  readonly source: SourceFile;
}

interface DecodedBlock<T extends BackupEntry> extends Pick<RawBlock<T>, 'entry' | 'block'> {
  readonly batch: Batch;
}

interface SourceFile {
  readonly holder: BackupPart;
  readonly record: DataFile;
  /** With the columns that the file was written from. */
  readonly entity: Entity;
}

async function sourceFile(entry: BackupEntry, file: DataFile): Promise<SourceFile> {
  const { record, entity } = entry;
  const holder = await holderOf(entry, file);
  return { holder, record: file, entity: file.columns ? entityOf(record, file.columns) : entity };
}

/** The bytes `start` up to `end` of a file, and the blocks in them. */
interface Run<T extends BackupEntry> {
  readonly entry: T;
  readonly source: SourceFile;
  readonly blocks: readonly BlockRecord[];
  readonly start: number;
  readonly end: number;
  /** If the runs of the file cover all of it. */
  readonly hash: Hash | undefined;
}

export interface BlockReading {
  /** How many such streams are open side by side, and so share the memory of one. */
  readonly readers?: number | undefined;
  /** Whether a file of which all blocks are wanted is read whole, and held against its SHA-256 on the way. */
  readonly hashesFiles?: boolean | undefined;
}

/** Reads neighbouring blocks together, and gives only those whose checksum is right. */
export async function* readBlocks<T extends BackupEntry>(
  wanted: Iterable<Wanted<T>>,
  { readers = 1, hashesFiles = false }: BlockReading = {},
): AsyncGenerator<RawBlock<T>> {
  const runBytes = RUN_BYTES / readers;
  const read = async (run: Run<T>): Promise<[Run<T>, Buffer]> => [
    run,
    await readAll(run.source.holder.store, run.source.record.name, { start: run.start, end: run.end }),
  ];
  const weigh = ({ start, end }: Run<T>): number => Math.max(end - start, (2 * RUN_BYTES) / RUNS_AHEAD);
  for await (const [run, bytes] of mapAhead(planRuns(wanted, runBytes, hashesFiles), read, 2 * runBytes, weigh)) {
    const { source, end, hash } = run;
    const blocks = blocksOf(run, bytes);
    if (hash?.update(bytes) && end > source.record.size) checkHash(source.holder.store, source.record, hash);
    yield* blocks;
  }
}

async function* planRuns<T extends BackupEntry>(
  wanted: Iterable<Wanted<T>>,
  mostBytes: number,
  hashesFiles: boolean,
): AsyncGenerator<Run<T>> {
  for (const { entry, blocks: all } of wanted) {
    const [left, stored] = [countByFile(all), countByFile(entry.record.blocks)];
    const latest = new Map<number, Run<T>>();
    for (const blocks of runsOf(all, mostBytes)) {
      const [{ file, offset }, last] = [blocks[0], blocks[blocks.length - 1]];
      const before = latest.get(file);
      const source = before?.source ?? (await sourceFile(entry, entry.record.files[file]));
      const beginsHash = hashesFiles && left[file] === stored[file] && hasOnlyOwnBlocks(source.holder, source.record);
      const hash = beginsHash ? createHash('sha256') : before?.hash;
      left[file] -= blocks.length;
      const start = hash ? (before?.end ?? 0) : offset;
      // One byte more shows a file that is too long.
      const end = hash && left[file] === 0 ? source.record.size + 1 : last.offset + last.length;
      const run = { entry, source, blocks, start, end, hash };
      latest.set(file, run);
      yield run;
    }
  }
}

function countByFile(blocks: readonly BlockRecord[]): number[] {
  const counts: (number | undefined)[] = [];
  for (const { file } of blocks) counts[file] = (counts[file] ?? 0) + 1;
  return counts as number[];
}

/** An earlier backup's file may have blocks that were replaced since, and a shared one those of other entities. */
export function hasOnlyOwnBlocks(part: BackupPart, file: DataFile): boolean {
  return part.checksWholeFiles && file.backup === undefined && !part.sharesFile(file);
}

function runsOf(blocks: readonly BlockRecord[], mostBytes: number): BlockRecord[][] {
  const runs: BlockRecord[][] = [];
  for (const block of blocks) {
    const run = runs.at(-1);
    const last = run?.at(-1);
    const follows = run && last?.file === block.file && last.offset + last.length === block.offset;
    if (follows && block.offset + block.length - run[0].offset <= mostBytes) run.push(block);
    else runs.push([block]);
  }
  return runs;
}

function placeOf({ holder, record }: SourceFile, block: BlockRecord): string {
  return `${holder.store.location}/${record.name}, the block at byte ${block.offset}`;
}

function blocksOf<T extends BackupEntry>({ entry, source, blocks, start }: Run<T>, all: Buffer): RawBlock<T>[] {
  return blocks.map((block) => {
    const bytes = all.subarray(block.offset - start, block.offset - start + block.length);
    if (bytes.length === block.length && crc32(bytes) === block.crc32) return { entry, block, bytes, source };
    const [first, last] = [block.first, block.last].map((time) =>
      describeTime(time, entry.part.header.settings.precision),
    );
    throw damaged(`${placeOf(source, block)}, is damaged: ${entry.entity.name} from ${first} to ${last}`, DAMAGE_HINT);
  });
}

/** Decodes some blocks ahead, so that other threads have work. */
export function decodeBlocks<T extends BackupEntry>(
  wanted: Iterable<Wanted<T>>,
  reading: BlockReading,
): AsyncGenerator<DecodedBlock<T>> {
  const decode = async (raw: RawBlock<T>): Promise<DecodedBlock<T>> => ({
    entry: raw.entry,
    block: raw.block,
    batch: await decodeBlock(raw),
  });
  return mapAhead(readBlocks(wanted, reading), decode, CELLS_AHEAD / (reading.readers ?? 1), ({ entry, block }) =>
    cellsOf(entry, block),
  );
}

/** As a weight, so that few blocks are ahead however small they are. */
export function cellsOf({ entity }: BackupEntry, { rows, length }: BlockRecord): number {
  return Math.max(CELLS_AHEAD / MOST_BLOCKS_AHEAD, rows * entity.columns.length, length / 8);
}

/** The batch has the columns of the entry's entity, whichever the block was written from. */
export async function decodeBlock(raw: RawBlock): Promise<Batch> {
  return (await decodeBy('decode', raw)).batch;
}

/** As `decodeBlock`, with the digest of what was decoded. */
export async function decodeAndDigest(raw: RawBlock): Promise<{ batch: Batch; digest: string }> {
  const { batch, output } = await decodeBy('decodeAndDigest', raw);
  return { batch, digest: output.digest };
}

async function decodeBy<Name extends 'decode' | 'decodeAndDigest'>(
  name: Name,
  { entry, block, bytes, source }: RawBlock,
): Promise<{ batch: Batch; output: OutputOf<Name> }> {
  const { holder, record, entity } = source;
  const { format, settings } = holder.header;
  const input = {
    format: record.format ?? format,
    settings,
    block: { bytes, entity, rows: block.rows, offset: block.offset },
  };
  try {
    const output = await compute(name, input as InputOf<Name>, entity, block.rows);
    return { batch: projectBatch({ entity, times: output.times, columns: output.columns }, entry.entity), output };
  } catch (error) {
    throw withPlace(placeOf(source, block), error);
  }
}
