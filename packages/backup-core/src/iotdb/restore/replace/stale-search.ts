import type { DeviceKey } from '../../../model/device-order.js';
import type { Entity } from '../../../model/entity.js';
import type { Slice } from '../../../pipeline/source.js';
import { sumOf } from '../../../util/collections.js';
import type { Rows } from '../../compare/compare-device.js';
import { jointRows } from '../../compare/matched-entity.js';
import { type ReadInOrder, withOrderedRows } from '../../compare/ordered-rows.js';
import { TablePairing } from '../../compare/pair-table.js';
import { pairDevices } from '../../compare/pair-tree.js';
import { EntityReader } from '../../entity-reader.js';
import type { Server } from '../../server.js';
import { planDeletions, type StretchPlan } from './plan-deletions.js';
import type { ReplacedEntity, Replacement } from './replacement.js';
import { findStalePoints } from './stale-points.js';

/** For each deletion the server goes through the devices of its files, and it slows queries until they are compacted. */
const MOST_DELETIONS_A_STRETCH = 16;
/** A job that has planned this many joins all those of a stretch. */
const MANY_DELETIONS = 200;

/** Is given each stretch that has stale points, while both sides are still being read. */
export type OnStale = (entity: ReplacedEntity, device: DeviceKey, plan: StretchPlan) => Promise<void> | void;

/** Reads slices side by side with a server, for the points that only the server has. It changes nothing itself. */
export class StaleSearch {
  private readonly reader: EntityReader;
  private deletions: number = 0;

  private constructor(
    private readonly server: Server,
    private readonly replacement: Replacement,
    private readonly held: ReadonlyMap<string, Entity>,
    lanes: number,
  ) {
    this.reader = new EntityReader(server, { times: replacement.times, tags: [] }, lanes);
  }

  static async open(server: Server, replacement: Replacement, lanes: number): Promise<StaleSearch> {
    return new StaleSearch(server, replacement, await replacement.list(server), lanes);
  }

  /** Looks at some of a slice's entities. Returns those of which the server lacks points. */
  async run(slice: Slice, entities: readonly Entity[], onStale: OnStale): Promise<Set<Entity>> {
    const { server, replacement, held } = this;
    const replaced = entities.flatMap((entity) => replacement.match(entity, held) ?? []);
    if (replaced.length === 0) return new Set();
    return withOrderedRows(slice, server.signal, 'last', (read) => this.search(slice, replaced, read, onStale));
  }

  private async search(
    slice: Slice,
    replaced: readonly ReplacedEntity[],
    read: ReadInOrder,
    onStale: OnStale,
  ): Promise<Set<Entity>> {
    const { server } = this;
    const incomplete = new Set<Entity>();
    const precision = { from: slice.origin.precision, to: server.properties.precision };
    const walk = async (entity: ReplacedEntity, device: DeviceKey, ours: Rows, theirs: Rows): Promise<void> => {
      const hasAll = await findStalePoints(entity, ours, theirs, async (stretch) => {
        const plan = planDeletions(entity, stretch, this.deletions < MANY_DELETIONS ? MOST_DELETIONS_A_STRETCH : 1);
        this.deletions += sumOf(plan.deletions, ({ series }) => series?.length ?? 1);
        if (plan.removed ?? plan.stuck) await onStale(entity, device, plan);
      });
      if (!hasAll) incomplete.add(entity.source);
    };

    const devices = replaced.filter(({ source }) => source.kind === 'device');
    if (devices.length > 0)
      await pairDevices(this.reader, devices, jointRows(read, devices, precision), (device, ours, theirs) =>
        walk(device, [], ours, theirs),
      );
    for (const table of replaced.filter(({ source }) => source.kind === 'table')) {
      const pairing = new TablePairing(server, table, table.times, (key, ours, theirs) =>
        walk(table, key, ours, theirs),
      );
      const roster = this.replacement.range.idleDevicesOf(table.source, slice.entities);
      if (table.clearsOtherDevices) await pairing.pairAll(jointRows(read, [table], precision));
      else await pairing.pairByName(jointRows(read, [table], precision), roster && read([roster]));
    }
    return incomplete;
  }
}
