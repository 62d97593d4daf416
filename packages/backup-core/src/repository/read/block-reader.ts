import { crc32 } from 'node:zlib';
import type { RandomAccessFile } from '../../formats/format.js';
import { loadFormat } from '../../formats/registry.js';
import { early } from '../../util/async.js';
import type { Batch } from '../../model/batch.js';
import type { Entity } from '../../model/entity.js';
import { damaged, within } from '../../util/errors.js';
import { readAll } from '../../stores/store.js';
import { type BlockRecord, type DataFile, entityOf } from '../manifest.js';
import type { Backup, Entry } from './backup.js';
import { DAMAGE_HINT } from './integrity.js';

const RUN_BYTES = 2 << 20;
/** A remote store answers slowly but in parallel, so this many reads are started ahead. */
const RUNS_AHEAD = 8;

/** Some blocks of an entity, in order. */
export interface Wanted<T extends Entry = Entry> {
  readonly entry: T;
  readonly blocks: readonly BlockRecord[];
}

export interface RawBlock<T extends Entry = Entry> {
  readonly entry: T;
  readonly block: BlockRecord;
  readonly bytes: Buffer;
  readonly source: SourceFile;
}

interface SourceFile extends RandomAccessFile {
  readonly holder: Backup;
  readonly record: DataFile;
  /** With the columns that the file was written from. */
  readonly entity: Entity;
}

/** The backup of the chain that holds a file. */
export async function holderOf(backup: Backup, file: DataFile): Promise<Backup> {
  const holder = file.backup === undefined ? backup : (await backup.chain()).get(file.backup);
  if (!holder) throw damaged(`${backup.store.location} needs ${file.name} of a backup that is not in its chain`);
  return holder;
}

async function sourceFile({ backup, record, entity }: Entry, file: DataFile): Promise<SourceFile> {
  const holder = await holderOf(backup, file);
  const read = (start: number, end: number): Promise<Buffer> => readAll(holder.store, file.name, { start, end });
  return {
    holder,
    record: file,
    entity: file.columns ? entityOf(record, file.columns) : entity,
    size: file.size,
    read,
  };
}

/** Reads neighbouring blocks together, and gives only those whose checksum is right. */
export async function* readBlocks<T extends Entry>(wanted: Iterable<Wanted<T>>): AsyncGenerator<RawBlock<T>> {
  const started: { readonly length: number; readonly blocks: Promise<RawBlock<T>[]> }[] = [];
  let bytesAhead = 0;
  try {
    for (const { entry, blocks } of wanted) {
      const sources: (SourceFile | undefined)[] = [];
      for (const run of runsOf(blocks)) {
        const source = (sources[run[0].file] ??= await sourceFile(entry, entry.record.files[run[0].file]));
        const length = run.reduce((sum, block) => sum + block.length, 0);
        started.push({ length, blocks: early(readRun(entry, source, run, length)) });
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

async function readRun<T extends Entry>(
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

/** The batch has the columns that its file was written from. */
export async function decodeBlock({ block, bytes, source }: RawBlock): Promise<Batch> {
  const { holder, record, entity } = source;
  const format = await loadFormat(record.format ?? holder.header.format);
  try {
    return await format.decode(
      { bytes, entity, rows: block.rows, offset: block.offset, file: source },
      holder.header.settings,
    );
  } catch (error) {
    throw within(placeOf(source, block), error);
  }
}
