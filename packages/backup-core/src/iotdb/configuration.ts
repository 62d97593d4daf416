import { collect } from '../util/async.js';
import { valueAt } from '../model/column.js';
import type { Server } from './server.js';
import { isStatus, STATUS } from './status.js';

/** What a server says of itself. */

/** Its settings by name. Empty if the release has no such listing, or the user lacks SYSTEM. */
export async function readConfiguration(server: Server): Promise<ReadonlyMap<string, string>> {
  if (!server.hasTables) return new Map();
  try {
    const rows = await server.list('show all configuration', 'table');
    return new Map(rows.map((row) => [String(row.name), String(row.value ?? row.default_value)]));
  } catch (error) {
    if (isStatus(error, STATUS.syntax, STATUS.semantic, STATUS.noPermission)) return new Map();
    throw error;
  }
}

/** Its clock, in epoch milliseconds. A release that cannot be asked is taken to agree with this machine. */
export async function readClock(server: Server): Promise<number> {
  try {
    const [page] = await server.run((session) => collect(session.query('show current_timestamp')));
    // The answer is in milliseconds whatever the server's precision is.
    return Number(valueAt(page.columns[0], 0));
  } catch (error) {
    if (isStatus(error, STATUS.syntax)) return Date.now();
    throw error;
  }
}
