import { type Batch, timeColumn } from '../../model/batch.js';
import { checkedColumn } from '../../model/checked-cells.js';
import { type Column, hasValues, nullColumn, type Value, valueAt } from '../../model/column.js';
import { canConvert, convertColumn } from '../../model/convert-column.js';
import type { DataType } from '../../model/data-type.js';
import { describePlace, describeValue } from '../../model/describe.js';
import type { ColumnSchema, Entity, SeriesDetails } from '../../model/entity.js';
import type { Precision } from '../../model/precision.js';
import { refused, usage } from '../../util/errors.js';
import { type AddedColumn, type ColumnChanges, type ComputeValue, typeOf } from './column-changes.js';

/** Stands for the time among the places of columns. */
const TIME = -1;

/** A device, a table, a roster or a template. */
export type ColumnOwner = Pick<Entity, 'kind' | 'name' | 'columns'> & { readonly timeColumn?: string };

type MakeColumn = (batch: Batch, precision: Precision) => Column;

/** What some changes come to for one list of columns. */
export class ColumnPlan {
  readonly columns: ColumnSchema[] = [];
  readonly dropped: Set<string> = new Set();
  readonly retyped: Map<string, DataType> = new Map();
  readonly added: ColumnSchema[] = [];
  /** The changes that applied, each as `changeNamesOf` has it. */
  readonly matched: string[] = [];
  private readonly makers: MakeColumn[] = [];

  /** Refuses a change that cannot be made. */
  constructor(
    private readonly owner: ColumnOwner,
    { drop = [], retype = {}, add = {} }: ColumnChanges,
  ) {
    const drops = new Map(drop.map((name) => [this.spell(name), name]));
    const retypes = new Map(Object.keys(retype).map((name) => [this.spell(name), name]));
    owner.columns.forEach((column, place) => {
      const [dropName, retypeName] = [drops.get(column.name), retypes.get(column.name)];
      if (dropName !== undefined) this.drop(column, dropName);
      else if (retypeName !== undefined) this.retype(column, place, retypeName, retype[retypeName]);
      else this.keep(column, place);
    });
    for (const [name, added] of Object.entries(add)) this.add(name, added);
  }

  get changesAny(): boolean {
    return this.dropped.size + this.retyped.size + this.added.length > 0;
  }

  /** The new columns of a batch that has the old ones. */
  apply(batch: Batch, precision: Precision): Column[] {
    return this.makers.map((make) => make(batch, precision));
  }

  private spell(name: string): string {
    return this.owner.kind === 'device' ? name : name.toLowerCase();
  }

  private put(column: ColumnSchema, make: MakeColumn): void {
    this.columns.push(column);
    this.makers.push(make);
  }

  private keep(column: ColumnSchema, place: number): void {
    this.put(column, ({ columns }) => columns[place]);
  }

  private drop({ name, role }: ColumnSchema, given: string): void {
    if (role === 'tag')
      throw usage(
        `${name} is a tag of ${this.owner.name}, and without it devices would be mixed up`,
        'Leave that table out of the change with only.',
      );
    this.dropped.add(name);
    this.matched.push(`drop ${given}`);
  }

  private retype(
    column: ColumnSchema,
    place: number,
    given: string,
    change: NonNullable<ColumnChanges['retype']>[string],
  ): void {
    const { name, role, details } = column;
    const type = typeOf(change);
    this.matched.push(`retype ${given}`);
    if (change === column.type) {
      this.keep(column, place);
      return;
    }
    if (role === 'tag' || (role && type !== 'STRING'))
      throw usage(
        `${name} is ${role === 'tag' ? 'a tag' : 'an attribute'} of ${this.owner.name}, and cannot be retyped`,
        'Add a field that is made from it.',
      );
    if (change === type && !canConvert(column.type, type))
      throw usage(
        `${name} of ${this.owner.name} is ${column.type}, which has no plain conversion to ${type}`,
        'Say how, with { type, value: (old) => … }.',
      );
    this.retyped.set(name, type);
    const retyped = { ...column, type, ...(details && { details: withoutEncoding(details) }) };
    this.put(retyped, typeof change === 'string' ? converting(place, type) : computing(retyped, [place], change.value));
  }

  private add(given: string, { type, from = [], value, role }: AddedColumn): void {
    const { kind, columns } = this.owner;
    const places = from.flatMap((name) => this.placeOf(this.spell(name)) ?? []);
    if (places.length < from.length || kind === (role ? 'device' : 'roster')) return;
    const name = this.spell(given);
    if (this.columns.some((column) => column.name === name) || this.placeOf(name) === TIME)
      throw usage(`${this.owner.name} has ${name} already`, 'Give the new column another name, or retype that one.');
    if (role && places.some((place) => place === TIME || !columns[place].role))
      throw usage(
        `the attribute ${name} must be the same for all rows of a device`,
        'Make it from tags and attributes.',
      );
    const column: ColumnSchema = { name, type, ...(role && { role }) };
    this.added.push(column);
    this.matched.push(`add ${given}`);
    this.put(column, value ? computing(column, places, value) : ({ times }) => nullColumn(type, times.length));
  }

  private placeOf(name: string): number | undefined {
    const place = this.owner.columns.findIndex((column) => column.name === name);
    if (place !== -1) return place;
    return name === 'time' || name === this.owner.timeColumn ? TIME : undefined;
  }
}

export function changeNamesOf({ drop = [], retype = {}, add = {} }: ColumnChanges): string[] {
  return [
    ...drop.map((name) => `drop ${name}`),
    ...Object.keys(retype).map((name) => `retype ${name}`),
    ...Object.keys(add).map((name) => `add ${name}`),
  ];
}

/** An encoding or a deadband that suited the old values may not take the new ones, or may round them. */
export function withoutEncoding<Details extends SeriesDetails>(details: Details): Details {
  return { ...details, encoding: undefined, deadband: undefined };
}

function converting(place: number, type: DataType): MakeColumn {
  return (batch, precision) => {
    const column = batch.columns[place];
    if (!hasValues(column)) return nullColumn(type, batch.times.length);
    return convertColumn(column, type, (row) => {
      throw refused(
        `${describePlace(batch, row, place, precision)} is ${describeValue(column, row)}, which ${type} cannot hold exactly`,
        'Choose another type, or say how to round it, with { type, value: (old) => … }.',
      );
    });
  };
}

function computing({ name, type }: ColumnSchema, places: readonly number[], compute: ComputeValue): MakeColumn {
  return (batch, precision) => {
    const inputs = places.map((place) => (place === TIME ? timeColumn(batch.times) : batch.columns[place]));
    if (!inputs.every(hasValues)) return nullColumn(type, batch.times.length);
    const given = new Array<Value>(inputs.length);
    const cells = new Array<Value>(batch.times.length);
    for (let row = 0; row < cells.length; row++) {
      for (let input = 0; input < inputs.length; input++) given[input] = valueAt(inputs[input], row);
      cells[row] = given.includes(null) ? null : compute(...(given as NonNullable<Value>[]));
    }
    return checkedColumn(type, cells, (row) => `${name} of ${describePlace(batch, row, undefined, precision)}`);
  };
}
