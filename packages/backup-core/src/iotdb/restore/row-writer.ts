import { allDone } from '../../model/async.js';
import { type Batch, withoutEmptyRows } from '../../model/batch.js';
import { sameCell } from '../../model/column.js';
import { describePlace } from '../../model/describe.js';
import { BackupError, refused, within } from '../../model/errors.js';
import { seriesPath } from '../../model/path.js';
import type { Server } from '../server.js';
import { ServerError } from '../status.js';
import { storedRows } from '../tables/stored-rows.js';
import { writeTableRows } from '../tables/write-table.js';
import { DeviceReader } from '../tree/device-reader.js';
import { EncodingProbe, rounds } from '../tree/lossy-encodings.js';
import { storedPoints } from '../tree/stored-points.js';
import { writeTablets } from '../tree/write-tablets.js';
import { findUnstored, type IfExists, reconcile, type Refusal, type Stored } from './conflicts.js';
import type { Landing } from './target-schema.js';

export const CONFLICT_HINT = 'Choose with --if-exists overwrite or keep, or set such rows aside with --error-output.';
const LOSSY_HINT = 'Drop that series on the target, or import it elsewhere with --rename.';
const SERVER_HINT = 'Other rows may be stored. With --error-output the job carries on and saves the refused ones.';

/** Rows of one entity on their way to the server, in key order. */
export interface Load {
  readonly batch: Batch;
  readonly landing: Landing;
  /** `overwrite` also where there is known to be nothing to compare with. */
  readonly rule: IfExists;
}

/** Throws, unless the rows can be set aside. */
export type Refuse = (refusal: Refusal, hint: string) => Promise<void>;

/** Stores rows under the conflict rule, and makes sure that none was dropped or changed. */
export class RowWriter {
  existingPoints: number = 0;
  keptPoints: number = 0;
  /** Some value reads back a last bit off until the server flushes. */
  needsFlush: boolean = false;
  private readonly reader: DeviceReader;

  constructor(private readonly server: Server) {
    this.reader = new DeviceReader(server, 1);
  }

  /** No two loads are of one entity. */
  async write(loads: readonly Load[], refuse: Refuse): Promise<void> {
    const compared = loads.filter(({ rule }) => rule !== 'overwrite');
    const stored = await this.stored(compared);
    const ready: Load[] = [];
    for (const load of loads) {
      let batch: Batch | undefined = load.batch;
      if (load.rule !== 'overwrite') {
        const outcome = reconcile(batch, stored[compared.indexOf(load)], load.rule);
        this.existingPoints += outcome.existingPoints;
        this.keptPoints += outcome.keptPoints;
        if (outcome.refusal) await refuse(outcome.refusal, CONFLICT_HINT);
        batch = outcome.toWrite;
      }
      if (batch?.entity.kind === 'device') batch = withoutEmptyRows(batch);
      const endangered = batch && findEndangered(batch, load.landing);
      if (endangered) await refuse(endangered, LOSSY_HINT);
      else if (batch) ready.push({ ...load, batch });
      // A tablet leaves out a series that has no value, and so would not create it.
      const { pending } = load.landing;
      if (pending?.isPending && batch?.columns.some(({ nulls }) => nulls?.includes(0) === false))
        await pending.create();
    }
    const kindOf = ({ landing: { entity } }: Load): string =>
      entity.kind === 'device' ? String(entity.aligned) : entity.name;
    const requests = [...new Set(ready.map(kindOf))].map((kind) => ready.filter((load) => kindOf(load) === kind));
    await allDone(requests.map((request) => this.send(request, refuse)));
  }

  private async send(loads: readonly Load[], refuse: Refuse): Promise<void> {
    const [{ landing, batch }] = loads;
    try {
      if (landing.entity.kind === 'device')
        await writeTablets(
          this.server,
          loads.map((load) => load.batch),
          landing.entity.aligned,
        );
      else for (const load of loads) await writeTableRows(this.server, load.batch);
    } catch (error) {
      if (!(error instanceof ServerError) || error.code !== 'REFUSED') throw within(batch.entity.name, error);
      if (loads.some((load) => load.landing.pending?.isPending)) {
        // The server may be set to create nothing by itself.
        for (const load of loads) await load.landing.pending?.create(true);
        await this.send(loads, refuse);
      } else if (loads.length > 1) for (const load of loads) await this.send([load], refuse);
      else await refuse(await this.explain(loads[0], error), SERVER_HINT);
      return;
    }
    for (const load of loads) load.landing.pending?.written();
    const rounded = loads.filter((load) => load.landing.lossy.some(rounds));
    for (const [index, stored] of (await this.stored(rounded)).entries()) {
      const sent = rounded[index].batch;
      const changed = findUnstored(sent, stored, "the target's encoding rounds it");
      if (changed) await refuse(changed, LOSSY_HINT);
      this.needsFlush ||= sent.columns.some((column, place) =>
        sent.times.some((_, row) => !column.nulls?.[row] && !sameCell(column, row, stored.columns[place], row)),
      );
    }
  }

  /** A refused request can be half stored, so the server is asked which rows it has. */
  private async explain(load: Load, error: ServerError): Promise<Refusal> {
    const whole = {
      rows: load.batch,
      cause: `${describePlace(load.batch, 0)} and the rows after it: ${error.message}`,
    };
    try {
      const [stored] = await this.stored([load]);
      return findUnstored(load.batch, stored, error.message) ?? whole;
    } catch (cause) {
      if (cause instanceof BackupError && cause.code === 'REFUSED') return whole;
      throw cause;
    }
  }

  private async stored(loads: readonly Load[]): Promise<Stored[]> {
    const ofDevices = loads.filter(({ batch }) => batch.entity.kind === 'device');
    const points = await storedPoints(
      this.reader,
      ofDevices.map(({ batch }) => batch),
    );
    const stored: Stored[] = [];
    for (const load of loads) {
      const rounding = new Set(load.landing.lossy.filter(rounds).map(({ name }) => name));
      stored.push(
        load.batch.entity.kind === 'device'
          ? { columns: points[ofDevices.indexOf(load)], rounding }
          : await storedRows(this.server, load.batch),
      );
    }
    return stored;
  }
}

/** Losses that show only after a flush must be foreseen. */
function findEndangered(batch: Batch, { lossy }: Landing): Refusal | undefined {
  for (const schema of lossy) {
    const index = batch.entity.columns.findIndex(({ name }) => name === schema.name);
    if (index === -1) continue;
    const probe = new EncodingProbe(schema);
    probe.watch(batch.columns[index]);
    const isDropped = schema.details?.deadband !== undefined && probe.hasValues;
    if (!isDropped && (rounds(schema) || !probe.isChanged)) continue;
    const loss = isDropped
      ? 'deadband would drop points'
      : `encoding ${schema.details?.encoding ?? ''} would change values`;
    return {
      rows: batch,
      cause: `${seriesPath(batch.entity.name, schema.name)} from time ${batch.times[0]}: the target's ${loss}`,
    };
  }
  return undefined;
}

export const stopAtRefusal: Refuse = ({ cause }, hint) => Promise.reject(refused(cause, hint));
