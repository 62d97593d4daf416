import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { logicalType } from 'hyparquet-writer/src/metadata.js';
import { serializeTCompactProtocol } from 'hyparquet-writer/src/thrift.js';
import { CompressionCodecs, ConvertedTypes, Encodings, ParquetTypes } from 'hyparquet/src/constants.js';
import { bytesOf } from '../../model/column.js';
import type { Entity } from '../../model/entity.js';
import { describeFile, DESCRIPTION_KEY } from '../file-description.js';
import type { FormatSettings } from '../format.js';
import { annotationsOf, PARQUET_WRITER, type ParquetField, parquetFieldsOf, PHYSICAL_TYPES } from './parquet-schema.js';

// The library's own footer keeps a kilobyte of objects for each column of each row group until the file ends. Here
// each row group is serialized at once, to a few dozen bytes a column. Field numbers are those of parquet.thrift.

export const PARQUET_MAGIC = Buffer.from('PAR1');

/** In Thrift's compact protocol: the next field is a list, of structs, whose count follows. */
const NEXT_FIELD_IS_LONG_LIST = Uint8Array.of(0x19, 0xfc);
const PLAIN_ENCODINGS = [Encodings.indexOf('PLAIN'), Encodings.indexOf('RLE')];
const DICTIONARY_ENCODINGS = [...PLAIN_ENCODINGS, Encodings.indexOf('RLE_DICTIONARY')];

/** Where the pages of one column of one row group lie in the file. */
export interface Chunk {
  readonly field: ParquetField;
  readonly start: number;
  /** Past `start` if a dictionary comes first. */
  readonly dataStart: number;
  readonly end: number;
  readonly plainBytes: number;
  /** The least and the greatest value, which let a reader skip the row group. */
  readonly bounds?: readonly [Uint8Array, Uint8Array];
}

function thrift(struct: Record<`field_${number}`, unknown>): Uint8Array {
  const writer = new ByteWriter();
  serializeTCompactProtocol(writer, struct);
  return writer.getBytes().slice();
}

export function describeRowGroup(chunks: readonly Chunk[], rows: number): Uint8Array {
  const columns = chunks.map(({ field, start, dataStart, end, plainBytes, bounds }) => ({
    field_2: BigInt(start),
    field_3: {
      field_1: ParquetTypes.indexOf(PHYSICAL_TYPES[field.type]),
      field_2: dataStart > start ? DICTIONARY_ENCODINGS : PLAIN_ENCODINGS,
      field_3: [field.name],
      field_4: CompressionCodecs.indexOf('SNAPPY'),
      field_5: BigInt(rows),
      field_6: BigInt(plainBytes),
      field_7: BigInt(end - start),
      field_9: BigInt(dataStart),
      ...(dataStart > start && { field_11: BigInt(start) }),
      ...(bounds && { field_12: { field_3: 0n, field_5: bounds[1], field_6: bounds[0] } }),
    },
  }));
  const plainBytes = chunks.reduce((sum, chunk) => sum + chunk.plainBytes, 0);
  return thrift({ field_1: columns, field_2: BigInt(plainBytes), field_3: BigInt(rows) });
}

function describeField({ name, type, nullable }: ParquetField, { precision }: FormatSettings): object {
  const { logical, converted } = annotationsOf(type, precision);
  return {
    field_1: ParquetTypes.indexOf(PHYSICAL_TYPES[type]),
    field_3: Number(nullable),
    field_4: name,
    field_6: converted && ConvertedTypes.indexOf(converted),
    field_10: logicalType(logical),
  };
}

export function footerOf(
  entity: Entity,
  settings: FormatSettings,
  rowGroups: readonly Uint8Array[],
  rows: number,
): Uint8Array[] {
  const fields = parquetFieldsOf(entity, settings);
  const schema = [{ field_4: 'row', field_5: fields.length }, ...fields.map((field) => describeField(field, settings))];
  const head = new ByteWriter();
  head.appendBytes(thrift({ field_1: 1, field_2: schema, field_3: BigInt(rows) }).subarray(0, -1));
  head.appendBytes(NEXT_FIELD_IS_LONG_LIST);
  head.appendVarInt(rowGroups.length);
  // A field's number is stored as the step from the one before, so after field 4 these are 5, 6 and 7.
  const tail = thrift({
    field_1: [{ field_1: DESCRIPTION_KEY, field_2: describeFile(entity, settings) }],
    field_2: PARQUET_WRITER,
    field_3: fields.map(() => ({ field_1: {} })),
  });
  const pieces = [head.getBytes(), ...rowGroups, tail];
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  return [...pieces, Buffer.concat([bytesOf(Uint32Array.of(length)), PARQUET_MAGIC])];
}
