import type { Observable } from 'rxjs';
import * as changing from '../pipeline/columns/change-columns.js';
import type { ColumnChanges } from '../pipeline/columns/column-changes.js';
import * as own from '../pipeline/own/from-own.js';
import type { OwnBatches, OwnRows } from '../pipeline/own/own-entities.js';
import * as reading from '../pipeline/read.js';
import type { Slice } from '../pipeline/source.js';
import type { Stage } from '../pipeline/stages.js';
import { errorForPrograms, forPrograms, messageForPrograms } from './for-programs.js';

/** How a program gives rows of its own, changes their columns, and reads them. */

/**
 * A source of your own rows, for one or more devices and tables. A value that does not fit its type fails the job.
 *
 * ```ts
 * const rows = [{ time: new Date(), values: { celsius: 20.5 } }];
 * await summaryOf(fromRows({ device: 'root.lab.oven', columns: { celsius: 'DOUBLE' }, rows }).pipe(toServer(server)));
 * ```
 */
export function fromRows(entities: OwnRows | readonly OwnRows[], options?: own.OwnSourceOptions): Observable<Slice> {
  return forPrograms(own.fromRows(entities, options));
}

/** As `fromRows`, and faster, for values that are in typed arrays already. */
export function fromBatches(
  entities: OwnBatches | readonly OwnBatches[],
  options?: own.OwnSourceOptions,
): Observable<Slice> {
  return forPrograms(own.fromBatches(entities, options));
}

/**
 * A stage that drops, retypes and adds columns. Templates and table definitions follow.
 *
 * ```ts
 * const kg = { type: 'DOUBLE', from: ['tonnes'], value: (tonnes: Value) => Number(tonnes) * 1000 } as const;
 * changeColumns({ drop: ['debug'], retype: { rpm: 'INT64' }, add: { kg } });
 * ```
 */
export function changeColumns(changes: ColumnChanges): Stage {
  const stage = changing.changeColumns(changes);
  return (slices) => slices.pipe(stage, forPrograms);
}

/**
 * The batches of a source, for `for await`. Each is fetched only when the loop asks for it, and the source is closed
 * before the loop is left, also by `break` or a throw. The arrays of a batch must not be changed.
 */
export async function* readBatches(
  source: Observable<Slice>,
  options: reading.ReadOptions = {},
): AsyncGenerator<reading.TimedBatch> {
  try {
    yield* reading.readBatches(source, {
      signal: options.signal,
      onWarning: (warning) => options.onWarning?.({ ...warning, message: messageForPrograms(warning.message) }),
    });
  } catch (error) {
    throw errorForPrograms(error);
  }
}

/**
 * As `readBatches`, with an object for each row, which is several times slower.
 *
 * ```ts
 * for await (const { entity, time, values } of readRows(fromServer(server))) console.log(entity.name, time, values);
 * ```
 */
export function readRows(source: Observable<Slice>, options?: reading.ReadOptions): AsyncGenerator<reading.Row> {
  return reading.rowsOfBatches(readBatches(source, options));
}
