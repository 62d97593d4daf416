import type { TableDefinition } from '../../catalog/catalog.js';
import type { Value } from '../../model/column.js';
import type { DataType } from '../../model/data-type.js';
import type { ColumnSchema, Device, Table } from '../../model/entity.js';
import type { Precision } from '../../model/precision.js';
import type { RandomAccessFile } from '../../stores/random-access.js';
import { BackupError } from '../../util/errors.js';
import type { CellRun } from './cell-run.js';
import { LimitError } from './row-limits.js';

/** A value whose file says what it is: quoted text, or a Parquet double. */
export interface TypedCell {
  readonly type: DataType;
  readonly value: Exclude<Value, null>;
  /** Text of JSON, which has no other way to hold bytes. */
  readonly mayBeBase64?: boolean;
  /** Text of our own JSON format, which writes every BLOB so. */
  readonly isFromBackup?: boolean;
}

export interface InstantCell {
  readonly type: 'INSTANT';
  readonly nanos: bigint;
  /** What a clock showed in the user's zone, counted as if that were UTC. */
  readonly local?: boolean;
}

/** A value as its file has it. A string is a bare word or number, whose type depends on its column. */
export type Cell = string | TypedCell | InstantCell | null;

export type EntityName = Pick<Device, 'kind' | 'name'> | Omit<Table, 'columns' | 'extent'>;

/** A column of an entity, with as much as a file declares about it. */
export type DeclaredColumn = Pick<ColumnSchema, 'name'> & Partial<ColumnSchema>;

export interface DeclaredEntity {
  readonly entity: EntityName;
  readonly aligned?: boolean;
  readonly columns: readonly DeclaredColumn[];
  /** Of a table that has more to it than columns: a TTL, or comments. */
  readonly definition?: TableDefinition;
}

export interface CreatedColumn extends Pick<DeclaredColumn, 'name' | 'type'> {
  /** Whether its times are in UTC without saying so. */
  readonly isUtc?: boolean;
}

/** What inserts need to know of a script's CREATE TABLE. */
export interface CreatedTable {
  readonly key: string;
  /** Whether it is another database's. It then declares no table, and only its columns have types. */
  readonly isForeign: boolean;
  readonly columns: readonly CreatedColumn[];
  /** Whether an insert that names no columns has these, in this order. */
  readonly isOrderKnown: boolean;
  /** Whether a time may stand before them. */
  readonly mayOmitTime?: boolean;
}

/** What a structure file or a script declares. */
export interface DeclaredSchema {
  readonly entities: readonly DeclaredEntity[];
  readonly databases: readonly string[];
  readonly createdTables?: readonly CreatedTable[];
}

/** A column of a file. */
export interface InputField extends Pick<DeclaredColumn, 'type' | 'role'> {
  /** Its name, after those of the objects that it is nested in. */
  readonly nodes: readonly string[];
  /** Its name with its declaration, if the header has one. */
  readonly written?: string;
  /** What a row of units says of it. */
  readonly unit?: string;
  /** Whether the file's schema says that it holds instants. */
  readonly isInstant?: boolean;
  /** Its first value. Without these, names alone tell the time column and long form. */
  readonly sample?: Cell;
}

export interface PlacedColumn extends DeclaredColumn {
  readonly cell: number;
  /** What the file calls it, if that is not the name of its cell. */
  readonly field?: string;
  /** Whether several values in it would show that the file is in long form. */
  readonly mayNameSeries?: boolean;
  /** Whether it is a TAG unless something else says what it is: it tells the rows of several devices apart. */
  readonly isLikelyTag?: boolean;
}

/** The cells of a row that go to one entity. */
export interface CellGroup {
  readonly entity: EntityName;
  readonly aligned?: boolean;
  readonly columns: readonly PlacedColumn[];
}

/** For rows that say in some of their cells where others go: to which device, or to which series. */
export interface KeyedGroups {
  readonly cells: readonly number[];
  /** Takes the texts of those cells. Fails with DAMAGED if they name no place. */
  groupsOf(keys: readonly string[]): readonly CellGroup[];
}

/** How bare cells are spelled: by a program, or by people and spreadsheets, who may favour the decimal comma. */
export type Spelling = 'exact' | 'by-hand' | 'by-hand-comma';

