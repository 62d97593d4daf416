import { sqlPath } from '../../model/path.js';
import { formatPath, quoteNode } from '../../model/path.js';
import type { Selection } from '../../model/selection.js';
import type { Server } from '../server.js';

export function missingPrivileges(server: Server, selection: Selection): Promise<string[]> {
  return missingForReading(server, selection.paths.map((pattern) => formatPath(pattern.prefix)));
}

export async function missingForReading(server: Server, paths: readonly string[]): Promise<string[]> {
  const rows = await server.list(`list privileges of user ${quoteNode(server.settings.user)}`);
  const readsAll = rows.some((row) => row.Scope === 'root.**' && row.Privileges === 'READ_DATA');
  return readsAll || server.settings.user === 'root' ? [] : paths.map((path) => `READ_DATA on ${sqlPath(path)}.**`);
}
