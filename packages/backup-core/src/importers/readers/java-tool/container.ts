import { QUOTE } from '../../../formats/text/ascii.js';
import { ByteWriter } from '../../../util/bytes.js';
import { BARE_CELL, CellRun, runAnnouncing, TEXT_CELL } from '../../rows/cell-run.js';
import { takeRows } from '../../../model/column-rows.js';
import { type BytesColumn, bytesOf, columnBytes, rowsOf } from '../../../model/column.js';
import { sumOf } from '../../../util/collections.js';
import { LIMITS } from '../../../util/limits.js';
import { type Codec, gzipCodec, lz4Codec, snappyCodec, type Unpack } from '../../../codecs/codecs.js';
import { layoutOf } from '../../rows/layout.js';
import { checkColumnCount } from '../../rows/row-limits.js';
import type { InputFile, ReadSettings, RowLayout, RowReader } from '../../rows/rows.js';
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
        yield runAnnouncing(layout);
        const unpack = await codec.loadUnpack();
        for (let line = 1; !(await input.isAtEnd());) {
          for (const columns of unpacked(await readBlock(input, layout.names.length), unpack)) {
            yield* runsIn(columns, layout, line);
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

function* runsIn(columns: readonly BytesColumn[], layout: RowLayout, firstLine: number): Generator<CellRun> {
  const width = columns.length;
  const [count, step] = [rowsOf(columns[0]), Math.ceil(RUN_CELLS / width)];
  for (let start = 0; start < count; start += step) {
    const end = Math.min(start + step, count);
    const run = new CellRun(new ByteWriter(sumOf(columns, ({ offsets }) => offsets[end] - offsets[start])));
    run.reserve((end - start) * width);
    run.cells = (end - start) * width;
    for (const [at, column] of columns.entries()) setCells(run, at, width, column, start, end);
    for (let row = start; row < end; row++) run.endRow(layout, firstLine + row, (row - start) * width);
    yield run;
  }
}

/** Sets every `step`th cell of the run to the next of some rows. The tool puts text in quotes, and escapes nothing. */
function setCells(
  run: CellRun,
  firstCell: number,
  step: number,
  column: BytesColumn,
  start: number,
  end: number,
): void {
  const { offsets, bytes, nulls } = column;
  const { kinds, words, text } = run;
  const shift = text.length - offsets[start];
  text.copy(bytes, offsets[start], offsets[end]);
  for (let row = start, cell = firstCell; row < end; row++, cell += step) {
    if (nulls?.[row]) continue;
    const first = offsets[row];
    const last = offsets[row + 1] - 1;
    const quotes = last > first && bytes[first] === QUOTE && bytes[last] === QUOTE ? 1 : 0;
    kinds[cell] = quotes ? TEXT_CELL : BARE_CELL;
    words[2 * cell] = shift + first + quotes;
    words[2 * cell + 1] = shift + last + 1 - quotes;
  }
}
