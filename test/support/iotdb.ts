import { createHash } from 'node:crypto';
import { Server } from '../../packages/backup-core/src/iotdb/server.js';
import { writeTablets } from '../../packages/backup-core/src/iotdb/tree/write-tablets.js';
import { rowsWhere } from '../../packages/backup-core/src/model/column-rows.js';
import { bytesAt, columnOf, isBytesColumn, type Value } from '../../packages/backup-core/src/model/column.js';
import type { DataType } from '../../packages/backup-core/src/model/data-type.js';
import { sqlPath } from '../../packages/backup-core/src/sql/quoting.js';
import { chunksOf } from '../../packages/backup-core/src/util/async.js';
import { afterThisFile } from './clean-up.js';
import type { Login } from './servers.js';

export async function open({ host, port, user, password }: Login): Promise<Server> {
  const settings = { endpoints: [{ host, port }], user, password, patienceMs: 20_000 };
  const server = await Server.connect(settings, new AbortController().signal);
  afterThisFile(() => server.close());
  return server;
}

/** Runs statements; those that begin with `table:` in the table dialect. */
export async function run(server: Server, ...statements: string[]) {
  for (const text of statements) {
    await server.execute(text.replace(/^table: /, ''), text.startsWith('table: ') ? 'table' : 'tree');
  }
}

export async function lines(server: Server, text: string) {
  const rows = await server.list(text.replace(/^table: /, ''), text.startsWith('table: ') ? 'table' : 'tree');
  return rows.map((row) => Object.values(row).join('|')).sort();
}

export async function erase(server: Server) {
  const names = async (sql: string, column: string) =>
    (await server.list(sql)).map((row) => `\`${String(row[column]).replaceAll('`', '``')}\``);
  for (const name of await names('show cqs', 'CQId')) await run(server, `drop cq ${name}`);
  for (const name of await names('list user', 'User')) if (name !== '`root`') await run(server, `drop user ${name}`);
  for (const name of await names('list role', 'Role')) await run(server, `drop role ${name}`);
  for (const { Database } of await server.list('show databases', 'table'))
    if (Database !== 'information_schema') await run(server, `table: drop database "${Database}"`);
  if ((await lines(server, 'show databases')).length > 0) await run(server, 'drop database root.**');
  for (const name of await names('show schema templates', 'TemplateName'))
    await run(server, `drop schema template ${name}`);
  for (const { Device } of await server.list('show all ttl'))
    await run(server, `unset ttl from ${Device}`).catch(() => undefined);
  if ((await lines(server, 'show all ttl')).join() !== 'root.**|INF') throw new Error('a TTL rule is left');
}

/** Writes rows of `[time, ...values]` to a device, by tablet. `columns` maps names to types. */
export async function write(
  server: Server,
  name: string,
  columns: Record<string, DataType>,
  rows: [bigint, ...Value[]][],
  aligned = false,
) {
  const schema = Object.entries(columns).map(([column, type]) => ({ name: column, type }));
  const batch = {
    entity: { kind: 'device' as const, name, aligned, columns: schema },
    times: BigInt64Array.from(rows, ([time]) => time),
    columns: schema.map(({ type }, index) =>
      columnOf(
        type,
        rows.map((row) => row[index + 1] ?? null),
      ),
    ),
  };
  await writeTablets(server, [batch], aligned);
}

/**
 * What a server holds under a path, by plain queries that share nothing with the export's own reading:
 * for each series its declaration, and the number and a hash of its points.
 */
export async function contentsOf(server: Server, path = 'root') {
  const contents: Record<string, string> = {};
  for (const { Device, IsAligned } of await server.list(`show devices ${path}.**`))
    contents[String(Device)] = `aligned ${IsAligned}`;
  const series = await server.list(`show timeseries ${path}.**`);
  for (const group of chunksOf(series, 100)) {
    const hashes = new Map(group.map((row) => [String(row.Timeseries), { count: 0, hash: createHash('sha256') }]));
    const select = [...hashes.keys()].map((each) => sqlPath(each).slice('root.'.length));
    await server.run(async (session) => {
      for await (const { names, columns, times } of session.query(`select ${select.join(',')} from root`)) {
        columns.forEach((column, index) => {
          const entry = hashes.get(names[index])!;
          const rows = rowsWhere(times.length, (row) => !column.nulls?.[row]);
          const cells = Array.from(rows, (row) => {
            const value = isBytesColumn(column) ? bytesAt(column, row).toString('hex') : column.values[row];
            return `${times[row]}=${Object.is(value, -0) ? '-0' : value};`;
          });
          entry.count += rows.length;
          entry.hash.update(cells.join(''));
        });
      }
    });
    for (const { Timeseries, Tags, Attributes, ...declaration } of group) {
      const { count, hash } = hashes.get(String(Timeseries))!;
      const labels = [Tags, Attributes].map((listed) => String(listed).slice(2, -2).split('","').sort());
      contents[String(Timeseries)] =
        `${count} points ${hash.digest('hex').slice(0, 16)} ${JSON.stringify([declaration, labels])}`;
    }
  }
  return contents;
}
