import type { Device, Entity } from '../../../model/entity.js';
import { splitSeriesPath } from '../../../model/path.js';
import type { Origin } from '../../../pipeline/source.js';
import { appendTo } from '../../../util/collections.js';
import { Privileges } from '../../catalog/privileges.js';
import { readLogicalViews } from '../../catalog/read-tree.js';
import type { Server } from '../../server.js';
import { obstacleToDeleting } from '../../tables/delete-rows.js';
import { listDefinitions } from '../../tables/list-definitions.js';

/** Where a server can be asked to delete whole rows. */
export class DeletionLimits {
  /** `tableNames` are by database, and include those to come. `views` has a logical view of each device that has any. */
  private constructor(
    private readonly tableNames: ReadonlyMap<string, readonly string[]>,
    private readonly views: ReadonlyMap<string, string>,
    private readonly held: Privileges,
  ) {}

  static async read(server: Server, origin: Origin): Promise<DeletionLimits> {
    const tableNames = new Map<string, string[]>();
    for (const entities of [origin.entities(), origin.otherShards?.() ?? []]) {
      for await (const entity of entities)
        if (entity.kind === 'table') appendTo(tableNames, entity.database, entity.table);
    }
    const listing = tableNames.size > 0 ? await listDefinitions(server, undefined, () => false) : undefined;
    for (const { database, name } of listing?.names ?? []) appendTo(tableNames, database, name);
    const views = (await readLogicalViews(server, ['root.**'])).map(
      ({ path }) => [splitSeriesPath(path)[0], path] as const,
    );
    return new DeletionLimits(tableNames, new Map(views), await Privileges.read(server, false));
  }

  /** Undefined if there is none. */
  obstacleToRows(entity: Entity): string | undefined {
    if (entity.kind !== 'device') return obstacleToDeleting(entity, this.tableNames.get(entity.database) ?? []);
    const view = this.views.get(entity.name);
    return view && `the server would delete whole rows, and so from the source of the view ${view}`;
  }

  mayWriteAllOf({ name }: Device): boolean {
    return this.held.holds('WRITE_DATA', `${name}.**`);
  }
}
