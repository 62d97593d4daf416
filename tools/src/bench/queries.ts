import { chunksOf } from '../../../packages/backup-core/dist/util/async.js';
import { devicePath, range, seriesNames, TABLE, type Workload } from './workloads.js';

/** How many of the queries run at once. */
export const CONNECTIONS = 2;
/** Two queries of a million rows can fill the server's memory for results, and then wait for each other for good. */
const ROWS_A_TABLE_QUERY = 200_000;

/** Plain queries that together give every point of a workload once. */
export function drainingQueries(workload: Workload): string[] {
  if (workload.dialect === 'table') {
    const groups = chunksOf(range(workload.devices), Math.ceil(ROWS_A_TABLE_QUERY / workload.rows));
    const select = `select * from ${workload.database}.${TABLE}`;
    const among = (devices: number[]): string => devices.map((device) => `'d${device}'`).join();
    return groups.length === 1 ? [select] : groups.map((devices) => `${select} where machine in (${among(devices)})`);
  }
  const picks = chunksOf(seriesNames(workload), workload.seriesPerQuery);
  return chunksOf(range(workload.devices), workload.devicesPerQuery).flatMap((devices) => {
    const from = devices.map((device) => devicePath(workload, device)).join();
    const layout = workload.devicesPerQuery > 1 ? ' align by device' : '';
    return picks.map((names) => `select ${picks.length > 1 ? names.join() : '*'} from ${from}${layout}`);
  });
}
