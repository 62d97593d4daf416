import type { Value } from '../../model/column.js';
import { DATA_TYPES, type DataType, isDataType } from '../../model/data-type.js';
import type { Entity } from '../../model/entity.js';
import type { History } from '../../selection/history.js';
import { usage } from '../../util/errors.js';

/** Works out one value from others of its row. Where one of those is null it is not called, and the value is null. */
export type ComputeValue = (...cells: NonNullable<Value>[]) => Value;

export interface AddedColumn {
  readonly type: DataType;
  /** The columns, as the source has them, whose values `value` gets. `time` is the row's time. Only an entity that has them all gets the column. */
  readonly from?: readonly string[] | undefined;
  /** Without it the column is all null, for `mapBatches` to fill. It must give the same result each time. */
  readonly value?: ComputeValue | undefined;
  /** Makes it a STRING attribute, which only tables get. It must come `from` their tags and attributes. */
  readonly role?: 'attribute' | undefined;
}

export interface RetypedColumn {
  readonly type: DataType;
  /** Makes the new value of the old one. */
  readonly value: ComputeValue;
}

/** A name is that of a device's measurement or, in any letter case, of a table's column. */
export interface ColumnChanges {
  /** Any but a table's tags. A device that has no other series goes altogether. */
  readonly drop?: readonly string[] | undefined;
  /**
   * A bare type converts among BOOLEAN and the numbers, among TEXT, STRING and BLOB, between INT64 and TIMESTAMP, or
   * between INT32 and DATE. A value that the new type cannot hold exactly then fails the job.
   */
  readonly retype?: Readonly<Record<string, DataType | RetypedColumn>> | undefined;
  readonly add?: Readonly<Record<string, AddedColumn>> | undefined;
  /** Chooses the devices and tables to change. By default all are. */
  readonly only?: ((entity: Entity) => boolean) | undefined;
  /** Warn, and do not fail, if a change finds no column to apply to. */
  readonly allowUnmatched?: boolean | undefined;
}

const KEYS = ['drop', 'retype', 'add', 'only', 'allowUnmatched'];

export function typeOf(change: DataType | RetypedColumn | AddedColumn): DataType {
  return typeof change === 'string' ? change : change.type;
}

/** A mistake in untyped code must not let a column through unchanged. */
export function checkChanges(changes: ColumnChanges): void {
  const { drop = [], retype = {}, add = {} } = changes;
  const unknown = Object.keys(changes).find((key) => !KEYS.includes(key));
  if (unknown !== undefined) throw usage(`${unknown} is not a change of columns`, `Give ${KEYS.join(', ')}.`);
  if (typeof drop === 'string') throw usage('drop takes a list of names', 'Put the name in brackets.');
  for (const [name, change] of [...Object.entries(retype), ...Object.entries(add)]) {
    if (!isDataType(typeOf(change)))
      throw usage(`${typeOf(change)}, given for ${name}, is not a type`, `Give one of ${DATA_TYPES.join(', ')}.`);
  }
  const twice = drop.find((name) => Object.hasOwn(retype, name));
  if (twice !== undefined) throw usage(`${twice} is both dropped and retyped`, 'Leave out one of the two.');
  for (const [name, { role, type }] of Object.entries(add)) {
    if (role !== undefined && ((role as string) !== 'attribute' || type !== 'STRING'))
      throw usage(`${name} can be added as a field, or as a STRING attribute`, 'To add a tag, use setTag of rename.');
  }
}

/** Dropped columns are noted as ignored ones are, so that no later job takes their absence for a deletion. */
export function historyStepOf({ drop = [], retype = {}, add = {} }: ColumnChanges): History {
  const retyped = Object.entries(retype).map(([name, change]) => `${name}=${typeOf(change)}`);
  const added = Object.entries(add).map(([name, { type }]) => `${name}=${type}`);
  return {
    ...(drop.length > 0 && { ignoreFields: drop.toSorted() }),
    ...(retyped.length > 0 && { retyped: retyped.sort() }),
    ...(added.length > 0 && { added: added.sort() }),
  };
}
