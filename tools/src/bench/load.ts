import {
  type Batch,
  type Column,
  type ColumnSchema,
  columnOf,
  type DataType,
  type Entity,
  fromSource,
  type Origin,
  type Slice,
  toServer,
} from '@tool/backup-core';
import { lastValueFrom } from 'rxjs';
import { chunksOf } from '../../../packages/backup-core/dist/util/async.js';
import { repeatCell, rowsWhere } from '../../../packages/backup-core/dist/model/column-rows.js';
import { spreadColumn } from '../../../packages/backup-core/dist/model/spread-column.js';
import type { BenchServer } from './bench-server.js';
import { Sensors, timesOf, typeOfSeries } from './sensors.js';
import { devicePath, groupOf, range, seriesNames, TABLE, type Workload } from './workloads.js';

const POINTS_PER_BATCH = 200_000;
const LABELS: readonly ColumnSchema[] = [
  { name: 'site', type: 'STRING', role: 'tag' },
  { name: 'machine', type: 'STRING', role: 'tag' },
  { name: 'model', type: 'STRING', role: 'attribute' },
];

/** For each device, what its rows belong to. */
function entitiesOf(workload: Workload): Entity[] {
  const { database, dialect, devices } = workload;
  const columnsOf = (device: number): ColumnSchema[] =>
    seriesNames(workload, device).map((name, index) => ({ name, type: typeOfSeries(index, workload) }));
  const names = { name: `${database}.${TABLE}`, database, table: TABLE, timeColumn: 'time' };
  const table: Entity = { kind: 'table', ...names, columns: [...LABELS, ...columnsOf(0)] };
  return range(devices).map((device) =>
    dialect === 'table'
      ? table
      : { kind: 'device', name: devicePath(workload, device), aligned: device % 2 === 1, columns: columnsOf(device) },
  );
}

/** The values of a series that has only every `period`th of these rows. */
function sparseColumn(sensors: Sensors, type: DataType, rows: Int32Array, index: number, period: number): Column {
  const places = rowsWhere(rows.length, (place) => rows[place] % period === index);
  return spreadColumn(
    sensors.read(
      type,
      places.map((place) => rows[place]),
    ),
    places,
    rows.length,
  );
}

function* batchesOf(
  workload: Workload,
  entity: Entity,
  device: number,
  firstRow: number,
  rowCount: number,
): Generator<Batch> {
  const { isSparse, series, values } = workload;
  const sensors = new Sensors(device + 1_000_003 * (firstRow + 1), values === 'noise');
  const labels = [groupOf(device), `d${device}`, `model ${device % 7}`];
  const step = values === 'blobs' ? 1 : Math.ceil(POINTS_PER_BATCH / entity.columns.length);
  for (let done = 0; done < rowCount; done += step) {
    const rows = new Int32Array(Math.min(step, rowCount - done)).map((_, index) => firstRow + done + index);
    const columns = entity.columns.map(({ type, role }, index) => {
      if (role) return repeatCell(columnOf(type, [labels[index]]), rows.length);
      return isSparse ? sparseColumn(sensors, type, rows, index, series) : sensors.read(type, rows);
    });
    yield { entity, times: timesOf(rows, workload), columns };
  }
}

/** Writes some rows of every device, by default all that the workload has, and flushes them to the server's files. */
export async function load(
  into: BenchServer,
  workload: Workload,
  firstRow = 0,
  rowCount = workload.rows,
): Promise<void> {
  const entities = entitiesOf(workload);
  const databases = [{ name: workload.database }];
  const isTable = workload.dialect === 'table';
  const origin: Origin = {
    label: workload.name,
    identity: workload.name,
    precision: 'ms',
    selection: {},
    catalog: isTable ? { tableDatabases: databases } : { databases },
    entities: () => new Set(entities),
    totals: { entities: new Set(entities).size },
  };
  const perSlice = isTable ? workload.devices : Math.ceil(POINTS_PER_BATCH / (workload.series * rowCount));
  const slices = chunksOf(range(workload.devices), perSlice).map((devices): Slice => ({
    origin,
    entities: [...new Set(devices.map((device) => entities[device]))],
    ordered: true,
    // eslint-disable-next-line @typescript-eslint/require-await -- a slice is read asynchronously
    async *read() {
      for (const device of devices) yield* batchesOf(workload, entities[device], device, firstRow, rowCount);
    },
  }));
  const source = fromSource(() => Promise.resolve({ origin, slices: () => slices }));
  await lastValueFrom(source.pipe(toServer({ ...into.login, ifExists: 'overwrite', writeAs: 'tablets' })));
  await into.server.execute('flush');
}
