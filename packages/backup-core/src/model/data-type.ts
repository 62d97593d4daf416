export const DATA_TYPES = [
  'BOOLEAN',
  'INT32',
  'INT64',
  'FLOAT',
  'DOUBLE',
  'TEXT',
  'STRING',
  'BLOB',
  'DATE',
  'TIMESTAMP',
] as const;

export type DataType = (typeof DATA_TYPES)[number];
export type BytesType = 'TEXT' | 'STRING' | 'BLOB';
export type FixedType = Exclude<DataType, BytesType>;

/** The number by which IoTDB knows each type, on the wire and in TsFiles. */
export const TYPE_CODES: Readonly<Record<DataType, number>> = {
  BOOLEAN: 0,
  INT32: 1,
  INT64: 2,
  FLOAT: 3,
  DOUBLE: 4,
  TEXT: 5,
  TIMESTAMP: 8,
  DATE: 9,
  BLOB: 10,
  STRING: 11,
};

export function isDataType(name: string): name is DataType {
  return Object.hasOwn(TYPE_CODES, name);
}

export function isBytesType(type: DataType): type is BytesType {
  return type === 'TEXT' || type === 'STRING' || type === 'BLOB';
}
