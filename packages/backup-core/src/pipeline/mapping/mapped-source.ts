import { overlap } from '../../catalog/catalog-paths.js';
import { type Catalog, tidyCatalog } from '../../catalog/catalog.js';
import { describeView } from '../../catalog/table-views.js';
import type { Device, Entity } from '../../model/entity.js';
import { isWithin } from '../../model/path.js';
import { earlier, later, type TimeRange } from '../../model/time-set.js';
import { hasStructure, withStep } from '../../selection/history.js';
import type { Mapping } from '../../selection/mapping.js';
import { refuseOrWarnOfUnmatched, unmatchedRule } from '../../selection/matches.js';
import { addIfNew, sumOf } from '../../util/collections.js';
import type { Warn } from '../../util/warnings.js';
import { narrowSlice } from '../filter-entities.js';
import { isLive, isLoneShard, type Origin, type Slice, type Source } from '../source.js';
import { Findings } from './findings.js';
import { catalogLeft, catalogOfTable, definitionOf, withDevices } from './map-catalog.js';
import { entityAt } from './read-devices.js';
import { SortedOut } from './sort-out.js';
import { tableColumnsOf } from './table-columns.js';
import { MappedTable } from './to-table.js';
import { MappedTree } from './to-tree.js';
import { treeDevicesOf } from './tree-devices.js';

export interface MappingRequest {
  readonly mappings: readonly Mapping[];
  readonly allowUnmatched: boolean;
  readonly signal: AbortSignal;
  readonly warn: Warn;
}

/** All the slices of a source, as the rules make them. Refuses whatever cannot be mapped exactly. */
export async function mapSource(slices: readonly Slice[], request: MappingRequest): Promise<Source> {
  const [{ origin }] = slices;
  const findings = new Findings();
  const sorted = await SortedOut.of(origin, slices, request.mappings, findings);
  const source = new MappedSource(slices, sorted, request, findings);
  source.planTables();
  await source.planTrees();
  findings.report(request.warn);
  const unused = request.mappings.filter((mapping) => !sorted.used.has(mapping));
  const unmatched = unused.map(({ rule }) => unmatchedRule(rule));
  refuseOrWarnOfUnmatched(unmatched, request.allowUnmatched || isLoneShard(origin), request.warn);
  return source.open();
}

class MappedSource {
  private readonly from: Origin;
  private readonly tables: MappedTable[] = [];
  /** Those whose devices all lie in other shards. */
  private readonly otherTables: MappedTable[] = [];
  private readonly trees: MappedTree[] = [];
  private catalog: Catalog;

  constructor(
    private readonly given: readonly Slice[],
    private readonly sorted: SortedOut,
    private readonly request: MappingRequest,
    private readonly findings: Findings,
  ) {
    this.from = given[0].origin;
    const mapped = [...sorted.members.values()].flatMap((members) => [...members.keys()]);
    this.catalog = catalogLeft(this.from.catalog, [...sorted.used], mapped, [...sorted.staying.devices], findings);
  }

  planTables(): void {
    const { from, sorted, findings } = this;
    for (const [mapping, members] of sorted.members) {
      const devices = Array.from(members.values(), ({ device }) => device);
      devices.sort((left, right) => (left.name < right.name ? -1 : 1));
      const columns = tableColumnsOf(mapping, devices, findings);
      if (sorted.staying.tables.has(mapping.name) || definitionOf(this.catalog, mapping))
        findings.obstacle(
          mapping.name,
          'the source has a table or view of that name',
          'use another name, or --exclude',
        );
      const table = new MappedTable(mapping, [...members.values()], columns);
      (table.members.length > 0 ? this.tables : this.otherTables).push(table);
      if (table.members.length === 0) continue;
      if (hasStructure(from.selection))
        this.catalog = tidyCatalog(this.catalog, catalogOfTable(from.catalog, mapping, devices, columns, findings));
      else if (columns.some(({ note }) => note.name !== undefined))
        findings.change(mapping.name, 'without the structure, nothing notes the capitals of the series in');
    }
  }

