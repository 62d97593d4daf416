import type { ConvertedType, ParquetType } from 'hyparquet';
import type { logicalType } from 'hyparquet-writer/src/metadata.js';
import type { DataType } from '../../model/data-type.js';
import type { Entity } from '../../model/entity.js';
import type { Precision } from '../../model/precision.js';
import type { FormatSettings } from '../format.js';
import { fieldNames, timeField } from '../interchange/field-names.js';

/** What our files say that they were created by. */
export const PARQUET_WRITER = 'iotdb-backup';

export const DEVICE_FIELD = 'device';
/** Readers of a folder partitioned by day add a column of this name. */
export const DAY_FIELD = 'dt';

const TIME_UNITS = { ms: 'MILLIS', us: 'MICROS', ns: 'NANOS' } as const;

export const PHYSICAL_TYPES: Readonly<Record<DataType, ParquetType>> = {
  BOOLEAN: 'BOOLEAN',
  INT32: 'INT32',
  DATE: 'INT32',
  INT64: 'INT64',
  TIMESTAMP: 'INT64',
  FLOAT: 'FLOAT',
  DOUBLE: 'DOUBLE',
  TEXT: 'BYTE_ARRAY',
  STRING: 'BYTE_ARRAY',
  BLOB: 'BYTE_ARRAY',
};

export interface ParquetField {
  readonly name: string;
  readonly type: DataType;
  readonly nullable: boolean;
}

export function parquetColumnNames(entity: Entity, { plain }: FormatSettings): string[] {
  if (plain) return entity.columns.map(({ name }) => name);
  return fieldNames(entity, entity.kind === 'device' ? [DEVICE_FIELD, DAY_FIELD] : [DAY_FIELD]);
}

/** For a device its path, so that a folder of files reads as one table; then the time, and the columns. */
export function parquetFieldsOf(entity: Entity, settings: FormatSettings): ParquetField[] {
  const device: ParquetField[] =
    entity.kind === 'device' ? [{ name: DEVICE_FIELD, type: 'STRING', nullable: false }] : [];
  const columns = parquetColumnNames(entity, settings).map((name, index) => ({
    name,
    type: entity.columns[index].type,
    nullable: true,
  }));
  return [...device, { name: timeField(entity), type: 'TIMESTAMP', nullable: false }, ...columns];
}

/** A type's meaning, in today's terms and in the older ones that Hive still reads. */
interface Annotations {
  readonly logical?: Parameters<typeof logicalType>[0];
  readonly converted?: ConvertedType;
}

export function annotationsOf(type: DataType, precision: Precision): Annotations {
  if (type === 'TEXT' || type === 'STRING') return { logical: { type: 'STRING' }, converted: 'UTF8' };
  if (type === 'DATE') return { logical: { type: 'DATE' }, converted: 'DATE' };
  if (type !== 'TIMESTAMP') return {};
  const unit = TIME_UNITS[precision];
  if (unit === 'NANOS') return { logical: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit } };
  return { logical: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit }, converted: `TIMESTAMP_${unit}` };
}
