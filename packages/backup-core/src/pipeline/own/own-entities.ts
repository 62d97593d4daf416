import type { Batch } from '../../model/batch.js';
import type { Value } from '../../model/column.js';
import { DATA_TYPES, type DataType, isDataType } from '../../model/data-type.js';
import { type ColumnSchema, type Entity, tableName } from '../../model/entity.js';
import { normalPath, parsePath, tableNameParts } from '../../model/path.js';
import { usage } from '../../util/errors.js';

interface OwnColumns {
  /** The type of each measurement or field, by its name. */
  readonly columns: Readonly<Record<string, DataType>>;
  /** Promises that rows ascend by time, and in a table first by tags, with none twice. That spares a sink the sorting. */
  readonly ordered?: boolean | undefined;
}

export interface OwnDevice extends OwnColumns {
  /** Its path, such as `root.lab.oven`. */
  readonly device: string;
  readonly aligned?: boolean | undefined;
}

export interface OwnTable extends OwnColumns {
  /** As `database.table`. */
  readonly table: string;
  readonly tags?: readonly string[] | undefined;
  readonly attributes?: readonly string[] | undefined;
}

/** A list, or a function that gives the same items each time that it is called, since a sink may read twice. */
export type Items<Item> = readonly Item[] | ((signal: AbortSignal) => AsyncIterable<Item> | Iterable<Item>);

export interface OwnRow {
  /** A number or a bigint counts in the source's `precision`. */
  readonly time: bigint | number | Date;
  /** By column. One that is left out is null. */
  readonly values: Readonly<Record<string, Value | undefined>>;
}

export type OwnRows = (OwnDevice | OwnTable) & { readonly rows: Items<OwnRow> };

/** The `columns` of each batch are a table's tags, then its attributes, and then those of `columns`, all in order. */
export type OwnBatches = (OwnDevice | OwnTable) & { readonly batches: Items<Pick<Batch, 'times' | 'columns'>> };

/** Under the names that the program gave them. */
export function columnsOf(own: OwnDevice | OwnTable): ColumnSchema[] {
  const { tags = [], attributes = [] } = 'table' in own ? own : {};
  const fields = Object.entries(own.columns).map(([name, type]) => ({ name, type }));
  const unknown = fields.find(({ type }) => !isDataType(type));
  if (unknown)
    throw usage(`${unknown.type}, given for ${unknown.name}, is not a type`, `Give one of ${DATA_TYPES.join(', ')}.`);
  const repeated = [...tags, ...attributes].find((name) => Object.hasOwn(own.columns, name));
  if (repeated !== undefined)
    throw usage(`${repeated} is given as a field, and as a TAG or an ATTRIBUTE`, 'List only the fields as columns.');
  return [
    ...tags.map((name): ColumnSchema => ({ name, type: 'STRING', role: 'tag' })),
    ...attributes.map((name): ColumnSchema => ({ name, type: 'STRING', role: 'attribute' })),
    ...fields,
  ];
}

export function entityOf(own: OwnDevice | OwnTable): Entity {
  if ('device' in own === 'table' in own) throw usage('a source needs either a device or a table', 'Name one of them.');
  if ('device' in own) {
    const name = normalPath(own.device);
    const [root, ...below] = parsePath(name);
    if (root !== 'root' || below.length === 0)
      throw usage(`${own.device} is not the path of a device`, 'Give one such as root.lab.oven.');
    return { kind: 'device', name, aligned: own.aligned ?? false, columns: columnsOf(own) };
  }
  // A server keeps the names of the table model in lower case.
  const parts = tableNameParts(own.table.toLowerCase()) ?? [];
  if (parts.length !== 2) throw usage(`${own.table} is not the name of a table`, 'Give one such as lab.readings.');
  const [database, table] = parts.map(({ text }) => text);
  const columns = columnsOf(own).map((column) => ({ ...column, name: column.name.toLowerCase() }));
  return { kind: 'table', name: tableName(database, table), database, table, timeColumn: 'time', columns };
}
