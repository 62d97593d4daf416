import { betweenMarks } from '../util/between-marks.js';
import type { DataType } from './data-type.js';
import type { Precision } from './precision.js';
import { earlier, later } from './time-set.js';

/** How a series is declared, beyond its name and type. */
export interface SeriesDetails {
  readonly encoding?: string;
  readonly compressor?: string;
  readonly alias?: string;
  readonly tags?: Readonly<Record<string, string>>;
  readonly attributes?: Readonly<Record<string, string>>;
  /** The properties of a series that drops points, such as `{ deadband: 'SDT', compdev: '2' }`. */
  readonly deadband?: Readonly<Record<string, string>>;
}

export interface ColumnSchema {
  /** Without quotes. */
  readonly name: string;
  readonly type: DataType;
  /** Absent for a measurement of a device, and for a FIELD of a table. */
  readonly role?: 'tag' | 'attribute';
  readonly details?: SeriesDetails;
}

/** What an entity holds, where its source knows that without reading it. */
export interface Extent {
  readonly first: bigint;
  readonly last: bigint;
  readonly points: number;
  /** The coarsest precision that holds all its times and TIMESTAMP values. */
  readonly coarsestPrecision?: Precision;
}

export function addExtents(one: Extent | undefined, other: Extent): Extent {
  if (!one) return other;
  const points = one.points + other.points;
  return { first: earlier(one.first, other.first), last: later(one.last, other.last), points };
}

interface Described {
  readonly columns: readonly ColumnSchema[];
  readonly extent?: Extent;
}

/** A device of the tree model. Its rows ascend by time. */
export interface Device extends Described {
  readonly kind: 'device';
  /** The path, as `formatPath` spells it. */
  readonly name: string;
  readonly aligned: boolean;
  /** The device template that its series come from. */
  readonly template?: string;
}

/**
 * The rows of a table: those of one device (one set of tags) stand together, and ascend by time.
 * A `roster` lists the table's devices instead, a row each at time 0, with tags and attributes alone.
 */
export interface Table extends Described {
  readonly kind: 'table' | 'roster';
  /** As `tableName` spells it. */
  readonly name: string;
  readonly database: string;
  readonly table: string;
  /** The name of the time column, which is not among `columns`. */
  readonly timeColumn: string;
}

/** What a batch's rows belong to. */
export type Entity = Device | Table;

/** The devices and tables that a server has now, by name. */
export type EntitiesByName = ReadonlyMap<string, Entity>;

/** Tells entities apart, whatever their model. */
export function entityKey(entity: Pick<Entity, 'kind' | 'name'>): string {
  return entity.kind === 'device' ? entity.name : `${entity.kind} ${entity.name}`;
}

/** `database.table`, with double quotes around a part that needs them. */
export function tableName(database: string, table: string): string {
  const part = (name: string): string => (/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) ? name : betweenMarks(name, '"'));
  return `${part(database)}.${part(table)}`;
}

export function tagSchemas({ columns }: Pick<Entity, 'columns'>): ColumnSchema[] {
  return columns.filter(({ role }) => role === 'tag');
}

/** Where the tags are among the columns. */
export function tagIndexes(entity: Pick<Entity, 'columns'>): number[] {
  const { columns } = entity;
  const indexes: number[] = [];
  for (let index = 0; index < columns.length; index++) if (columns[index].role === 'tag') indexes.push(index);
  return indexes;
}

/** Whether two lists have the same names, types and roles, in the same order. */
export function areSameColumns(one: readonly ColumnSchema[], other: readonly ColumnSchema[]): boolean {
  const isSame = ({ name, type, role }: ColumnSchema, at: number): boolean =>
    name === other[at].name && type === other[at].type && role === other[at].role;
  return one.length === other.length && one.every(isSame);
}
