import { crc32 } from 'node:zlib';
import { type Batch, projectBatch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import { fileIn, type RandomAccessFile } from '../../stores/random-access.js';
import { loadThreadedFormat } from '../../threads/threaded-format.js';
import { awaitedLater, mapAhead } from '../../util/async.js';
import { damaged, withPlace } from '../../util/errors.js';
import { type BlockRecord, type DataFile, entityOf } from '../manifest.js';
import type { BackupEntry, BackupPart } from './backup-part.js';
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

async function sourceFile({ part, record, entity }: BackupEntry, file: DataFile): Promise<SourceFile> {
  const holder = await part.holderOf(file);
  return {
    ...fileIn(holder.store, file),
    holder,
    record: file,
    entity: file.columns ? entityOf(record, file.columns) : entity,
  };
}

/** Reads neighbouring blocks together, and gives only those whose checksum is right. */
export async function* readBlocks<T extends BackupEntry>(wanted: Iterable<Wanted<T>>): AsyncGenerator<RawBlock<T>> {
  const started: { readonly length: number; readonly blocks: Promise<RawBlock<T>[]> }[] = [];
  let bytesAhead = 0;
  try {
    for (const { entry, blocks } of wanted) {
      const sources: (SourceFile | undefined)[] = [];
      for (const run of runsOf(blocks)) {
        const source = (sources[run[0].file] ??= await sourceFile(entry, entry.record.files[run[0].file]));
        const length = run.reduce((sum, block) => sum + block.length, 0);
        started.push({ length, blocks: awaitedLater(readRun(entry, source, run, length)) });
        for (
          bytesAhead += length;
          started.length > RUNS_AHEAD || (started.length > 1 && bytesAhead > 2 * RUN_BYTES);
          started.shift()
        ) {
          bytesAhead -= started[0].length;
          yield* await started[0].blocks;
        }
      }
    }
    for (; started.length > 0; started.shift()) yield* await started[0].blocks;
  } finally {
    await Promise.allSettled(started.map(({ blocks }) => blocks));
  }
}

function runsOf(blocks: readonly BlockRecord[]): BlockRecord[][] {
  const runs: BlockRecord[][] = [];
  for (const block of blocks) {
    const run = runs.at(-1);
    const last = run?.at(-1);
    const follows = run && last?.file === block.file && last.offset + last.length === block.offset;
    if (follows && block.offset + block.length - run[0].offset <= RUN_BYTES) run.push(block);
    else runs.push([block]);
  }
  return runs;
}

function placeOf({ holder, record }: SourceFile, block: BlockRecord): string {
  return `${holder.store.location}/${record.name}, the block at byte ${block.offset}`;
}

async function readRun<T extends BackupEntry>(
  entry: T,
  source: SourceFile,
  run: readonly BlockRecord[],
  length: number,
): Promise<RawBlock<T>[]> {
  const [{ offset }] = run;
  const all = await source.read(offset, offset + length);
  return run.map((block) => {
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
): AsyncGenerator<{ entry: T; batch: Batch }> {
  const decode = async (raw: RawBlock<T>): Promise<{ entry: T; batch: Batch }> => ({
    entry: raw.entry,
    batch: await decodeBlock(raw),
  });
  return mapAhead(readBlocks(wanted), decode, CELLS_AHEAD, ({ entry, block }) => cellsOf(entry, block));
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
