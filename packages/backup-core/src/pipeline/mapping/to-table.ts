import type { Batch } from '../../model/batch.js';
import { repeatCell } from '../../model/column-rows.js';
import { columnOf, nullColumnsOf } from '../../model/column.js';
import { compareDevices, type DeviceKey } from '../../model/device-order.js';
import type { Device, Entity, Extent, Table } from '../../model/entity.js';
import type { RowKey, Start } from '../../model/row-key.js';
import { earlier, later } from '../../model/time-set.js';
import type { Mapping } from '../../selection/mapping.js';
import { chunksOf } from '../../util/async.js';
import { sumOf } from '../../util/collections.js';
import { perObject } from '../../util/remember.js';
import { passOverBadRecord, type ReadRequest, type Slice } from '../source.js';
import { bySlice, entityAt, type Place, readInOrder, readPlaces } from './read-devices.js';
import type { MappedColumn } from './table-columns.js';

const ROSTER_ROWS = 4096;

/** A device that a rule takes. */
export interface Member {
  /** With the series that it has in any slice. */
  readonly device: Device;
  readonly key: DeviceKey;
  /** Loose files may have it in several slices. Another shard's device has no place. */
  readonly places: readonly Place[];
}

/** The table that a rule makes of devices. It is one slice, since a sink must find all of a table in one. */
export class MappedTable implements Pick<Slice, 'entities' | 'ordered' | 'read'> {
  readonly table: Table;
  /** The table and, if it has a TAG or an ATTRIBUTE, its roster. */
  readonly entities: readonly Table[];
  readonly ordered: boolean;
  /** Those of this shard, in the order of a server's scan. */
  readonly members: readonly Member[];
  private readonly byName: ReadonlyMap<string, Member>;
  /** As far as reading has shown it. */
  private readonly hasRows: Map<Member, boolean> = new Map();
  /** For each FIELD, where a device has it. */
  private readonly placesOfFields: (columns: Entity['columns']) => (number | undefined)[];

  constructor(
    { name, database, table }: Mapping,
    ofAllShards: readonly Member[],
    private readonly columns: readonly MappedColumn[],
  ) {
    const schemas = columns.map(({ schema }) => schema);
    const named = { name, database, table, timeColumn: 'time' };
    const members = ofAllShards.filter(({ places }) => places.length > 0);
    const extent = extentOf(ofAllShards);
    this.table = { kind: 'table', ...named, columns: schemas, ...(extent && { extent }) };
    const labels = schemas.filter(({ role }) => role);
    this.entities = labels.length > 0 ? [this.table, { kind: 'roster', ...named, columns: labels }] : [this.table];
    this.ordered = members.every(({ places }) => places.every(({ slice }) => canBeReadInOrder(slice)));
    this.members = members.toSorted((left, right) => compareDevices(left.key, right.key));
    this.byName = new Map(members.map((member) => [member.device.name, member]));
    this.placesOfFields = perObject((own) => {
      const places = new Map(own.map((column, index) => [column.name.toLowerCase(), index]));
      return schemas.slice(labels.length).map((field) => places.get(field.name));
    });
  }

  async *read(request: ReadRequest): AsyncGenerator<Batch> {
    const [ofTable, ofRoster]: readonly Start[] = request.starts ?? [];
    if (ofTable !== 'skip') yield* this.readRows(ofTable, request);
    if (ofRoster !== 'skip' && this.entities.length > 1) yield* this.readRoster(ofRoster, request);
  }

  private async *readRows(after: RowKey | undefined, request: ReadRequest): AsyncGenerator<Batch> {
    const whole = this.membersAfter(after);
    const begun = after && this.members.find(({ key }) => compareDevices(key, after.tags ?? []) === 0);
    const rest = begun ? [{ ...begun.places[0], start: { time: after.time } }] : [];
    for await (const given of this.readDevices([...rest, ...whole.flatMap(({ places }) => places)], request)) {
      const member = this.byName.get(given.entity.name) as Member;
      this.hasRows.set(member, true);
      yield this.rowsOf(member, given);
    }
    if (!request.times) for (const member of whole) if (!this.hasRows.has(member)) this.hasRows.set(member, false);
  }

  private async *readDevices(places: readonly Place[], request: ReadRequest): AsyncGenerator<Batch> {
    if (this.ordered) {
      yield* readInOrder(places, request);
      return;
    }
    // The order of the slices says which of two rows is the later.
    for (const group of bySlice(places.toSorted((left, right) => left.turn - right.turn)))
      yield* readPlaces(group, request);
  }

  private rowsOf(member: Member, { entity, times, columns, readFrom }: Batch): Batch {
    const nullOf = nullColumnsOf(times.length);
    const labels = this.labelsOf(member).map((value) => repeatCell(columnOf('STRING', [value]), times.length));
    const fields = this.placesOfFields(entity.columns).map((place, index) =>
      place === undefined ? nullOf(this.table.columns[labels.length + index].type) : columns[place],
    );
    return { entity: this.table, times, columns: [...labels, ...fields], readFrom };
  }

  private async *readRoster(after: RowKey | undefined, request: ReadRequest): AsyncGenerator<Batch> {
    const [, roster] = this.entities;
    const idle: Member[] = [];
    for (const member of this.membersAfter(after))
      if (!(this.hasRows.get(member) ?? (await hasAnyRow(member, request)))) idle.push(member);
    for (const some of chunksOf(idle, ROSTER_ROWS)) {
      const rows = some.map((member) => this.labelsOf(member));
      const columns = roster.columns.map((_, index) =>
        columnOf(
          'STRING',
          rows.map((row) => row[index]),
        ),
      );
      yield { entity: roster, times: new BigInt64Array(some.length), columns };
    }
  }

  private labelsOf({ key, device }: Member): (string | null)[] {
    return [...key, ...this.columns.flatMap(({ labelOf }) => (labelOf ? [labelOf(device) ?? null] : []))];
  }

  private membersAfter(after: RowKey | undefined): readonly Member[] {
    return after ? this.members.filter(({ key }) => compareDevices(key, after.tags ?? []) > 0) : this.members;
  }
}

/** Loose files would be parsed anew for each few devices. Their rows come as they lie, and a sink that must sorts them. */
function canBeReadInOrder({ ordered, origin }: Slice): boolean {
  return ordered && (origin.server !== undefined || origin.finishedMs !== undefined);
}

async function hasAnyRow({ places }: Member, { signal, setAside }: ReadRequest): Promise<boolean> {
  const request = { signal, setAside: setAside && passOverBadRecord };
  for (const place of places)
    for await (const { times } of readPlaces([place], request)) if (times.length > 0) return true;
  return false;
}

/** The times are those of the whole table, by which every shard must judge its TTL. The points are its own. */
function extentOf(members: readonly Member[]): Extent | undefined {
  const own = members.flatMap(({ places }) => places.flatMap((place) => entityAt(place).extent ?? []));
  const extents = [...own, ...members.flatMap(({ device }) => device.extent ?? [])];
  if (extents.length === 0) return undefined;
  return {
    first: extents.map(({ first }) => first).reduce(earlier),
    last: extents.map(({ last }) => last).reduce(later),
    points: sumOf(own, ({ points }) => points),
  };
}
