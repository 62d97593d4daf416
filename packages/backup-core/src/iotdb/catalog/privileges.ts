import { EVERY_PATH, stemOf } from '../../catalog/catalog-paths.js';
import type { Grant } from '../../catalog/catalog.js';
import type { Entity } from '../../model/entity.js';
import { isWithin } from '../../model/path.js';
import { someOf } from '../../util/errors.js';
import type { Server } from '../server.js';
import { tableGrants, treeGrants } from './read-accounts.js';

/** The privileges that later releases have in place of each group of earlier ones. */
export const SUCCESSORS: Readonly<Record<string, readonly string[]>> = {
  SECURITY: ['MANAGE_USER', 'MANAGE_ROLE'],
  SYSTEM: [
    'MANAGE_DATABASE',
    'EXTEND_TEMPLATE',
    'MAINTAIN',
    'USE_CQ',
    'USE_MODEL',
    'USE_PIPE',
    'USE_TRIGGER',
    'USE_UDF',
  ],
};

/** The other privileges that allow what one does. */
const ALSO_BY: Readonly<Partial<Record<string, readonly string[]>>> = {
  READ_DATA: ['WRITE_DATA'],
  READ_SCHEMA: ['WRITE_SCHEMA'],
  MANAGE_DATABASE: ['SYSTEM'],
  MANAGE_USER: ['SECURITY'],
  MANAGE_ROLE: ['SECURITY'],
  USE_CQ: ['SYSTEM'],
};

/** What the logged-in user may do, by its own grants and those of its roles. */
export class Privileges {
  private constructor(
    private readonly server: Server,
    /** Is taken to hold everything: the administrator, or any user of 1.2, which may not list its own grants. */
    readonly isUnchecked: boolean,
    private readonly grants: readonly Grant[],
  ) {}

  static async read(server: Server, withTables: boolean): Promise<Privileges> {
    const { user } = server.settings;
    if (!server.supports('privilegesByKind')) return new Privileges(server, true, []);
    // Later releases can rename the administrator, and list all its privileges.
    if (user === 'root' && !server.supports('systemPrivilege')) return new Privileges(server, true, []);
    const tree = await treeGrants(server, 'user', user);
    const listed = withTables ? [...tree, ...(await tableGrants(server, 'user', user))] : tree;
    return new Privileges(
      server,
      false,
      listed.map(([, grant]) => grant),
    );
  }

  /** Whether it holds a privilege on a series' path, or on all that `path.**` matches. */
  holds(privilege: string, pattern: string = EVERY_PATH): boolean {
    const covers = (path: string): boolean =>
      path === pattern || (path.endsWith('.**') && isWithin(pattern, stemOf(path)) && pattern !== stemOf(path));
    const names = [privilege, ...(ALSO_BY[privilege] ?? [])];
    return (
      this.isUnchecked ||
      this.grants.some((grant) => names.includes(grant.privilege) && grant.path !== undefined && covers(grant.path))
    );
  }

  /** Whether it holds a privilege, or if undefined any at all, on a table, a whole database or all of them. */
  holdsOnTables(privilege: string | undefined, database?: string, table?: string): boolean {
    if (this.isUnchecked || !this.server.supports('tablePrivileges')) return true;
    return this.grants.some(
      (grant) =>
        grant.path === undefined &&
        grant.privilege === (privilege ?? grant.privilege) &&
        (grant.database ?? database) === database &&
        (grant.table ?? table) === table,
    );
  }

  /** `SECURITY` grants anything. Before it, a user passes on only what it holds with the grant option. */
  mayGrant({ privilege, path, database, table }: Grant): boolean {
    if (this.holds('SECURITY')) return true;
    const passable = this.grants.filter((grant) => grant.grantOption && grant.privilege === privilege);
    const own = new Privileges(this.server, false, passable);
    return path === undefined ? own.holdsOnTables(privilege, database, table) : own.holds(privilege, path);
  }

  /** Those of these global privileges that it lacks, as this server calls them. */
  lacking(...privileges: string[]): string[] {
    const successors = this.server.supports('systemPrivilege') ? Object.entries(SUCCESSORS) : [];
    const names = privileges
      .filter((privilege) => !this.holds(privilege))
      .map((privilege) => successors.find(([, earlier]) => earlier.includes(privilege))?.[0] ?? privilege);
    return [...new Set(names)];
  }
}

/** Names what the user lacks for the first entity that it lacks something for. */
export async function firstLacking(
  server: Server,
  entities: AsyncIterable<Entity> | Iterable<Entity>,
  lackingFor: (held: Privileges, entity: Entity) => string[],
): Promise<string | undefined> {
  const held = await Privileges.read(server, server.hasTables);
  if (held.isUnchecked) return undefined;
  for await (const entity of entities) {
    const lacking = lackingFor(held, entity);
    if (lacking.length > 0) return someOf(lacking, 3);
  }
  return undefined;
}
