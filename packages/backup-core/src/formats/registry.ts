import type { Format, FormatCapabilities } from './format.js';

interface Listed {
  readonly capabilities: FormatCapabilities;
  /** A format's code, and any library behind it, loads only when the format is used. */
  load(): Promise<Format>;
}

const OWN: FormatCapabilities = { isOnlyForRestoring: true, isIncremental: true, decodesQuickly: true };

const FORMATS = {
  CSV: {
    capabilities: { isIncremental: true, hasDialect: true, plainExtension: '.csv' },
    load: async () => (await import('./csv/csv-format.js')).csvFormat,
  },
  SQL: { capabilities: { isIncremental: true }, load: async () => (await import('./sql/sql-format.js')).sqlFormat },
  GZIP: { capabilities: OWN, load: async () => (await import('./compressed/compressed-format.js')).gzipFormat },
  SNAPPY: { capabilities: OWN, load: async () => (await import('./compressed/compressed-format.js')).snappyFormat },
  LZ4: { capabilities: OWN, load: async () => (await import('./compressed/compressed-format.js')).lz4Format },
  TSFILE: {
    capabilities: { holdsManyEntities: true, layout: 'groups' },
    load: async () => (await import('./tsfile/tsfile-format.js')).tsFileFormat,
  },
  JSON: {
    capabilities: { isIncremental: true, plainExtension: '.jsonl', namesOwner: true },
    load: async () => (await import('./json/json-format.js')).jsonFormat,
  },
  PARQUET: {
    capabilities: { layout: 'days', plainExtension: '.parquet', hasTypedColumns: true },
    load: async () => (await import('./parquet/parquet-format.js')).parquetFormat,
  },
  AVRO: { capabilities: { isIncremental: true }, load: async () => (await import('./avro/avro-format.js')).avroFormat },
} satisfies Record<string, Listed>;

export type FormatName = keyof typeof FORMATS;

export const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];

const loaded = new Map<FormatName, Promise<Format>>();

export function loadFormat(name: FormatName): Promise<Format> {
  const format = loaded.get(name) ?? FORMATS[name].load();
  loaded.set(name, format);
  return format;
}

export function capabilitiesOf(name: FormatName): FormatCapabilities {
  return FORMATS[name].capabilities;
}

/** For a message: the formats that can do something. */
export function formatsThat(can: (capabilities: FormatCapabilities) => boolean | undefined): string {
  return FORMAT_NAMES.filter((name) => can(capabilitiesOf(name))).join(', ');
}
