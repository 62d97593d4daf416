import { crc32 } from 'node:zlib';
import { type Batch, projectBatch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import { fileIn, type RandomAccessFile } from '../../stores/random-access.js';
import { loadThreadedFormat } from '../../threads/threaded-format.js';
import { mapAhead } from '../../util/async.js';
import { sumOf } from '../../util/collections.js';
import { damaged, withPlace } from '../../util/errors.js';
import { type BlockRecord, type DataFile, entityOf } from '../manifest.js';
import { type BackupEntry, type BackupPart, holderOf } from './backup-part.js';
import { DAMAGE_HINT } from './integrity.js';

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

interface SourceFile extends RandomAccessFile {
  readonly holder: BackupPart;
  readonly record: DataFile;
  /** With the columns that the file was written from. */
  readonly entity: Entity;
}

async function sourceFile(entry: BackupEntry, file: DataFile): Promise<SourceFile> {
  const { record, entity } = entry;
  const holder = await holderOf(entry, file);
  return {
    ...fileIn(holder.store, file),
    holder,
    record: file,
    entity: file.columns ? entityOf(record, file.columns) : entity,
  };
}

/** Blocks that lie end to end in one file. */
interface Run<T extends BackupEntry> {
  readonly entry: T;
  readonly source: SourceFile;
  readonly blocks: readonly BlockRecord[];
  readonly length: number;
}

/**
 * Reads neighbouring blocks together, and gives only those whose checksum is right. `readers` is how many such streams
 * are open side by side, and so share the memory of one.
 */
export async function* readBlocks<T extends BackupEntry>(
  wanted: Iterable<Wanted<T>>,
  readers: number = 1,
): AsyncGenerator<RawBlock<T>> {
  const runBytes = RUN_BYTES / readers;
  async function* runs(): AsyncGenerator<Run<T>> {
    for (const { entry, blocks: all } of wanted) {
      const sources: (SourceFile | undefined)[] = [];
      for (const blocks of runsOf(all, runBytes)) {
        const source = (sources[blocks[0].file] ??= await sourceFile(entry, entry.record.files[blocks[0].file]));
        yield { entry, source, blocks, length: sumOf(blocks, ({ length }) => length) };
      }
    }
  }
  const weigh = ({ length }: Run<T>): number => Math.max(length, (2 * RUN_BYTES) / RUNS_AHEAD);
  for await (const blocks of mapAhead(runs(), readRun, 2 * runBytes, weigh)) yield* blocks;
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

async function readRun<T extends BackupEntry>({ entry, source, blocks, length }: Run<T>): Promise<RawBlock<T>[]> {
  const [{ offset }] = blocks;
  const all = await source.read(offset, offset + length);
  return blocks.map((block) => {
    const bytes = all.subarray(block.offset - offset, block.offset - offset + block.length);
    if (bytes.length === block.length && crc32(bytes) === block.crc32) return { entry, block, bytes, source };
    throw damaged(
      `${placeOf(source, block)}, is damaged: ${entry.entity.name} from time ${block.first} to ${block.last}`,
      DAMAGE_HINT,
    );
  });
}

/** Decodes some blocks ahead, so that other threads have work. */
export function decodeBlocks<T extends BackupEntry>(
  wanted: Iterable<Wanted<T>>,
  readers: number = 1,
): AsyncGenerator<{ entry: T; batch: Batch }> {
  const decode = async (raw: RawBlock<T>): Promise<{ entry: T; batch: Batch }> => ({
    entry: raw.entry,
    batch: await decodeBlock(raw),
  });
  return mapAhead(readBlocks(wanted, readers), decode, CELLS_AHEAD / readers, ({ entry, block }) =>
    cellsOf(entry, block),
  );
}

/** As a weight, so that few blocks are ahead however small they are. */
export function cellsOf({ entity }: BackupEntry, { rows, length }: BlockRecord): number {
  return Math.max(CELLS_AHEAD / MOST_BLOCKS_AHEAD, rows * entity.columns.length, length / 8);
}

/** The batch has the columns of the entry's entity, whichever the block was written from. */
export async function decodeBlock({ entry, block, bytes, source }: RawBlock): Promise<Batch> {
  const { holder, record, entity } = source;
  const format = await loadThreadedFormat(record.format ?? holder.header.format);
  try {
    const stored = { bytes, entity, rows: block.rows, offset: block.offset };
    return projectBatch(await format.decode(stored, holder.header.settings), entry.entity);
  } catch (error) {
    throw withPlace(placeOf(source, block), error);
  }
}
