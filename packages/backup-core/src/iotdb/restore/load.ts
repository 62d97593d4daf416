import type { Batch } from '../../model/batch.js';
import type { Server } from '../server.js';
import { storedRows } from '../tables/stored-rows.js';
import { DeviceReader } from '../tree/device-reader.js';
import { rounds } from '../tree/lossy-encodings.js';
import { storedPoints } from '../tree/stored-points.js';
import type { IfExists, Refusal, Stored } from './conflicts.js';
import type { SparseLookahead } from './sparse-lookahead.js';
import type { TargetEntity } from './target-schema.js';

/** Rows of one entity on their way to the server, in key order. */
export interface Load {
  readonly batch: Batch;
  readonly target: TargetEntity;
  /** The rule by which they are compared with what the server has. Absent if they need not be. */
  readonly rule?: IfExists | undefined;
  /** Nobody has written to the times of these rows, and the job sends the entity's rows once and in order. */
  readonly isUncontested?: boolean | undefined;
}

/** Throws, unless the rows can be set aside. */
export type Refuse = (refusal: Refusal, hint: string) => Promise<void>;

/** How rows get into the server once they have been checked. No two loads of a call are of one series. */
export interface Loader {
  store(loads: readonly Load[], refuse: Refuse): Promise<void>;
  /** Sends the rows that `store` has kept back. */
  sendAll?(): Promise<void>;
}

/** Values that an earlier run of the job stored only on the way to the right ones. No rule protects them. */
export interface Leftovers {
  /** What the server holds for a batch, with null in the place of each. */
  without(batch: Batch, stored: Stored): Promise<Stored>;
}

/** Looks up what the server holds in the places of some loads. */
export class StoredValues {
  readonly reader: DeviceReader;

  constructor(private readonly server: Server) {
    this.reader = new DeviceReader(server, 1);
  }

  /** Give `lookahead` only before the loads are written. */
  async of(loads: readonly Load[], lookahead?: SparseLookahead): Promise<Stored[]> {
    const ofDevices = loads.filter(({ batch }) => batch.entity.kind === 'device');
    const sparse = ofDevices.find(({ batch, isUncontested }) => isUncontested && lookahead?.takes(batch));
    const others = ofDevices.filter((load) => load !== sparse);
    const points = await storedPoints(
      this.reader,
      others.map(({ batch }) => batch),
    );
    const columnsOf = new Map(others.map((load, index) => [load, points[index]]));
    if (sparse && lookahead) columnsOf.set(sparse, (await storedPoints(lookahead, [sparse.batch]))[0]);
    const stored: Stored[] = [];
    for (const load of loads) {
      // The target may also hold what an earlier run read before the source had flushed.
      const declared = [...load.target.lossy.map(({ schema }) => schema), ...load.batch.entity.columns];
      const rounding = new Set(declared.filter(rounds).map(({ name }) => name));
      const columns = columnsOf.get(load);
      const found = columns ? { columns } : await storedRows(this.server, load.batch);
      stored.push({ ...found, rounding });
    }
    return stored;
  }
}
