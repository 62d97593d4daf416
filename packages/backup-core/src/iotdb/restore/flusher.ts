import { chunksOf } from '../../util/async.js';
import { nearestAncestor } from '../../catalog/catalog-paths.js';
import type { Entity } from '../../model/entity.js';
import { readDatabases } from '../catalog/read-tree.js';
import type { Server } from '../server.js';
import { flush, readRegions } from '../pipe/regions.js';
import type { PipeScope } from '../pipe/scope.js';
import { isStatus, STATUS } from '../status.js';

const DATABASES_A_STATEMENT = 200;

/** Has the server write what it holds in memory to its files. */
export class Flusher {
  /** False once the server has said that this user may not flush. */
  isAllowed: boolean = true;

  constructor(private readonly server: Server) {}

  /** Only the databases of these entities, which spares the others on a live server. False if it is not allowed. */
  async flush(entities: Iterable<Entity>): Promise<boolean> {
    if (!this.isAllowed) return false;
    try {
      for (const scope of await this.scopesOf([...entities]))
        await flush(this.server, scope, await readRegions(this.server, [scope]));
    } catch (error) {
      if (!isStatus(error, STATUS.noPermission)) throw error;
      this.isAllowed = false;
    }
    return this.isAllowed;
  }

  private async scopesOf(entities: readonly Entity[]): Promise<PipeScope[]> {
    const hasDevices = entities.some(({ kind }) => kind === 'device');
    const listed = new Set(hasDevices ? (await readDatabases(this.server)).map(({ name }) => name) : []);
    const databases = { tree: new Set<string>(), table: new Set<string>() };
    for (const entity of entities) {
      if (entity.kind !== 'device') {
        databases.table.add(entity.database);
        continue;
      }
      const database = nearestAncestor(entity.name, listed);
      if (database !== undefined) databases.tree.add(database);
      // A user who is not shown a database that it writes to may not flush either.
      else this.isAllowed = false;
    }
    return (['tree', 'table'] as const).flatMap((dialect) =>
      chunksOf([...databases[dialect]], DATABASES_A_STATEMENT).map((some) => ({
        dialect,
        databases: some,
        isAll: false,
      })),
    );
  }
}
