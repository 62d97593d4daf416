import { type CellRun, runOf } from '../../rows/cell-run.js';
import {
  type AsyncBuffer,
  type Compressors,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type RowGroup,
  type SchemaTree,
} from 'hyparquet';
import {
  brotliCodec,
  gzipCodec,
  lz4Codec,
  type ReadOnlyCodec,
  snappyCodec,
  zstdCodec,
} from '../../../codecs/codecs.js';
import { damaged } from '../../../util/errors.js';
import { LIMITS } from '../../../util/limits.js';
import type { Tree } from '../../rows/nested-rows.js';
import { DESCRIPTION_KEY } from '../../rows/own-files.js';
import type { InputFile, ReadSettings, RowReader } from '../../rows/rows.js';
import { inRuns, TypedRows, withTypedErrors } from '../../rows/typed-rows.js';
import { checkAnnotations } from './parquet-annotations.js';
import { byteRangeOf, checkLayout, columnsOf, pathsOf } from './parquet-layout.js';
import { PageChecker } from './parquet-pages.js';
import { orNull, type ReadValue, takeOver } from './parquet-values.js';

/** How many values of a row group are decoded at a time. */
const WINDOW_CELLS = 1 << 18;

export function openParquet(file: InputFile, settings: ReadSettings): RowReader {
  return { runs: () => withTypedErrors('Parquet', runsOf(file, settings)) };
}

function readPart(file: InputFile, start: number, end: number = file.size): Promise<Buffer> {
  if (!(start >= 0 && start <= end && end <= file.size)) throw new Error('a part lies outside the file');
  if (end - start > LIMITS.blockBytes) throw tooLarge();
  return file.read(start, end);
}

function tooLarge(): Error {
  return damaged(
    `a row group or page is larger than ${LIMITS.blockBytes >> 20} MiB`,
    'Write the file with smaller row groups.',
  );
}

async function loadCompressors(): Promise<Compressors> {
  const load = async (codec: ReadOnlyCodec): Promise<Compressors['GZIP']> => {
    const unpack = await codec.loadUnpack();
    return (packed, length) => {
      if (length > LIMITS.blockBytes) throw tooLarge();
      // A copy of its own, since the library lays typed arrays over a page.
      return length === 0 ? new Uint8Array(0) : new Uint8Array(unpack(packed, length));
    };
  };
  return {
    SNAPPY: await load(snappyCodec),
    LZ4_RAW: await load(lz4Codec),
    ZSTD: await load(zstdCodec),
    GZIP: await load(gzipCodec),
    BROTLI: await load(brotliCodec),
  };
}

async function* runsOf(file: InputFile, settings: ReadSettings): AsyncGenerator<CellRun> {
  const slice = async (start: number, end?: number): Promise<ArrayBuffer> =>
    new Uint8Array(await readPart(file, start, end)).buffer;
  const metadata = await parquetMetadataAsync({ byteLength: file.size, slice }, { geoparquet: false });
  const schema = parquetSchema(metadata);
  const paths = pathsOf(schema);
  for (const node of new Set(paths.flat())) checkAnnotations(node);
  const columns = schema.children.map((node) => ({ name: node.element.name, read: takeOver(node) }));
  checkLayout(metadata, paths);
  const description = metadata.key_value_metadata?.find(({ key }) => key === DESCRIPTION_KEY)?.value;
  const typed = new TypedRows(file.name, description, settings);
  const compressors = await loadCompressors();
  yield runOf([], typed.described);
  for (const group of metadata.row_groups) {
    const source = {
      file: await fetchGroup(file, group, paths, compressors),
      metadata: { ...metadata, row_groups: [group] },
      compressors,
    };
    const [count, step] = [Number(group.num_rows), Math.ceil(WINDOW_CELLS / Math.max(group.columns.length, 1))];
    if (!(count >= 0)) throw new Error('a row group has no count of rows');
    for (let start = 0; start < count; start += step) {
      const length = Math.min(step, count - start);
      const window = await readWindow(source, start, length);
      const values = columns.map(({ name }) => window.get(name) ?? []);
      if (values.length === 0 || values.some((each) => each.length !== length))
        throw new Error('a column is too short');
      yield* inRuns(recordsOf(columns, values), typed);
    }
  }
}

function* recordsOf(
  columns: readonly { name: string; read: ReadValue }[],
  values: readonly unknown[][],
): Generator<Map<string, Tree>> {
  for (let row = 0; row < values[0].length; row++) {
    const record = new Map<string, Tree>();
    columns.forEach(({ name, read }, at) => record.set(name, orNull(read, values[at][row])));
    yield record;
  }
}

/** Holds a row group in memory, as stored, once its pages have been checked. */
async function fetchGroup(
  file: InputFile,
  group: RowGroup,
  paths: readonly SchemaTree[][],
  compressors: Compressors,
): Promise<AsyncBuffer> {
  const columns = columnsOf(group);
  const ends = columns.flatMap(byteRangeOf).sort((left, right) => left - right);
  const [first, last] = [ends[0], ends[ends.length - 1]];
  const held = await readPart(file, first, last);
  const part = (start: number, end: number = last): Uint8Array => held.subarray(start - first, end - first);
  for (const [at, column] of columns.entries()) {
    new PageChecker(column, paths[at], compressors).check(part(...byteRangeOf(column)), Number(group.num_rows));
  }
  return { byteLength: file.size, slice: (start, end) => new Uint8Array(part(start, end)).buffer };
}

/** The values of some rows, by column. */
async function readWindow(
  source: { file: AsyncBuffer; metadata: FileMetaData; compressors: Compressors },
  start: number,
  length: number,
): Promise<Map<string, unknown[]>> {
  const window = new Map<string, unknown[]>();
  await parquetRead({
    ...source,
    rowStart: start,
    rowEnd: start + length,
    utf8: false,
    parsers: { timestampFromNanoseconds: (nanos: bigint) => nanos },
    onChunk({ columnName, columnData, rowStart, rowEnd }) {
      const values = window.get(columnName) ?? [];
      window.set(columnName, values);
      for (let row = Math.max(start, rowStart); row < Math.min(start + length, rowEnd); row++)
        values.push(columnData[row - rowStart]);
    },
  });
  return window;
}
