// A client that drains a workload's queries and decodes nothing: what an export costs the server alone.
// It prints the rows that came, and the seconds that they took once it was connected.
import type { Session } from '../../../packages/backup-core/dist/iotdb/session.js';
import { checkStatus } from '../../../packages/backup-core/dist/iotdb/status.js';
import {
  type Fields,
  itemsOf,
  type Struct,
  structOf,
  thrift,
} from '../../../packages/backup-core/dist/iotdb/wire/thrift.js';
import { connect } from '../client.js';
import type { Login } from '../servers/iotdb.js';
import { CONNECTIONS, drainingQueries } from './queries.js';
import { range, type Workload } from './workloads.js';

const FETCH_ROWS = thrift.i32(100_000);
const TIMEOUT_MS = thrift.i64(3_600_000n);

/** A block begins with its number of columns, a byte for each, and its number of rows. */
function rowsIn(blocks: Struct[number]): number {
  return (itemsOf(blocks) as Buffer[]).reduce((rows, block) => rows + block.readInt32BE(4 + block.readInt32BE()), 0);
}

async function drain(session: Session, sql: string): Promise<number> {
  const call = async (name: string, fields: Fields): Promise<Struct> => {
    const request = thrift.struct({ 1: session.id, 2: thrift.bytes(sql), ...fields });
    const reply = structOf(await session.connection.call(name, { 1: request }));
    checkStatus(reply[1]);
    return reply;
  };
  const statement = thrift.i64((await session.connection.call('requestStatementId', { 1: session.id })) as bigint);
  const first = await call('executeStatementV2', { 3: statement, 4: FETCH_ROWS, 5: TIMEOUT_MS });
  const query = thrift.i64(first[2] as bigint);
  let rows = rowsIn(first[13]);
  for (let more = first[14]; more === true;) {
    const fields = { 3: FETCH_ROWS, 4: query, 5: thrift.bool(true), 6: TIMEOUT_MS, 7: statement };
    const reply = await call('fetchResultsV2', fields);
    rows += rowsIn(reply[6]);
    more = reply[7];
  }
  await session.request('closeOperation', { 1: session.id, 2: query, 3: statement });
  return rows;
}

const [login, workload] = JSON.parse(process.argv[2]) as [Login, Workload];
const server = await connect(login);
const queries = drainingQueries(workload);
const start = performance.now();
let rows = 0;
const drainRest = async (session: Session): Promise<void> => {
  for (let sql; (sql = queries.shift());) {
    const drained = await drain(session, sql);
    rows += drained;
  }
};
await Promise.all(range(CONNECTIONS).map(() => server.run(drainRest, workload.dialect)));
console.log(rows, (performance.now() - start) / 1000);
server.close();
