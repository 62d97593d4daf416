import { Server } from '../../packages/backup-core/dist/iotdb/server.js';
import type { Login } from './servers/iotdb.js';

/** A connection for plain SQL. */
export function connect({ host, port, user, password }: Login): Promise<Server> {
  const settings = { endpoints: [{ host, port }], user, password, patienceMs: 120_000 };
  return Server.connect(settings, new AbortController().signal);
}

/** As our commands and the official tools take them. */
export function loginFlags({ host, port, user, password }: Login): string[] {
  return ['-h', host, '-p', String(port), '-u', user, '-pw', password];
}
