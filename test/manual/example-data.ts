import type { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { contentsOf, lines, run } from '../support/iotdb.js';

const FIRST_TIME = Date.UTC(2024, 2, 1);
const HOUR = 3_600_000;

/** A row an hour, from 1 to 3 March 2024. */
function hourly(valuesAt: (hour: number) => string) {
  return Array.from({ length: 72 }, (_, hour) => `(${FIRST_TIME + hour * HOUR}, ${valuesAt(hour)})`).join();
}

/** What the manual's examples take `db1` to hold. */
export async function fillExampleServer(server: Server) {
  for (const [pump, rpm] of [
    ['pump1', 1450],
    ['pump2', 1390],
  ] as const) {
    await run(
      server,
      `create timeseries root.plant.${pump}.rpm INT32`,
      `create timeseries root.plant.${pump}.flow DOUBLE`,
      `insert into root.plant.${pump}(time, rpm, flow) values ${hourly((hour) => `${rpm + hour}, ${12.5 + hour}`)}`,
    );
  }
  for (const turbine of ['north.t1', 'south.t2'])
    await run(server, `insert into root.farm.${turbine}(time, power) values ${hourly((hour) => `${hour}.5`)}`);
  await run(
    server,
    'table: create database factory',
    'table: create table factory.readings (site string tag, rpm int32 field, operator string field)',
    `table: insert into factory.readings(time, site, rpm, operator) values ${hourly((hour) => `'north', ${hour}, 'Kim'`)}`,
  );
}

/** The whole tree, and the example's table. */
export async function exampleContentsOf(server: Server) {
  const tree = Object.entries(await contentsOf(server)).sort();
  return JSON.stringify([tree, await lines(server, 'table: select * from factory.readings')], null, 1);
}
