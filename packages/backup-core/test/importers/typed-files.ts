import avro from 'avsc';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { crc32, deflateRawSync } from 'node:zlib';
import { snappyCodec } from '../../src/codecs/codecs.js';

const SCHEMA = {
  type: 'record',
  name: 'Reading',
  fields: [
    { name: 'taken', type: { type: 'long', logicalType: 'timestamp-micros' } },
    { name: 'n', type: ['null', 'long'], default: null },
    { name: 'day', type: { type: 'int', logicalType: 'date' } },
    { name: 'price', type: { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 } },
    { name: 'motor', type: { type: 'record', name: 'Motor', fields: [{ name: 'f', type: 'float' }] } },
    { name: 'list', type: { type: 'array', items: 'string' } },
  ],
};

/** Two records, written by avsc. */
export async function avroFile(codec: 'null' | 'deflate' | 'snappy'): Promise<Buffer> {
  const type = avro.Type.forSchema(SCHEMA as avro.Schema);
  const record = { day: 19782, price: Buffer.of(0xff, 0x6a), motor: { f: 0.5 }, list: ['1', 'é'] };
  const plain = Buffer.concat([
    type.toBuffer({ ...record, taken: 1000, n: 5 }),
    type.toBuffer({ ...record, taken: 2000, n: null }),
  ]);
  const checksum = Buffer.alloc(4);
  checksum.writeUInt32BE(crc32(plain));
  const packed = {
    null: plain,
    deflate: deflateRawSync(plain),
    snappy: Buffer.concat([(await snappyCodec.loadPack())(plain), checksum]),
  };
  return avroContainer(SCHEMA, codec, 2, packed[codec]);
}

/** Records of these fields, written by avsc. */
export function avroRecords(fields: Record<string, unknown>, records: readonly object[]): Buffer {
  const schema = { type: 'record', name: 'r', fields: Object.entries(fields).map(([name, type]) => ({ name, type })) };
  const type = avro.Type.forSchema(schema as avro.Schema);
  return avroContainer(schema, 'null', records.length, Buffer.concat(records.map((record) => type.toBuffer(record))));
}

/** A file of one block, which is given as it is stored. */
export function avroContainer(schema: object, codec: string, count: number, block: Buffer): Buffer {
  const encode = (type: avro.Schema, value: unknown) => avro.Type.forSchema(type).toBuffer(value);
  const meta = encode(
    { type: 'map', values: 'string' },
    { 'avro.schema': JSON.stringify(schema), 'avro.codec': codec },
  );
  const sync = Buffer.alloc(16, 7);
  return Buffer.concat([Buffer.from('Obj\x01'), meta, sync, encode('long', count), encode('bytes', block), sync]);
}

export function parquetFile(codec: 'UNCOMPRESSED' | 'SNAPPY'): Buffer {
  const columnData = [
    { name: 'time', data: [1n, 2n, 3n], type: 'INT64' as const },
    { name: 't', data: ['a', null, 'a'], type: 'STRING' as const },
    { name: 'x', data: [1.5, 2.5, null], type: 'DOUBLE' as const },
  ];
  return Buffer.from(parquetWriteBuffer({ columnData, codec }));
}
