import { type Codec, gzipCodec, lz4Codec, type Pack, snappyCodec } from '../../codecs/codecs.js';
import { type Batch, timeColumn } from '../../model/batch.js';
import { type Int64Column, nullColumnsOf } from '../../model/column.js';
import type { Entity } from '../../model/entity.js';
import { isWide } from '../../model/sparse-cells.js';
import { ByteReader, ByteWriter } from '../../util/bytes.js';
import { checkBlockFits, checkBlockShape, checkPlainBytes } from '../block-limits.js';
import { describeFile } from '../file-description.js';
import type { Format, FormatSettings, StoredBlock } from '../format.js';
import { readColumn, writeColumn } from './columns.js';
import { readSection, seemsRepetitive, writeSection } from './sections.js';
import { BlockReader, BlockWriter, malformedBlock } from './streams.js';

const MAGIC = Buffer.from('IOTB');
const VERSION = 1;

// Shared by all files: a header or block is made from start to end without a pause.
const sections = new BlockWriter();
const output = new ByteWriter();

export const gzipFormat = compressedFormat('.gz.bin', 1, gzipCodec);
export const snappyFormat = compressedFormat('.snappy.bin', 2, snappyCodec);
export const lz4Format = compressedFormat('.lz4.bin', 3, lz4Codec);

/** `docs/internals/compressed-format.md` has the bytes. */
function compressedFormat(extension: string, codecNumber: number, codec: Codec): Format {
  return {
    extension,
    catalogFile: 'CATALOG_COMPRESS.CATALOG',
    createEncoder: (settings) => ({
      escapes: 0,
      header: (entity) => encodeHeader(entity, settings, codecNumber),
      block: async (batch) => encodeBlock(batch, await codec.loadPack()),
    }),
    decode: (block) => decodeBlock(block, codec),
  };
}

function encodeHeader(entity: Entity, settings: FormatSettings, codecNumber: number): Uint8Array {
  const description = Buffer.from(describeFile(entity, settings));
  output.copy(MAGIC);
  output.byte(VERSION);
  output.byte(codecNumber);
  output.varint(description.length);
  output.copy(description);
  return Buffer.from(output.take());
}

function encodeBlock(batch: Batch, pack: Pack): Uint8Array {
  checkBlockFits(batch);
  writeColumn(sections, timeColumn(batch.times));
  for (const column of batch.columns) writeColumn(sections, column);
  const outline = sections.outline.take();
  const bits = sections.bits.take();
  checkPlainBytes(batch, outline.length + bits.length);
  output.varint(batch.times.length);
  writeSection(output, outline, pack);
  writeSection(output, bits, seemsRepetitive(bits) ? pack : undefined);
  return Buffer.from(output.take());
}

async function decodeBlock(block: StoredBlock, codec: Codec): Promise<Batch> {
  checkBlockShape(block);
  const { entity, rows } = block;
  const stored = new ByteReader(block.bytes, malformedBlock);
  if (stored.varint() !== rows) throw malformedBlock(`other than the ${rows} rows expected`);
  const input = new BlockReader(await readSection(stored, codec), await readSection(stored, codec));
  const shape = { rows, isWide: isWide(entity), nullOf: nullColumnsOf(rows) };
  const times = readColumn(input, 'INT64', shape) as Int64Column;
  if (times.nulls) throw malformedBlock('a row without a time');
  const columns = entity.columns.map(({ type }) => readColumn(input, type, shape));
  if (stored.left > 0 || !input.ended) throw malformedBlock('bytes left over');
  return { entity, times: times.values, columns };
}
