import { type DeviceKey, idOf } from '../../../model/device-order.js';
import type { Table } from '../../../model/entity.js';
import { earlier, intersect, later, type TimeRange } from '../../../model/time-set.js';
import type { Slice } from '../../../pipeline/source.js';
import { withPlace } from '../../../util/errors.js';
import type { Server } from '../../server.js';
import { deleteRows } from '../../tables/delete-rows.js';
import { ALL_ROWS, type RowSpans } from '../unflushed-rows.js';
import type { ReplacedEntity } from './replacement.js';

/** Until the server compacts, a query holds each device of a table against each deletion from it. */
const MOST_DEVICES_ONE_BY_ONE = 200;

interface Sweep {
  readonly slice: Slice;
  readonly devices: Set<string>;
  span?: TimeRange;
}

/** Where many devices of a table lose points, one deletion empties the span for all, and the source fills it again. */
export class TableSweeps {
  private readonly sweeps: Map<ReplacedEntity, Sweep> = new Map();

  /** Whether it takes on the removal of these times from a device. If not, the caller deletes them. */
  takes(slice: Slice, table: ReplacedEntity, device: DeviceKey, { first, last }: TimeRange): boolean {
    const isAllReplaced = table.held.columns.every(({ name, role }) => role !== undefined || table.removable.has(name));
    if (!table.clearsOtherDevices || !isAllReplaced) return false;
    const sweep = this.sweeps.get(table) ?? { slice, devices: new Set<string>() };
    this.sweeps.set(table, sweep);
    if (!sweep.span && sweep.devices.add(idOf(device)).size <= MOST_DEVICES_ONE_BY_ONE) return false;
    sweep.span = { first: earlier(first, sweep.span?.first ?? first), last: later(last, sweep.span?.last ?? last) };
    return true;
  }

  /** Empties one table after the other, and yields the rows to write again before the next. */
  async *run(server: Server, confirm: (() => void) | undefined): AsyncGenerator<RowSpans> {
    for (const [{ source, held, tags, times }, { slice, span }] of this.sweeps) {
      if (!span) continue;
      confirm?.();
      try {
        await deleteRows(
          server,
          held as Table,
          intersect(times, [span]).map((range) => ({ ...range, tags })),
        );
      } catch (error) {
        throw withPlace(held.name, error);
      }
      yield new Map([[slice, new Map([[slice.entities.indexOf(source), ALL_ROWS]])]]);
    }
  }
}
