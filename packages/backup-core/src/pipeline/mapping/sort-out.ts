import type { Device, Entity, Table } from '../../model/entity.js';
import { parsePath } from '../../model/path.js';
import type { Mapping } from '../../selection/mapping.js';
import { appendTo } from '../../util/collections.js';
import type { Origin, Slice } from '../source.js';
import type { Findings } from './findings.js';
import type { Place } from './read-devices.js';
import type { Member } from './to-table.js';

/** Which rule takes which entity of a source. It looks at all the shards of a job, so that each makes the same table. */
export class SortedOut {
  /** For each rule that makes a table, its devices by name. */
  readonly members: Map<Mapping, Map<string, Member>> = new Map();
  /** For each rule that makes devices, where its table and its roster lie. */
  readonly tables: Map<Mapping, Place[]> = new Map();
  /** The rules that take something in any shard. */
  readonly used: Set<Mapping> = new Set();
  /** The names of the devices and tables that no rule takes. */
  readonly staying: Readonly<Record<'devices' | 'tables', Set<string>>> = { devices: new Set(), tables: new Set() };

  private constructor(
    private readonly mappings: readonly Mapping[],
    private readonly findings: Findings,
  ) {}

  static async of(
    origin: Origin,
    slices: readonly Slice[],
    mappings: readonly Mapping[],
    findings: Findings,
  ): Promise<SortedOut> {
    const sorted = new SortedOut(mappings, findings);
    for (const [turn, slice] of slices.entries())
      for (const [index, entity] of slice.entities.entries()) sorted.add(entity, [{ slice, turn, index }]);
    for await (const entity of origin.otherShards?.() ?? []) sorted.add(entity, []);
    return sorted;
  }

  stays({ kind, name }: Entity): boolean {
    return this.staying[kind === 'device' ? 'devices' : 'tables'].has(name);
  }

  private add(entity: Entity, places: readonly Place[]): void {
    if (entity.kind === 'device') this.addDevice(entity, places);
    else this.addTable(entity, places);
  }

  private addTable(table: Table, places: readonly Place[]): void {
    const mapping = this.mappings.find(({ isToTable, name }) => !isToTable && name === table.name);
    if (!mapping) {
      this.staying.tables.add(table.name);
      return;
    }
    this.used.add(mapping);
    for (const place of places) appendTo(this.tables, mapping, place);
  }

  private addDevice(device: Device, places: readonly Place[]): void {
    const path = parsePath(device.name);
    const reaching = this.mappings.filter((mapping) => mapping.isToTable && mapping.reaches(path));
    for (const mapping of reaching) {
      const key = mapping.keyOf(path);
      if (!key) continue;
      const members = this.members.get(mapping) ?? new Map<string, Member>();
      const known = members.get(device.name);
      members.set(device.name, known ? joined(known, device, places) : { device, key, places });
      this.members.set(mapping, members);
      this.used.add(mapping);
      return;
    }
    this.staying.devices.add(device.name);
    if (reaching.length === 0) return;
    this.used.add(reaching[0]);
    this.findings.obstacle(
      device.name,
      'a device lies at another depth than the rule',
      'use --exclude, give it a rule of its own, or write the last nodes as {tag?}',
    );
  }
}

/** A series that comes again with another type stays twice, so that it is found out. */
function joined(known: Member, device: Device, places: readonly Place[]): Member {
  const held = new Set(known.device.columns.map(({ name, type }) => `${type} ${name}`));
  const columns = [...known.device.columns, ...device.columns.filter(({ name, type }) => !held.has(`${type} ${name}`))];
  return { ...known, device: { ...known.device, columns }, places: [...known.places, ...places] };
}
