import type { Device, Entity, Table } from '../../model/entity.js';
import { parsePath } from '../../model/path.js';
import { declaredColumns } from '../../model/table-column.js';
import { quoteIdentifier, quoteNode } from '../../sql/quoting.js';
import { createStatement, qualifiedName } from '../../sql/table-statements.js';
import { escapeSqlName } from './sql-text.js';

/** Ends each line. */
export const STATEMENT_END: Buffer = Buffer.from(';\n');
export const SQL_NULL: Buffer = Buffer.from('null');

/** How the two statements that hold an entity's rows begin. */
export interface RowStatements {
  /** Rows in brackets follow, with commas between. */
  readonly insert: Buffer;
  /** A query that finds nothing. A string follows, and holds a row that no insert can: the tree has no comments. */
  readonly carrier: Buffer;
}

const node = (name: string): string => quoteNode(escapeSqlName(name));
const identifier = (name: string): string => quoteIdentifier(escapeSqlName(name));

function devicePath({ name }: Device): string {
  return ['root', ...parsePath(name).slice(1).map(node)].join('.');
}

function tablePath({ database, table }: Table): string {
  return qualifiedName(database, table, identifier);
}

/** The pieces of an insert that names only some of a device's series. */
export interface InsertPieces {
  readonly opening: Buffer;
  /** For each series, with the comma before it. */
  readonly names: readonly Buffer[];
  readonly closing: Buffer;
}

export function insertPieces(device: Device): InsertPieces {
  return {
    opening: Buffer.from(`INSERT INTO ${devicePath(device)}(time`),
    names: device.columns.map(({ name }) => Buffer.from(`,${node(name)}`)),
    closing: Buffer.from(`) ${device.aligned ? 'ALIGNED ' : ''}VALUES `),
  };
}

export function rowStatements(entity: Entity): RowStatements {
  if (entity.kind === 'device') {
    const path = devicePath(entity);
    const { opening, names, closing } = insertPieces(entity);
    return {
      insert: Buffer.concat([opening, ...names, closing]),
      carrier: Buffer.from(`SHOW DEVICES ${path} WHERE DEVICE CONTAINS `),
    };
  }
  const names = [entity.timeColumn, ...entity.columns.map(({ name }) => name)].map(identifier).join(',');
  return {
    insert: Buffer.from(`INSERT INTO ${tablePath(entity)}(${names}) VALUES `),
    carrier: Buffer.from('SELECT database FROM information_schema.databases WHERE database = '),
  };
}

function createSeries(device: Device): string[] {
  const path = devicePath(device);
  const series = device.columns.map(({ name, type }) => `${node(name)} ${type}`);
  return device.aligned && series.length > 0
    ? [`CREATE ALIGNED TIMESERIES ${path}(${series.join(', ')})`]
    : series.map((each) => `CREATE TIMESERIES ${path}.${each}`);
}

function createTable(table: Table): string[] {
  return [
    `CREATE DATABASE IF NOT EXISTS ${identifier(table.database)}`,
    createStatement('TABLE', tablePath(table), declaredColumns(table), identifier),
  ];
}

/** What gives the columns their types; left alone, the server would guess them. A roster does not know the fields. */
export function headerStatements(entity: Entity): string[] {
  if (entity.kind === 'device') return createSeries(entity);
  return ['SET SQL_DIALECT=TABLE', ...(entity.kind === 'table' ? createTable(entity) : [])];
}

export function countEscapedNames(entity: Entity): number {
  const place = entity.kind === 'device' ? parsePath(entity.name) : [entity.database, entity.table, entity.timeColumn];
  return [...place, ...entity.columns.map(({ name }) => name)].filter((name) => escapeSqlName(name) !== name).length;
}
