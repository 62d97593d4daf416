import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Device } from '@tool/backup-core';
import type { Server } from '../../../packages/backup-core/dist/iotdb/server.js';
import { writeTablets } from '../../../packages/backup-core/dist/iotdb/tree/write-tablets.js';
import { quantile, timeCommand } from './measure.js';
import { decimal } from './report.js';
import { Sensors, timesOf, typeOfSeries } from './sensors.js';
import { complaintIn, type Trial } from './trial.js';
import { range } from './workloads.js';

const DATABASE = 'root.bench_writer';
const DEVICE: Device = {
  kind: 'device',
  name: `${DATABASE}.d0`,
  aligned: false,
  columns: range(10).map((index) => ({ name: `s${index}`, type: typeOfSeries(index) })),
};
const PAUSE_MS = 5;
const WARM_UP_WRITES = 3000;
const ALONE_MS = 4000;
const THROTTLED_SECONDS = 15;

/** An application that stores one row at a time. */
class Writer {
  private readonly sensors: Sensors = new Sensors(1);
  private row: number = 0;

  constructor(private readonly server: Server) {}

  /** Gives the milliseconds that it took. */
  async write(): Promise<number> {
    const rows = Int32Array.of(this.row++);
    const columns = DEVICE.columns.map(({ type }) => this.sensors.read(type, rows));
    const start = performance.now();
    await writeTablets(this.server, [{ entity: DEVICE, times: timesOf(rows), columns }], false);
    return performance.now() - start;
  }

  async during<T>(work: Promise<T>): Promise<{ result: T; latencies: number[] }> {
    const ended = work.then(
      () => true,
      () => true,
    );
    const latencies: number[] = [];
    do latencies.push(await this.write());
    while (!(await Promise.race([ended, sleep(PAUSE_MS, false)])));
    return { result: await work, latencies };
  }
}

/** Gives the points a second of some exports, from the start of each command to its end. */
async function exportRate(trial: Trial, runs: number, ...flags: string[]): Promise<number> {
  const folder = trial.folder('beside-writer');
  let seconds = 0;
  for (let run = 0; run < runs; run++) {
    const finished = await timeCommand(trial.exportCommand(folder, ['-c', 'LZ4', ...flags]), trial.lab.scratch);
    if (!finished.succeeded) throw new Error(`the export beside the writer failed: ${complaintIn(finished.output)}`);
    seconds += finished.seconds;
    rmSync(folder, { recursive: true });
  }
  return (runs * trial.workload.points) / seconds;
}

/** Reports a writer's latency, alone and beside exports. Gives the throttled export's rate over the one asked for. */
export async function liveWriter(trial: Trial, runs: number): Promise<number> {
  const { source, report } = trial.lab;
  const writer = new Writer(source.server);
  const observe = async (label: string, work: () => Promise<number>): Promise<number> => {
    await trial.settle();
    const { result: rate, latencies } = await writer.during(work());
    const percentiles = [0.5, 0.99].map((fraction) => decimal(quantile(latencies, fraction), 2));
    report.row(label, latencies.length, ...percentiles, decimal(rate, 0));
    return rate;
  };
  await source.server.execute(`create database ${DATABASE}`);
  try {
    for (let count = 0; count < WARM_UP_WRITES; count++) await writer.write();
    const title = `A live writer beside an export of ${trial.workload.name}`;
    report.table(title, 'Writer', 'Writes', 'Median ms', '99th percentile ms', 'Points exported a second');
    await observe('alone', () => sleep(ALONE_MS, NaN));
    await observe('beside an unthrottled export', () => exportRate(trial, runs));
    const asked = Math.ceil(trial.workload.points / THROTTLED_SECONDS);
    const held = await observe(`beside \`--max-rate ${asked}\``, () => exportRate(trial, 1, '--max-rate', `${asked}`));
    return held / asked;
  } finally {
    await source.server.execute(`drop database ${DATABASE}`);
  }
}
