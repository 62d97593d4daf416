import { containerFormat, openContainer } from '../readers/java-tool/container.js';
import { openCsv } from '../readers/csv/csv-reader.js';
import { openJson } from '../readers/json/json-reader.js';
import type { DeclaredSchema, InputFile, OpenReader, ReadSettings } from '../rows/rows.js';
import { readSeriesList, SERIES_LIST_HEADER } from '../schema/series-list.js';
import { openSql, readSqlSchema } from '../readers/sql/sql-reader.js';

/** One kind of file. To read a new kind, write its `OpenReader` and add it to `KINDS`. */
export interface FileKind {
  /** As `-c` names it. Absent for a file that goes with data of any format. */
  readonly format?: string;
  readonly extension: RegExp;
  /** Whether the first bytes, as Latin-1, show that the file is of this kind. */
  readonly starts?: (start: string) => boolean;
  /** Whether a file that lacks that start is not of this kind, whatever its name. */
  readonly needsStart?: boolean;
  /** Whether it is read in parts, which cannot be done through gzip. */
  readonly isReadInParts?: boolean;
  readonly readSchema?: (file: InputFile, settings: ReadSettings) => Promise<DeclaredSchema>;
  /** Absent for a schema, and for TsFiles, which are read by columns. */
  readonly open?: OpenReader;
}

export interface FoundFile {
  readonly file: InputFile;
  readonly kind: FileKind;
  /** Whether we wrote it, which settles how it is quoted. */
  readonly isOurs?: boolean;
}

const withoutMark = (start: string): string => start.replace(/^\xef\xbb\xbf/, '');

export const TSFILE: FileKind = {
  format: 'TSFILE',
  extension: /\.tsfile$/i,
  starts: (start) => start.startsWith('TsFile'),
  isReadInParts: true,
};

export const SERIES_LIST: FileKind = {
  extension: /\.(?:csv(?:\.gz)?|structure)$/i,
  starts: (start) => SERIES_LIST_HEADER.test(withoutMark(start)),
  needsStart: true,
  readSchema: readSeriesList,
};

export const CSV: FileKind = { format: 'CSV', extension: /\.(?:csv|tsv|tab)(?:\.gz)?$/i, open: openCsv };

/** Many programs call their files `.dat`. Those that start so are the tables of Campbell Scientific's loggers. */
export const LOGGER_TABLE = {
  extension: /\.dat(?:\.gz)?$/i,
  starts: (start: Buffer): boolean => /^"?TOA5\b/.test(withoutMark(start.toString('latin1'))),
};

/** Each sheet is read as CSV. */
export const WORKBOOK: FileKind = {
  format: 'CSV',
  extension: /\.xls[xm]$/i,
  starts: (start) => start.startsWith('PK\x03\x04'),
  isReadInParts: true,
  open: async (...input) => (await import('../readers/workbook/workbook-reader.js')).openWorkbook(...input),
};

const KINDS: readonly FileKind[] = [
  SERIES_LIST,
  CSV,
  WORKBOOK,
  TSFILE,
  ...['GZIP', 'SNAPPY', 'LZ4'].map((format) => ({
    format,
    extension: /\.(?:gz|snappy|lz4)\.bin$/i,
    starts: (start: string) => containerFormat(Buffer.from(start, 'latin1')) === format,
    needsStart: true,
    open: openContainer,
  })),
  {
    format: 'SQL',
    extension: /\.sql(?:\.gz)?$/i,
    starts: (start) => /^\s*(?:insert into|create (?:table|timeseries|aligned)|drop table) /i.test(withoutMark(start)),
    readSchema: readSqlSchema,
    open: openSql,
  },
  {
    format: 'JSON',
    extension: /\.(?:json|jsonl|ndjson)(?:\.gz)?$/i,
    starts: (start) => /^\s*(?:\[\s*)?\{/.test(withoutMark(start)),
    open: openJson,
  },
  {
    format: 'PARQUET',
    extension: /\.(?:parquet|parq|pq)$/i,
    starts: (start) => start.startsWith('PAR1'),
    isReadInParts: true,
    open: async (...input) => (await import('../readers/parquet/parquet-reader.js')).openParquet(...input),
  },
  {
    format: 'AVRO',
    extension: /\.avro$/i,
    starts: (start) => start.startsWith('Obj\x01'),
    open: async (...input) => (await import('../readers/avro/avro-reader.js')).openAvro(...input),
  },
];

/** What to call a file that has some of another's records, so that it is read as they were. `start` is its own. */
export function nameForRecords(name: string, start: Buffer): string {
  const plain = name.replace(/\.gz$/i, '');
  if (hasKnownExtension(plain) && !WORKBOOK.extension.test(plain)) return plain;
  return `${plain.replace(/\.\w+$/, '')}.${(kindByContent(start, undefined).format ?? 'csv').toLowerCase()}`;
}

export function hasKnownExtension(name: string): boolean {
  return KINDS.some(({ extension }) => extension.test(name));
}

/** By the name, and among kinds that share it, by the start. A workbook is one whatever its name. */
export function kindByName(name: string, start: Buffer): FileKind | undefined {
  const text = start.toString('latin1');
  if (WORKBOOK.starts?.(text)) return WORKBOOK;
  return KINDS.find((kind) => kind.extension.test(name) && (!kind.needsStart || kind.starts?.(text)));
}

/** For a file that the user chose and whose name says nothing: by its start, else as `-c` says, else CSV. */
export function kindByContent(start: Buffer, format: string | undefined): FileKind {
  const text = start.toString('latin1');
  return KINDS.find((kind) => kind.starts?.(text)) ?? KINDS.find((kind) => format && kind.format === format) ?? CSV;
}
