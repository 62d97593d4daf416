import { type FileMetaData, parquetMetadata, type RowGroup } from 'hyparquet';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { PARQUET_MAGIC } from '../../../formats/parquet/parquet-footer.js';
import type { RandomAccessFile } from '../../../stores/random-access.js';
import { ByteReader, ByteWriter } from '../../../util/bytes.js';
import { shareEventLoop } from '../../../util/event-loop.js';
import { readPart } from './parquet-page-input.js';

/** The footer's length, and the magic. */
const TRAILER_BYTES = 8;
const ROW_GROUPS_FIELD = 4;
/** In Thrift's compact protocol. */
const LIST_TYPE = 9;
const LONG_LIST_OF_STRUCTS = 0xfc;
const END_OF_STRUCT = Buffer.of(0);
const PARSED_BYTES = 64 << 10;

/** A file's footer. As objects, its row groups would take forty times their bytes, so only a few are parsed at a time. */
export class ParquetMetadata {
  /** Without row groups. */
  readonly file: FileMetaData;

  /** `head` is what stands before the list of row groups, and `starts` has where each begins and where the last ends. */
  private constructor(
    private readonly footer: Buffer,
    private readonly head: Buffer,
    private readonly starts: readonly number[],
  ) {
    this.file = this.parse(0, 0, footer.subarray(starts.at(-1)));
  }

  static async read(file: RandomAccessFile): Promise<ParquetMetadata> {
    const end = file.size - TRAILER_BYTES;
    const trailer = await readPart(file, end);
    if (!trailer.subarray(4).equals(PARQUET_MAGIC)) throw new Error('it does not end with PAR1');
    const footer = await readPart(file, end - trailer.readUInt32LE(), end);
    const input = new ByteReader(footer, (fault) => new Error(`its footer has ${fault}`));
    // A field begins with a byte that has its distance from the one before, and its type.
    for (let field = 0; ;) {
      const header = input.byte();
      field = header >> 4 === 0 ? input.signedVarint() : field + (header >> 4);
      if (field === ROW_GROUPS_FIELD) break;
      if ((header & 15) === LIST_TYPE) await skipStructs(input);
      else input.varint(Infinity);
    }
    return new ParquetMetadata(footer, footer.subarray(0, input.at), await skipStructs(input));
  }

  *rowGroups(): Generator<RowGroup> {
    const { starts } = this;
    for (let first = 0, end = 0; first < starts.length - 1; first = end) {
      do end++;
      while (end < starts.length - 1 && starts[end] - starts[first] < PARSED_BYTES);
      yield* this.parse(first, end, END_OF_STRUCT).row_groups;
    }
  }

  /** Gives the library a footer that has only these row groups, and `tail` after them. */
  private parse(first: number, end: number, tail: Buffer): FileMetaData {
    const part = new ByteWriter();
    part.copy(this.head);
    part.byte(LONG_LIST_OF_STRUCTS);
    part.varint(end - first);
    part.copy(this.footer, this.starts[first], this.starts[end]);
    part.copy(tail);
    const length = Buffer.alloc(4);
    length.writeUInt32LE(part.length);
    return parquetMetadata(Buffer.concat([part.written(), length, PARQUET_MAGIC]), { geoparquet: false });
  }
}

/** Gives where each struct of a list begins, and where the last ends. */
async function skipStructs(input: ByteReader): Promise<number[]> {
  const shortCount = input.byte() >> 4;
  const count = shortCount === 15 ? input.varint() : shortCount;
  const starts = [input.at];
  while (starts.length <= count) {
    const reader = { view: input.view, offset: input.at };
    deserializeTCompactProtocol(reader);
    input.skip(reader.offset - input.at);
    starts.push(input.at);
    await shareEventLoop();
  }
  return starts;
}
