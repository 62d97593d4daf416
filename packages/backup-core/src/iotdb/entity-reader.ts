import type { Batch } from '../model/batch.js';
import type { Device, Entity, Table } from '../model/entity.js';
import { between, intersect, timesAfter } from '../model/time-set.js';
import type { DeviceOutline, ReadRequest } from '../pipeline/source.js';
import type { Selection } from '../selection/selection.js';
import { withPlace } from '../util/errors.js';
import { columnName } from './schema-changes.js';
import type { Server } from './server.js';
import { countTablePoints } from './tables/count-points.js';
import { outlineTable } from './tables/outline-table.js';
import { readTable } from './tables/read-table.js';
import { DeviceReader } from './tree/device-reader.js';
import { planGroups } from './tree/plan-groups.js';

/** Reads entities of either model. */
export class EntityReader {
  /** The tables and columns that were found to be gone. */
  readonly dropped: Set<string> = new Set();
  private readonly devices: DeviceReader;

  constructor(
    private readonly server: Server,
    private readonly filter: Pick<Selection, 'times' | 'tags'> & Partial<Pick<Selection, 'deviceTest'>>,
    private readonly parallel: number,
  ) {
    this.devices = new DeviceReader(server, parallel);
  }

  /** Groups that `read` takes. */
  plan(entities: readonly Entity[]): Entity[][] {
    const devices = entities.filter((entity) => entity.kind === 'device');
    return [
      ...planGroups(devices, this.parallel),
      ...entities.filter((entity) => entity.kind !== 'device').map((table) => [table]),
    ];
  }

  /** `lanes` is how many queries a single device may use. */
  async *read(
    group: readonly Entity[],
    { starts, onlyNextTime, through }: Pick<ReadRequest, 'starts' | 'onlyNextTime' | 'through'>,
    lanes: number = 1,
  ): AsyncGenerator<Batch> {
    const { times, tags } = this.filter;
    const untouched: Device[] = [];
    for (const [index, entity] of group.entries()) {
      const after = starts?.[index];
      if (after === 'skip') continue;
      const wanted = after && onlyNextTime ? intersect(times, between(after.time + 1n, after.time + 1n)) : times;
      if (entity.kind !== 'device') yield* this.table(entity, { times: wanted, tags, after, through });
      else if (after || group.length === 1)
        yield* this.devices.deviceInSlices(entity, timesAfter(wanted, after?.time), lanes);
      else untouched.push(entity);
    }
    yield* this.devices.group(untouched, times);
  }

  async *outline(table: Table): AsyncGenerator<DeviceOutline> {
    const { times, tags } = this.filter;
    try {
      yield* outlineTable(this.server, table, { times, tags, isWanted: this.filter.deviceTest?.(table) });
    } catch (error) {
      throw withPlace(table.name, error);
    }
  }

  async count(entity: Entity): Promise<number> {
    if (entity.kind === 'device') return (await this.devices.measure(entity, this.filter.times))?.points ?? 0;
    return entity.kind === 'table' ? countTablePoints(this.server, entity, this.filter.times) : 0;
  }

  private async *table(table: Table, request: Parameters<typeof readTable>[2]): AsyncGenerator<Batch> {
    try {
      const onDropped = (column?: string): void => {
        this.dropped.add(column === undefined ? table.name : columnName(table, column));
      };
      yield* readTable(this.server, table, { ...request, onDropped, isWanted: this.filter.deviceTest?.(table) });
    } catch (error) {
      throw withPlace(table.name, error);
    }
  }
}