  async planTrees(): Promise<void> {
    const { from, sorted, findings } = this;
    const { signal, warn } = this.request;
    const mappings = this.request.mappings.filter(({ isToTable }) => !isToTable);
    const taken = new Set(sorted.staying.devices);
    for (const mapping of mappings) {
      const definition = definitionOf(from.catalog, mapping);
      if (definition?.view) findings.obstacle(mapping.name, describeView(definition), 'take the rule out');
      const places = sorted.tables.get(mapping) ?? [];
      const [rows, rosters] = ['table', 'roster'].map((kind) => places.filter((each) => entityAt(each).kind === kind));
      if (places.length === 0) continue;
      if (!hasStructure(from.selection))
        findings.change(mapping.name, 'without the structure, series are aligned and named like the columns of');
      const devices = await treeDevicesOf(mapping, [...rows, ...rosters], definition, signal, findings);
      const entities = devices.map(({ entity }) => entity);
      for (const { name } of entities.filter(({ name }) => !addIfNew(taken, name)))
        findings.obstacle(name, 'two devices would land on one path', 'use another path, or --exclude');
      const isAlone =
        mappings.every((other) => other === mapping || !overlap(other.prefix, mapping.prefix)) &&
        ![...sorted.staying.devices].some((name) => isWithin(name, mapping.prefix));
      this.catalog = withDevices(this.catalog, from.catalog, mapping, entities, isAlone, findings);
      this.trees.push(new MappedTree(mapping, rows, devices, warn));
    }
  }

  open(): Source {
    const { from, sorted, tables, otherTables, trees } = this;
    const staying = this.given.map((slice) => narrowSlice(slice, (entity) => sorted.stays(entity)));
    const made = [...tables.flatMap(({ entities }) => entities), ...this.devices()];
    const count = made.length + sumOf(staying, ({ entities }) => entities.length);
    async function* stayingOf(entities: AsyncIterable<Entity> | Iterable<Entity> = []): AsyncGenerator<Entity> {
      for await (const entity of entities) if (sorted.stays(entity)) yield entity;
    }
    const origin: Origin = {
      ...from,
      selection: withStep(from.selection, { rename: this.request.mappings.map(({ rule }) => rule) }),
      catalog: this.catalog,
      async *entities() {
        yield* stayingOf(from.entities());
        yield* made;
      },
      ...(from.otherShards && {
        async *otherShards() {
          yield* stayingOf(from.otherShards?.());
          yield* otherTables.map(({ table }) => table);
        },
      }),
      ...(isLive(from) && { timeRanges: () => this.timeRanges() }),
      totals: {
        entities: count,
        get points() {
          return from.totals.points;
        },
      },
    };
    function* slices(): Generator<Slice> {
      for (const slice of staying) if (slice.entities.length > 0) yield { ...slice, origin, shortcut: undefined };
      for (const table of tables)
        yield { origin, entities: table.entities, ordered: table.ordered, read: (request) => table.read(request) };
      for (const tree of trees) for (const rows of tree.slices()) yield { origin, ...rows };
    }
    return { origin, slices };
  }

  private devices(): Device[] {
    return this.trees.flatMap(({ devices }) => devices.map(({ entity }) => entity));
  }

  private async *timeRanges(): AsyncGenerator<readonly [Entity, TimeRange]> {
    const owners = new Map(
      this.tables.flatMap(({ table, members }) => members.map(({ device }) => [device.name, table] as const)),
    );
    const ranges = new Map<Entity, TimeRange>();
    for await (const [entity, range] of this.from.timeRanges?.() ?? []) {
      if (this.sorted.stays(entity)) yield [entity, range];
      const table = entity.kind === 'device' ? owners.get(entity.name) : undefined;
      if (!table) continue;
      const known = ranges.get(table) ?? range;
      ranges.set(table, { first: earlier(known.first, range.first), last: later(known.last, range.last) });
    }
    yield* ranges;
    for (const device of this.devices()) if (device.extent) yield [device, device.extent];
  }
}
