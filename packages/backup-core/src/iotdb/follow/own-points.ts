import type { DeviceKey } from '../../model/device-order.js';
import type { Entity, Extent } from '../../model/entity.js';
import { gathered } from '../../model/gather.js';
import { MATCH, matchCells, type MatchedRows } from '../../model/match-cells.js';
import { floorDivide, NANOS_PER_TICK } from '../../model/precision.js';
import { intersect, joinNearest, type TimeSet, unite } from '../../model/time-set.js';
import type { Origin, Slice } from '../../pipeline/source.js';
import { inLanes } from '../../util/async.js';
import type { Rows } from '../compare/compare-device.js';
import { type Counterparts, jointRows } from '../compare/matched-entity.js';
import { type ReadInOrder, withOrderedRows } from '../compare/ordered-rows.js';
import { TablePairing } from '../compare/pair-table.js';
import { pairDevices } from '../compare/pair-tree.js';
import { EntityReader } from '../entity-reader.js';
import { during, STRETCH, Stretch } from '../restore/replace/stale-points.js';
import { describeEntities, targetKey } from '../restore/survey.js';
import type { Server } from '../server.js';

const MOST_RANGES = 32;

/** Points that a copy wrote, and that its source no longer has. An entity has some only if it has an extent. */
export interface GonePoints {
  readonly origin: Origin;
  readonly slices: readonly Slice[];
  /** They all lie within these. */
  readonly times: TimeSet;
}

export interface GoneEntity extends Counterparts {
  readonly held: Entity;
  /** In the server's precision. */
  readonly times: TimeSet;
}

/** The stretch's stale points are the copy's own: those that the server has just as the source had them. */
export type OnStretch = (entity: GoneEntity, device: DeviceKey, stretch: Stretch) => Promise<void> | void;

/** Finds gone points on a server. It changes nothing itself. */
export class OwnPoints {
  constructor(
    private readonly server: Server,
    private readonly gone: GonePoints,
    private readonly lanes: number,
  ) {}

  /** `use` is called for each slice with a function that visits its stretches. */
  async search(
    isWanted: (entity: Entity) => boolean,
    use: (visit: (onStretch: OnStretch) => Promise<void>) => Promise<void>,
  ): Promise<void> {
    const { server, gone } = this;
    const wantedIn = ({ entities }: Slice): Entity[] =>
      entities.filter((entity) => entity.kind !== 'roster' && entity.extent && isWanted(entity));
    const found = await describeEntities(server, gone.slices.flatMap(wantedIn));
    const held = new Map(found.map((entity) => [targetKey(entity), entity]));
    await inLanes(gone.slices, this.lanes, async (slice) => {
      const entities = wantedIn(slice).flatMap((entity) => this.match(entity, held.get(targetKey(entity))) ?? []);
      if (entities.length === 0) return;
      await withOrderedRows(slice, server.signal, 'last', (read) =>
        use((onStretch) => this.visit(entities, read, onStretch)),
      );
    });
  }

  private match(source: Entity, other: Entity | undefined): GoneEntity | undefined {
    const hasTag = (tag: string): boolean => other?.columns.some(({ name, role }) => name === tag && role) ?? false;
    if (!other || source.columns.some(({ name, role }) => role === 'tag' && !hasTag(name))) return undefined;
    const held = { ...other, columns: other.columns.filter(({ role }) => role !== 'attribute') };
    const [from, to] = [NANOS_PER_TICK[this.gone.origin.precision], NANOS_PER_TICK[this.server.properties.precision]];
    const times = intersect(this.gone.times, [source.extent as Extent]).map(({ first, last }) => ({
      first: floorDivide(first * from, to),
      last: floorDivide(last * from, to),
    }));
    return { source, held, joint: held, tags: [], times: unite(times, []) };
  }

  private async visit(entities: readonly GoneEntity[], read: ReadInOrder, onStretch: OnStretch): Promise<void> {
    const { server } = this;
    const precision = { from: this.gone.origin.precision, to: server.properties.precision };
    const walk = async (entity: GoneEntity, device: DeviceKey, ours: Rows, theirs: Rows): Promise<void> => {
      const names = new Set(entity.source.columns.filter(({ role }) => !role).map(({ name }) => name));
      for await (const matched of matchCells(during(gathered(theirs, STRETCH), entity.times), ours))
        await onStretch(entity, device, stretchOf(matched, names));
    };
    const devices = entities.filter(({ source }) => source.kind === 'device');
    if (devices.length > 0) {
      const times = unite(
        devices.flatMap((device) => device.times),
        [],
      );
      const reader = new EntityReader(server, { times: joinNearest(times, MOST_RANGES), tags: [] }, this.lanes);
      await pairDevices(reader, devices, jointRows(read, devices, precision), (device, ours, theirs) =>
        walk(device, [], ours, theirs),
      );
    }
    for (const table of entities.filter(({ source }) => source.kind === 'table')) {
      const pairing = new TablePairing(server, table, table.times, (key, ours, theirs) =>
        walk(table, key, ours, theirs),
      );
      await pairing.pairByName(jointRows(read, [table], precision));
    }
  }
}

function stretchOf({ rows, hasRow, cells }: MatchedRows, names: ReadonlySet<string>): Stretch {
  const stretch = new Stretch(rows, names);
  const { stale, isInSource } = stretch;
  for (let row = 0; row < hasRow.length; row++) isInSource[row] = hasRow[row] ^ 1;
  for (const [index, marks] of cells.entries()) {
    if (!marks) continue;
    const [flags, filled] = [stale[index], stretch.filledOf(index)];
    for (let row = 0; row < marks.length; row++) {
      if (!filled[row] || (flags && marks[row] === MATCH.same)) continue;
      // A value stays, and so must its row.
      isInSource[row] = 1;
      if (flags) flags[row] = 0;
    }
  }
  return stretch;
}
