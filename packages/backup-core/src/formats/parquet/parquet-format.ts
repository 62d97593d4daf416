import { snappyCodec } from '../../codecs/codecs.js';
import { type Batch, timeColumn } from '../../model/batch.js';
import { bytesOf, columnOf, type Int64Column } from '../../model/column.js';
import type { Entity } from '../../model/entity.js';
import { rangeOf } from '../../model/row-key.js';
import { isWide } from '../../model/sparse-cells.js';
import { checkBlockFits, checkBlockShape, checkPlainBytes } from '../block-limits.js';
import type { FileEncoder, Format, FormatSettings, StoredBlock } from '../format.js';
import { Escaper, unescapeColumn } from '../interchange/escapes.js';
import { countRenamed } from '../interchange/field-names.js';
import { PageReader } from './page-reader.js';
import { PageWriter } from './page-writer.js';
import { type Chunk, describeRowGroup, footerOf, PARQUET_MAGIC } from './parquet-footer.js';
import { parquetColumnNames, parquetFieldsOf } from './parquet-schema.js';
import { malformedRowGroup } from './plain-values.js';

/** The earliest and the latest time, as bytes. */
function boundsOf(times: BigInt64Array): [Uint8Array, Uint8Array] {
  const { first, last } = rangeOf(times);
  return [bytesOf(BigInt64Array.of(first)), bytesOf(BigInt64Array.of(last))];
}

class ParquetEncoder extends Escaper implements FileEncoder {
  private entity: Entity | undefined;
  private readonly rowGroups: Uint8Array[] = [];
  private rows: number = 0;
  private offset: number = PARQUET_MAGIC.length;

  constructor(private readonly settings: FormatSettings) {
    super();
  }

  header(entity: Entity): Uint8Array {
    this.entity = entity;
    this.escapes += countRenamed(entity, parquetColumnNames(entity, this.settings));
    return Buffer.from(PARQUET_MAGIC);
  }

  async block(batch: Batch): Promise<Uint8Array> {
    checkBlockFits(batch);
    const { entity, times, columns } = batch;
    const pages = new PageWriter(this.offset, times.length, await snappyCodec.loadPack());
    const fields = parquetFieldsOf(entity, this.settings);
    const chunks: Chunk[] = [];
    if (entity.kind === 'device') {
      const path = Buffer.from(entity.name);
      chunks.push({ ...pages.constant(fields[0], columnOf('STRING', [path])), bounds: [path, path] });
    }
    chunks.push({ ...pages.column(fields[chunks.length], timeColumn(times)), bounds: boundsOf(times) });
    for (const column of columns) chunks.push(pages.column(fields[chunks.length], this.column(column)));
    checkPlainBytes(
      batch,
      chunks.reduce((sum, chunk) => sum + chunk.plainBytes, 0),
    );
    this.rowGroups.push(describeRowGroup(chunks, times.length));
    this.rows += times.length;
    this.offset += pages.bytes.length;
    return pages.bytes;
  }

  footer(): Iterable<Uint8Array> {
    if (!this.entity) throw new Error('a Parquet footer was asked for before the header');
    return footerOf(this.entity, this.settings, this.rowGroups, this.rows);
  }
}

async function decodeParquet(block: StoredBlock): Promise<Batch> {
  checkBlockShape(block);
  const { bytes, entity, rows } = block;
  const pages = new PageReader(bytes, rows, await snappyCodec.loadUnpack());
  if (entity.kind === 'device') pages.skipConstant();
  const times = pages.column('TIMESTAMP', false) as Int64Column;
  const columns = entity.columns.map(({ type }) => unescapeColumn(pages.column(type, true, isWide(entity))));
  if (!pages.ended) throw malformedRowGroup('bytes left over');
  return { entity, times: times.values, columns };
}

/** A row group for each block, under Snappy. */
export const parquetFormat: Format = {
  extension: '.parquet',
  catalogFile: 'CATALOG_PARQUET.CATALOG',
  createEncoder: (settings) => new ParquetEncoder(settings),
  decode: decodeParquet,
};
