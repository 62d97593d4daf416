import { lastValueFrom, type Observable, type OperatorFunction, toArray } from 'rxjs';
import {
  type Batch,
  type Entity,
  fromSource,
  type JobEvent,
  type Origin,
  type Slice,
  type SummaryEvent,
  toSink,
} from '../../src/index.js';
import { concatBatches, sliceBatch } from '../../src/model/batch.js';
import { columnOf } from '../../src/model/column.js';
import { startingAt } from '../../src/model/row-key.js';
import { plainBatch } from './arbitraries.js';

export function originOf(entities: Entity[], changes: Partial<Origin> = {}): Origin {
  const server = { address: 'memory', version: '2.0.12', identity: 'memory' };
  const totals = { entities: entities.length };
  return {
    label: 'memory',
    identity: 'memory',
    server,
    precision: 'ms',
    selection: {},
    catalog: {},
    entities: () => entities,
    totals,

    ...changes,
  };
}

/** A source of one slice for each batch, which it gives `pageRows` rows at a time. */
export function fromBatches(
  batches: Batch[],
  { pageRows = 1000, ...changes }: Partial<Origin> & { pageRows?: number } = {},
): Observable<Slice> {
  async function* pages(batch: Batch) {
    for (let start = 0; start < batch.times.length; start += pageRows)
      yield sliceBatch(batch, start, Math.min(batch.times.length, start + pageRows));
  }
  return fromSource(async () => {
    const origin = originOf(
      batches.map(({ entity }) => entity),
      changes,
    );
    const slices = batches.map((batch): Slice => ({
      origin,
      entities: [batch.entity],
      ordered: true,
      read: ({ starts }) => startingAt(pages(batch), starts?.[0]),
    }));
    return { origin, slices: () => slices };
  });
}

/** A device with one DOUBLE series `v` and a row at each time. */
export function ramp(name: string, times: number[], valueAt = (time: number) => time / 4): Batch {
  return {
    entity: { kind: 'device', name, aligned: false, columns: [{ name: 'v', type: 'DOUBLE' }] },
    times: BigInt64Array.from(times, BigInt),
    columns: [columnOf('DOUBLE', times.map(valueAt))],
  };
}

export const range = (count: number, step = 1, start = 0) =>
  Array.from({ length: count }, (_, index) => start + index * step);

export async function finish(job: Observable<JobEvent>) {
  const events = await lastValueFrom(job.pipe(toArray()));
  const warnings = events.flatMap((event) => (event.type === 'warning' ? [event.message] : []));
  return { ...(events.at(-1) as SummaryEvent), warnings, events };
}

/** A sink that keeps every batch. */
export function into(batches: Batch[]): OperatorFunction<Slice, JobEvent> {
  return toSink(
    async (origin, { signal }) => {
      for await (const entity of origin.entities()) void entity;
      return {
        async write(slice) {
          for await (const batch of slice.read({ signal })) batches.push(batch);
        },
        finish: async () => ({}),
        close: async () => undefined,
      };
    },
    { parallel: 1 },
  );
}

/** All the rows of a source, entity by entity, in a form that compares bit for bit. */
export async function rowsOf(source: Observable<Slice>) {
  const batches: Batch[] = [];
  await finish(source.pipe(into(batches)));
  const entities = [...new Set(batches.map(({ entity }) => entity))];
  return entities.map((entity) => plainBatch(concatBatches(batches.filter((batch) => batch.entity === entity))));
}
