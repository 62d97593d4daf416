import type { Format } from './format.js';

/** Each format's code, and any library behind it, loads only when the format is used. */
const LOADERS = {
  CSV: async () => (await import('./csv/csv-format.js')).csvFormat,
  SQL: async () => (await import('./sql/sql-format.js')).sqlFormat,
  GZIP: async () => (await import('./compressed/compressed-format.js')).gzipFormat,
  SNAPPY: async () => (await import('./compressed/compressed-format.js')).snappyFormat,
  LZ4: async () => (await import('./compressed/compressed-format.js')).lz4Format,
  TSFILE: async () => (await import('./tsfile/tsfile-format.js')).tsFileFormat,
  JSON: async () => (await import('./json/json-format.js')).jsonFormat,
  PARQUET: async () => (await import('./parquet/parquet-format.js')).parquetFormat,
  AVRO: async () => (await import('./avro/avro-format.js')).avroFormat,
} satisfies Record<string, () => Promise<Format>>;

export type FormatName = keyof typeof LOADERS;

export const FORMAT_NAMES = Object.keys(LOADERS) as FormatName[];

const loaded = new Map<FormatName, Promise<Format>>();

export function loadFormat(name: FormatName): Promise<Format> {
  const format = loaded.get(name) ?? LOADERS[name]();
  loaded.set(name, format);
  return format;
}
