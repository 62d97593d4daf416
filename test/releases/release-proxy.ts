import {
  decodeMessage,
  type Field,
  itemsOf,
  structOf,
  thrift,
  thriftTextOf,
} from '../../packages/backup-core/src/iotdb/wire/thrift.js';
import { ByteWriter } from '../../packages/backup-core/src/util/bytes.js';
import { meddlingProxy } from '../resilience/meddling-proxy.js';
import type { Login } from '../support/servers.js';

/** Releases that cannot run here: a proxy gives their answers, as read from their source, before a real 2.0.12. */

/** An answer to a statement, or undefined to leave it to the real server. */
type Answers = (sql: string) => Field | undefined;

const status = (code: number, message = '') => thrift.struct({ 1: thrift.i32(code), 2: thrift.bytes(message) });
export const answer = (code: number, message?: string) => thrift.struct({ 1: status(code, message) });

/** A listing of one TsBlock of TEXT columns. */
export function listing(names: string[], rows: string[][]): Field {
  const [TEXT, INT64_ARRAY, BINARY_ARRAY] = [5, 2, 3];
  const block = new ByteWriter(256);
  block.int(names.length);
  names.forEach(() => block.byte(TEXT));
  block.int(rows.length);
  for (const encoding of [INT64_ARRAY, ...names.map(() => BINARY_ARRAY)]) block.byte(encoding);
  block.repeat(0, 1 + 8 * rows.length);
  names.forEach((_, column) => {
    block.byte(0);
    for (const cell of rows.map((row) => Buffer.from(row[column]))) {
      block.int(cell.length);
      block.copy(cell);
    }
  });
  return thrift.struct({
    1: status(200),
    3: thrift.bytesList(names),
    6: thrift.bytesList(names.map(() => 'TEXT')),
    13: thrift.bytesList(rows.length > 0 ? [block.written()] : []),
  });
}

export async function releaseProxy(server: Login, version: string, answers: Answers = () => undefined) {
  const isBefore = (other: string) => version.localeCompare(other, 'en', { numeric: true }) < 0;
  const statements: string[] = [];
  const databaseTtls = new Map<string, string>();

  function answerTtl(sql: string): Field | undefined {
    if (sql === 'show all ttl') return listing(['Database', 'TTL'], [...databaseTtls]);
    if (!/^(un)?set ttl/.test(sql)) return undefined;
    const [, database, ttl] = /^(?:un)?set ttl to (\S+)(?: (\d+))?$/.exec(sql.replaceAll('`', '')) ?? [];
    if (!database || sql.startsWith('set') !== Boolean(ttl)) return answer(700, 'mismatched input');
    if (ttl) databaseTtls.set(database, ttl);
    else databaseTtls.delete(database);
    return answer(200);
  }

  function answerStatement(sql: string): Field | undefined {
    if (isBefore('1.3.3') && / ttl\b/.test(sql)) return answerTtl(sql);
    if (isBefore('2.0.8') && sql.startsWith('show disk_usage')) return answer(700, 'no viable alternative');
    if (isBefore('2.0.8') && sql === 'list user') return listing(['User'], [['root']]);
    return undefined;
  }

  /** Only a tablet's last time is looked at, and before 1.3.4 only whether it is too late. */
  function answerTablet(path: string, times: Buffer): Field | undefined {
    if (isBefore('2.0.8') && /["\s]./.test(path.replace(/`.*`/, ''))) return status(509, `${path} is not a legal path`);
    const last = times.length > 0 ? times.readBigInt64BE(times.length - 8) : 0n;
    const isFar = last > 10n ** 13n || (last < -(10n ** 13n) && !isBefore('1.3.4'));
    return isFar && isBefore('2.0.6') ? status(701, 'The timestamp is unexpectedly large') : undefined;
  }

  const login = await meddlingProxy(server, (name, call) => {
    if (name === 'getProperties') return thrift.struct({ 1: thrift.bytes(version), 3: thrift.bytes('ms') });
    if (!['insertTablet', 'executeStatementV2', 'openSession'].includes(name)) return undefined;
    const request = structOf(decodeMessage(call).body[1]);
    if (name === 'insertTablet') return answerTablet(thriftTextOf(request[2]), request[5] as Buffer);
    if (name === 'openSession') {
      const asksForTables = itemsOf(request[5]).some((pair) => thriftTextOf(itemsOf(pair)[1]) === 'table');
      return asksForTables && isBefore('2') ? answer(305, 'a test opened the table dialect on 1.x') : undefined;
    }
    const sql = thriftTextOf(request[2]);
    statements.push(sql);
    return answers(sql) ?? answerStatement(sql);
  });
  return { ...login, statements };
}