/** What the cells of a row mean. Rows of one shape share one object. */
export interface RowLayout {
  readonly names: readonly string[];
  readonly timeCell: number;
  /** Where the time goes on in other cells, as in a time of day beside a date. */
  readonly moreTimeCells?: readonly number[];
  /** Milliseconds east of UTC, if the name of the time column says. */
  readonly timeOffset?: number;
  readonly groups: readonly CellGroup[];
  readonly keyed?: KeyedGroups;
  readonly spelling: Spelling;
  /** What must stand above a row's text for it to be read again. */
  readonly header?: string;
  /** What must stand before and after it. */
  readonly around?: readonly [before: string, after: string];
}

/** A row as objects, for a reader whose speed does not matter. */
export interface Row {
  /** The number of the row in its file. */
  readonly line: number;
  readonly layout: RowLayout;
  readonly cells: readonly Cell[];
}

export type TypeLookup = (entity: EntityName, column: string) => DataType | undefined;

/** A file that has been recognised. It is read once to learn its columns, and again for its values. */
export interface RowReader {
  /** Whether the file looks like the export of a server, whose times are all in that server's unit. */
  readonly isExport?: boolean;
  /** Fails as a whole only if the rest of the file cannot be read. */
  runs(typeOf: TypeLookup): AsyncIterable<CellRun>;
}

export interface InputFile extends RandomAccessFile {
  readonly name: string;
  /** The content, unpacked if it is gzip. */
  chunks(): AsyncIterable<Buffer>;
}

/** How text is quoted: as IoTDB's own tools do it, or as RFC 4180 and SQL say. */
export type Quoting = 'iotdb' | 'standard';

/** What `"null"` means in the official exporter's SQL. */
export type QuotedNull = 'text' | 'missing';

/** What the user and the rest of the folder say about a file. */
export interface ReadSettings {
  readonly charset?: string;
  readonly quoting?: Quoting;
  readonly quotedNull?: QuotedNull;
  /** Whether the user says that scripts are written for MySQL. */
  readonly isMySql?: boolean;
  /** Whether the file is known to come from a writer that ends every line. */
  readonly endsLines?: boolean;
  readonly delimiter?: string;
  readonly quote?: string;
  readonly escape?: string;
  readonly device?: string;
  readonly table?: Pick<Table, 'database' | 'table'>;
  readonly database?: string;
  /** Of a workbook: a name, or a number from 1. */
  readonly sheet?: string;
  readonly timeColumn?: string;
  /** The user's spelling of dates. */
  readonly datePattern?: RegExp;
  /** The unit of numbers that are times, if nothing states it. */
  readonly assumedUnit?: Precision;
  /** Whether the user named a zone. */
  readonly hasZone?: boolean;
  readonly seriesColumn?: string;
  readonly valueColumn?: string;
  /** What `--types` says of a column. */
  readonly userTypeOf?: (name: string) => Pick<DeclaredColumn, 'type' | 'role'> | undefined;
  /** The names of the columns of a CSV file, with commas between them. */
  readonly header?: string;
  readonly ignoreFields?: readonly string[];
  /** Told each of `ignoreFields` that names a field of a file. */
  readonly onIgnored?: (name: string) => void;
  /** Told each device that one of our files names, and whose rows go to `device` instead. */
  readonly onMoved?: (device: string) => void;
  /** The tables of the folder's schema files. */
  readonly tables?: readonly DeclaredEntity[];
  /** What each of the folder's scripts says of a table, by its key. */
  readonly createdTables?: ReadonlyMap<string, readonly CreatedTable[]>;
  /** Tells the user something about the file. */
  readonly notify: (remark: string) => void;
}

/** What a new kind of file has to provide. */
export type OpenReader = (file: InputFile, settings: ReadSettings) => RowReader | Promise<RowReader>;

export function textCell(value: string): TypedCell {
  return { type: 'TEXT', value };
}

/** The fault of one record, if that is what was thrown. Anything else ends the reading. */
export function asFault(error: unknown): BackupError {
  if (error instanceof BackupError && error.code === 'DAMAGED' && !(error instanceof LimitError)) return error;
  throw error;
}

/** `place` is such as `line 7`. */
export function atPlace(place: string, fault: BackupError): BackupError {
  return new BackupError(fault.code, `${place}: ${fault.message}`, { hint: fault.hint, cause: fault });
}

/** A piece of a user's file, short and on one line, for a message. */
export function excerpt(text: string): string {
  return JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text);
}
