import type { Batch } from '../../model/batch.js';
import { concatColumns, takeRows } from '../../model/column-rows.js';
import type { Column, DoubleColumn, FloatColumn } from '../../model/column.js';
import { describeValue } from '../../model/describe.js';
import type { ColumnSchema, Device } from '../../model/entity.js';
import { joinByTime } from '../../model/join.js';
import { MAX_TIME, MIN_TIME, type Precision } from '../../model/precision.js';
import { between } from '../../model/time-set.js';
import type { DeviceReader } from '../tree/device-reader.js';
import { changedValues, EncodingProbe, type FloatRules } from '../tree/lossy-encodings.js';
import { RefusedRows, type AcceptedAndRefused } from './conflicts.js';
import type { Load } from './load.js';
import type { LossyColumn } from './target-schema.js';

/** Parts a load into the rows that the target's declarations will keep as they are, and those that they would change. */
export async function splitByEncoding(
  { batch, target }: Load,
  rules: FloatRules,
  reader: DeviceReader,
  precision: Precision,
): Promise<AcceptedAndRefused> {
  const objections = new RefusedRows(batch, precision);
  for (const lossy of target.lossy) {
    const index = batch.entity.columns.findIndex(({ name }) => name === lossy.schema.name);
    if (index === -1) continue;
    const column = batch.columns[index];
    const { encoding = '', deadband } = lossy.schema.details ?? {};
    const object = (isLost: (row: number) => boolean, loss: string): void => {
      for (let row = 0; row < batch.times.length; row++) {
        if (column.nulls?.[row] || !isLost(row)) continue;
        objections.add(row, index, () => `is ${describeValue(column, row)}, and the target's ${loss}`);
      }
    };
    if (deadband) object(() => true, 'deadband would drop points');
    for (const isChanged of testsOf(lossy, rules)) {
      const { values } = column as FloatColumn | DoubleColumn;
      object((row) => isChanged(values[row]), `encoding ${encoding} would change it`);
    }
    if (encoding === 'SPRINTZ' && !lossy.isProbed && (await hasLongStep(batch, index, lossy.schema, reader)))
      object(() => true, 'encoding SPRINTZ would change values from there on');
  }
  return { toWrite: objections.rest(), refusal: objections.refusal() };
}

/** A value must outlast the flush, which uses the series' own places, and compaction, which uses the server's. */
function testsOf({ schema, places }: LossyColumn, rules: FloatRules): ((value: number) => boolean)[] {
  const all = new Set([rules.places, ...(places?.candidates ?? [])]);
  return [...all].flatMap((each) => changedValues(schema, { ...rules, places: each }) ?? []);
}

/** Compaction puts the values side by side with those that the series has, so the steps between the two count too. */
async function hasLongStep(batch: Batch, index: number, schema: ColumnSchema, reader: DeviceReader): Promise<boolean> {
  const { entity, times } = batch;
  const isDevice = entity.kind === 'device';
  const probe = new EncodingProbe(schema, undefined, isDevice);
  if (!isDevice) {
    probe.watch(batch.columns[index]);
    return probe.isChanged;
  }
  const series: Device = { ...entity, columns: [schema] };
  const [first, last] = [times[0], times[times.length - 1]];
  const before = await reader.measure(series, between(MIN_TIME, first - 1n));
  const after = await reader.measure(series, between(last + 1n, MAX_TIME));
  const incoming = async function* (): AsyncGenerator<Batch> {
    yield await Promise.resolve({ entity: series, times, columns: [batch.columns[index]] });
  };
  const streams = [incoming(), reader.device(series, between(before?.last ?? first, after?.first ?? last))];
  const sideBySide = joinByTime(
    { ...series, columns: [schema, schema] },
    streams.map((batches) => ({ entity: series, batches })),
  );
  for await (const { times: joined, columns } of sideBySide)
    probe.watch(overlay(columns[0], columns[1], joined.length));
  return probe.isChanged;
}

/** The values of `top`, and where it has none, those of `bottom`. */
function overlay(top: Column, bottom: Column, rows: number): Column {
  const picks = Int32Array.from({ length: rows }, (_, row) => (top.nulls?.[row] ? rows + row : row));
  return takeRows(concatColumns([top, bottom]), picks);
}
