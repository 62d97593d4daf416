import { runOf } from '../../rows/cell-run.js';
import { takeRows } from '../../../model/column-rows.js';
import { type BytesColumn, bytesOf, columnBytes, rowsOf } from '../../../model/column.js';
import { LIMITS } from '../../../util/limits.js';
import { type Codec, gzipCodec, lz4Codec, snappyCodec, type Unpack } from '../../../codecs/codecs.js';
import { layoutOf } from '../../rows/layout.js';
import { checkColumnCount } from '../../rows/row-limits.js';
import {
  type Cell,
  type InputFile,
  type RowLayout,
  type ReadSettings,
  type Row,
  type RowReader,
  textCell,
} from '../../rows/rows.js';
import { ByteStream } from '../../rows/byte-stream.js';
import { damagedContainer, readStringArray } from './string-array.js';

const MAGIC = Buffer.from('LOLI\x00\x01', 'latin1');
const BLOCK_MARK = 'block';
const CODECS: Readonly<Partial<Record<string, readonly [format: string, codec: Codec]>>> = {
  '01': ['SNAPPY', snappyCodec],
  '02': ['GZIP', gzipCodec],
  '03': ['LZ4', lz4Codec],
};
/** A block that unpacks to more is unpacked again for each part of its rows. */
const UNPACKED_BYTES = 32 << 20;
const RUN_CELLS = 1 << 15;

interface PackedColumn {
  readonly plainLength: number;
  readonly bytes: Buffer;
}

function codecOf(start: Buffer): (typeof CODECS)[string] {
  const hasMagic = start.subarray(0, MAGIC.length).equals(MAGIC);
  return hasMagic ? CODECS[start.toString('latin1', MAGIC.length, MAGIC.length + 2)] : undefined;
}

/** What `-c` calls the file that starts so; undefined if the Java tool did not write it. */
export function containerFormat(start: Buffer): string | undefined {
  return codecOf(start)?.[0];
}

/** Opens a `.gz.bin`, `.snappy.bin` or `.lz4.bin` of the Java tool: blocks of columns, each a packed list of strings. */
export function openContainer(file: InputFile, settings: ReadSettings): RowReader {
  return {
    isExport: true,
    async *runs() {
      const input = new ByteStream(file.chunks());
      try {
        const codec = codecOf(await input.take(MAGIC.length + 2))?.[1];
        if (!codec) throw damagedContainer("the file does not start as the Java tool's do");
        const paths = readStringArray(await input.take((await input.take(4)).readUInt32BE()));
        checkColumnCount(rowsOf(paths));
        const names = Array.from({ length: rowsOf(paths) }, (_, row) => textAt(paths, bytesOf(paths.bytes), row));
        const layout = layoutOf(
          ['Time', ...names].map((name) => ({ nodes: [name] })),
          file.name,
          settings,
          'exact',
        );
        yield runOf([], layout);
        const unpack = await codec.loadUnpack();
        for (let line = 1; !(await input.isAtEnd());) {
          for (const columns of unpacked(await readBlock(input, layout.names.length), unpack)) {
            for (const rows of rowsIn(columns, layout, line)) yield runOf(rows);
            line += rowsOf(columns[0]);
          }
        }
      } finally {
        await input.close();
      }
    },
  };
}

async function readBlock(input: ByteStream, width: number): Promise<PackedColumn[]> {
  if ((await input.take(BLOCK_MARK.length)).toString('latin1') !== BLOCK_MARK) {
    throw damagedContainer('something other than a block follows a block');
  }
  const columns: PackedColumn[] = [];
  for (let size = 0; columns.length < width;) {
    const lengths = await input.take(8);
    size += lengths.readUInt32BE(4);
    if (size > LIMITS.blockBytes) throw damagedContainer(`a block claims more than ${LIMITS.blockBytes >> 20} MiB`);
    columns.push({ plainLength: lengths.readUInt32BE(), bytes: await input.take(lengths.readUInt32BE(4)) });
  }
  return columns;
}

function* unpacked(block: readonly PackedColumn[], unpack: Unpack): Generator<BytesColumn[]> {
  const read = ({ bytes, plainLength }: PackedColumn): BytesColumn => readStringArray(unpack(bytes, plainLength));
  const rows = rowsOf(read(block[0]));
  const size = block.reduce((sum, { plainLength }) => sum + plainLength + 4 * rows, 0);
  if (size > 16 * LIMITS.blockBytes) throw damagedContainer(`a block claims to unpack to ${size} bytes`);
  const step = Math.ceil(rows / Math.ceil(size / UNPACKED_BYTES));
  for (let start = 0; start < rows; start += step) {
    const wanted = Int32Array.from({ length: Math.min(step, rows - start) }, (_, row) => start + row);
    let held = 0;
    yield block.map((packed) => {
      const whole = read(packed);
      if (rowsOf(whole) !== rows) throw damagedContainer('the columns of a block differ in length');
      const column = step === rows ? whole : (takeRows(whole, wanted) as BytesColumn);
      held += columnBytes(column);
      if (held > LIMITS.blockBytes) throw damagedContainer(`a block holds more than ${LIMITS.blockBytes >> 20} MiB`);
      return column;
    });
  }
}

function textAt({ offsets }: BytesColumn, bytes: Buffer, row: number): string {
  return bytes.toString('utf8', offsets[row], offsets[row + 1]);
}

function* rowsIn(columns: readonly BytesColumn[], layout: RowLayout, firstLine: number): Generator<Row[]> {
  const [count, step] = [rowsOf(columns[0]), Math.ceil(RUN_CELLS / columns.length)];
  for (let start = 0; start < count; start += step) {
    const end = Math.min(start + step, count);
    const cells = columns.map((column) => cellsIn(column, start, end));
    yield cells[0].map((_, row) => ({ line: firstLine + start + row, layout, cells: cells.map((each) => each[row]) }));
  }
}

function cellsIn(column: BytesColumn, start: number, end: number): Cell[] {
  const { nulls } = column;
  const bytes = bytesOf(column.bytes);
  const cells: Cell[] = [];
  for (let row = start; row < end; row++) {
    const text = textAt(column, bytes, row);
    const isText = text.length > 1 && text.startsWith('"') && text.endsWith('"');
    cells.push(nulls?.[row] ? null : isText ? textCell(text.slice(1, -1)) : text);
  }
  return cells;
}
