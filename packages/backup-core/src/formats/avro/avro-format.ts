import { createHash } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import avro from 'avsc';
import type { Batch } from '../../model/batch.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { messageOf } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
import { checkBlockFits, checkBlockShape, checkPlainBytes } from '../block-limits.js';
import { describeFile, DESCRIPTION_KEY } from '../file-description.js';
import type { FileEncoder, Format, FormatSettings, StoredBlock } from '../format.js';
import { Escaper, unescapeColumn } from '../interchange/escapes.js';
import { countRenamed } from '../interchange/field-names.js';
import { malformedAvro, readRows, writeRows } from './avro-rows.js';
import { avroColumnNames, rowSchema } from './avro-schema.js';

const MAGIC = Buffer.from('Obj\x01');
const SYNC = { type: 'fixed', name: 'Sync', size: 16 } as const;

const HEADER = avro.Type.forSchema({
  type: 'record',
  name: 'Header',
  fields: [
    { name: 'magic', type: { type: 'fixed', name: 'Magic', size: MAGIC.length } },
    { name: 'meta', type: { type: 'map', values: 'string' } },
    { name: 'sync', type: SYNC },
  ],
});

const BLOCK = avro.Type.forSchema({
  type: 'record',
  name: 'Block',
  fields: [
    { name: 'rows', type: 'long' },
    { name: 'deflated', type: 'bytes' },
    { name: 'sync', type: SYNC },
  ],
});

/** Not random, so that equal rows give equal files and a resumed job can carry on. */
function syncMarker(entity: Entity): Buffer {
  return createHash('sha256').update(entityKey(entity)).digest().subarray(0, SYNC.size);
}

class AvroEncoder extends Escaper implements FileEncoder {
  constructor(private readonly settings: FormatSettings) {
    super();
  }

  header(entity: Entity): Uint8Array {
    this.escapes += countRenamed(entity, avroColumnNames(entity));
    const meta = {
      'avro.schema': rowSchema(entity, this.settings.precision),
      'avro.codec': 'deflate',
      [DESCRIPTION_KEY]: describeFile(entity, this.settings),
    };
    return HEADER.toBuffer({ magic: MAGIC, meta, sync: syncMarker(entity) });
  }

  block(batch: Batch): Uint8Array {
    checkBlockFits(batch);
    const plain = writeRows({ ...batch, columns: batch.columns.map((column) => this.column(column)) });
    checkPlainBytes(batch, plain.length);
    const deflated = deflateRawSync(plain, { level: 1 });
    return BLOCK.toBuffer({ rows: batch.times.length, deflated, sync: syncMarker(batch.entity) });
  }
}

function openBlock(bytes: Buffer): { rows: number; plain: Buffer; sync: Buffer } {
  try {
    const { rows, deflated, sync } = BLOCK.fromBuffer(bytes) as { rows: number; deflated: Buffer; sync: Buffer };
    return { rows, plain: inflateRawSync(deflated, { maxOutputLength: LIMITS.blockBytes }), sync };
  } catch (error) {
    throw malformedAvro(`a broken frame (${messageOf(error)})`);
  }
}

function decodeAvro(block: StoredBlock): Batch {
  checkBlockShape(block);
  const { rows, plain, sync } = openBlock(block.bytes);
  if (rows !== block.rows) throw malformedAvro(`other than the ${block.rows} rows expected`);
  if (!sync.equals(syncMarker(block.entity))) throw malformedAvro('the wrong sync marker');
  const batch = readRows(plain, block.entity, rows);
  return { ...batch, columns: batch.columns.map(unescapeColumn) };
}

/** An object container file, deflated. */
export const avroFormat: Format = {
  extension: '.avro',
  catalogFile: 'CATALOG_AVRO.CATALOG',
  createEncoder: (settings) => new AvroEncoder(settings),
  decode: decodeAvro,
};
