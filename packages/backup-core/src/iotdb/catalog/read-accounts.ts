import { EVERY_PATH } from '../../catalog/catalog-paths.js';
import { type Account, type Catalog, type Grant, sortedBy } from '../../catalog/catalog.js';
import { quoteIdentifier, quoteNode } from '../../sql/quoting.js';
import type { Server } from '../server.js';
import { cellsOf, describeEach, listIfAllowed, namesIn } from './listing.js';

export type AccountKind = 'user' | 'role';

/** Begins the name of a role that exists only while an account is being restored. */
export const MARKER_PREFIX = 'restoring_';
const MARKER = new RegExp(`^${MARKER_PREFIX}[0-9a-f]{20}$`);

/** A grant, and the role that it comes through, or '' for none. */
type Listed = readonly [role: string, grant: Grant];

/** The users and roles that this user may see. The administrator is left out, since every server has its own. */
export async function readAccounts(server: Server): Promise<Pick<Catalog, 'users' | 'roles'>> {
  const listed = await listIfAllowed(server, 'list user');
  const ordinary = listed?.filter((row) => ('UserId' in row ? String(row.UserId) !== '0' : cellsOf(row)[0] !== 'root'));
  const roleNames = namesIn(await listIfAllowed(server, 'list role')).filter((name) => !MARKER.test(name));
  const listAgain = (kind: AccountKind) => (): Promise<string[]> => server.list(`list ${kind}`).then(namesIn);
  const roles = await describeEach(roleNames, listAgain('role'), async (name): Promise<Account> => {
    const grants = [...(await treeGrants(server, 'role', name)), ...(await tableGrants(server, 'role', name))];
    return { name, grants: inOrder(grants) };
  });
  const users = await describeEach(namesIn(ordinary), listAgain('user'), async (name): Promise<Account> => {
    const grants = [...(await treeGrants(server, 'user', name)), ...(await tableGrants(server, 'user', name))];
    const held = namesIn(await listIfAllowed(server, `list role of user ${quoteNode(name)}`));
    return { name, grants: inOrder(grants.filter(([role]) => role === '')), ...(held.length > 0 && { roles: held }) };
  });
  return { roles, users };
}

function inOrder(listed: readonly Listed[]): Grant[] {
  return sortedBy(
    listed.map(([, grant]) => grant),
    ({ path, database, table, privilege }) => JSON.stringify([path, database, table, privilege]),
  );
}

/** The global privileges, and those on paths. */
export async function treeGrants(server: Server, kind: AccountKind, name: string): Promise<Listed[]> {
  if (!server.supports('privilegesByKind')) return earlyGrants(server, kind, name);
  const rows = (await listIfAllowed(server, `list privileges of ${kind} ${quoteNode(name)}`)) ?? [];
  return rows
    .map(cellsOf)
    .map(([role, scope, privilege, option]) => [role, { privilege, path: scope || EVERY_PATH, ...optionOf(option) }]);
}

export async function tableGrants(server: Server, kind: AccountKind, name: string): Promise<Listed[]> {
  if (!server.supports('tablePrivileges')) return [];
  const rows = (await listIfAllowed(server, `list privileges of ${kind} ${quoteIdentifier(name)}`, 'table')) ?? [];
  return rows.map(cellsOf).flatMap(([role, scope, privilege, option]): Listed[] => {
    if (scope === '') return [];
    // Nothing in a scope is quoted, but a database's name has no dot.
    const dot = scope.indexOf('.');
    const [database, table] = [scope.slice(0, dot), scope.slice(dot + 1)];
    const place = { ...(database !== '*' && { database }), ...(table !== '*' && { table }) };
    return [[role, { privilege, ...place, ...optionOf(option) }]];
  });
}

/** Up to 1.2, a row reads `root.a.** : READ_TIMESERIES INSERT_TIMESERIES`, after the role in a user's listing. */
async function earlyGrants(server: Server, kind: AccountKind, name: string): Promise<Listed[]> {
  const rows = (await listIfAllowed(server, `list privileges ${kind} ${quoteNode(name)}`)) ?? [];
  return rows.map(cellsOf).flatMap((cells) => {
    const [role, text] = cells.length > 1 ? cells : ['', cells[0]];
    const colon = text.lastIndexOf(':');
    const path = text.slice(0, Math.max(colon, 0)).trim() || EVERY_PATH;
    return (text.slice(colon + 1).match(/\w+/g) ?? []).map((privilege): Listed => [role, { privilege, path }]);
  });
}

function optionOf(cell: string): { grantOption?: true } {
  return cell === 'true' ? { grantOption: true } : {};
}
