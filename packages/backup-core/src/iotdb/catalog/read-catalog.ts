import type { Catalog } from '../../model/catalog.js';
import type { Selection } from '../../model/selection.js';
import type { Server } from '../server.js';

export async function readCatalog(server: Server, _selection: Selection, _notices: string[]): Promise<Catalog> {
  return { databases: (await server.list('show databases')).map((row) => ({ name: String(row.Database) })) };
}
