import { createHash, randomBytes } from 'node:crypto';
import { stemOf } from '../../catalog/catalog-paths.js';
import type { Account, Grant } from '../../catalog/catalog.js';
import { splitPath } from '../../model/path.js';
import type { Origin } from '../../pipeline/source.js';
import { quoteNode, quoteText } from '../../sql/quoting.js';
import { someOf } from '../../util/errors.js';
import type { Server } from '../server.js';
import { ServerError, tolerating } from '../status.js';
import { changeGrant, changeRole } from './grants.js';
import { namesIn } from './listing.js';
import { SUCCESSORS } from './privileges.js';
import { type AccountKind, MARKER_PREFIX } from './read-accounts.js';
import { CATALOG_STATUS, change, type CatalogStep } from './step.js';

const PATH_PRIVILEGES = ['READ_DATA', 'WRITE_DATA', 'READ_SCHEMA', 'WRITE_SCHEMA'];
/** The privileges of 1.3, and all those of earlier releases that each one allows. */
const SINCE_1_3: Readonly<Record<string, readonly string[]>> = {
  READ_DATA: ['READ_TIMESERIES'],
  READ_SCHEMA: ['READ_TIMESERIES'],
  WRITE_DATA: ['READ_TIMESERIES', 'INSERT_TIMESERIES', 'DELETE_TIMESERIES'],
  WRITE_SCHEMA: ['READ_TIMESERIES', 'CREATE_TIMESERIES', 'ALTER_TIMESERIES', 'DELETE_TIMESERIES'],
};

export function planAccounts(server: Server, { catalog }: Origin): CatalogStep {
  const { roles = [], users = [] } = catalog;
  if (roles.length + users.length === 0) return {};
  // Here, so that a dry run also tells of what is not granted.
  const fit = (kind: AccountKind, accounts: readonly Account[]): Account[] =>
    accounts.map((account) => ({ ...account, grants: grantable(server, kind, account) }));
  const [fitRoles, fitUsers] = [fit('role', roles), fit('user', users)];
  return {
    async afterData(): Promise<void> {
      await restoreAccounts(server, 'role', fitRoles);
      const created = await restoreAccounts(server, 'user', fitUsers);
      if (created.length === 0) return;
      server.warn(
        'NEW_PASSWORDS',
        `these users have random passwords; set each with ALTER USER name SET PASSWORD: ${created.join(', ')}`,
      );
    },
  };
}

/**
 * An account that exists is left alone, unless a restore made it and did not finish. A role of no other use marks that:
 * it is made before the account and dropped after the last grant. Returns the accounts that it restored.
 */
async function restoreAccounts(server: Server, kind: AccountKind, accounts: readonly Account[]): Promise<string[]> {
  const existing = new Set(namesIn(await server.list(`list ${kind}`)));
  const roles = new Set(namesIn(await server.list('list role')));
  const [restored, kept]: string[][] = [[], []];
  for (const account of accounts) {
    const { name } = account;
    const marker = MARKER_PREFIX + createHash('sha256').update(`${kind} ${name}`).digest('hex').slice(0, 20);
    if (existing.has(name) && !roles.has(marker)) {
      kept.push(name);
      continue;
    }
    await createRole(server, marker);
    await (kind === 'user' ? createUser(server, name) : createRole(server, name));
    for (const grant of account.grants) await changeGrant(server, 'grant', kind, name, grant);
    for (const role of account.roles?.filter((each) => roles.has(each)) ?? [])
      await changeRole(server, 'grant', name, role);
    await change(server, `drop role ${marker}`, 'tree', CATALOG_STATUS.noSuchRole);
    restored.push(name);
  }
  if (kept.length > 0)
    server.warn('TARGET_DIFFERS', `these ${kind}s exist on the target, and are left as they are: ${someOf(kept, 20)}`);
  return restored;
}

function createRole(server: Server, name: string): Promise<void> {
  return change(server, `create role ${quoteNode(name)}`, 'tree', CATALOG_STATUS.roleExists);
}

async function createUser(server: Server, name: string): Promise<void> {
  // The most that the server takes is 32 characters, and it may insist on one of each class.
  const password = `${randomBytes(21).toString('base64url')}aA1!`;
  const creation = server.run(async (session) => {
    try {
      await session.execute(`create user ${quoteNode(name)} ${quoteText(password)}`);
    } catch (error) {
      if (!(error instanceof ServerError)) throw error;
      // The server may quote the statement.
      throw new ServerError(
        error.failures.map((each) => ({ ...each, message: each.message.replaceAll(password, '...') })),
      );
    }
  });
  await tolerating(creation, CATALOG_STATUS.userExists);
}

/** An account's grants as this server takes them. A newer privilege is given only to one who held all that it allows. */
export function grantable(server: Server, kind: AccountKind, { name, grants }: Account): Grant[] {
  if (!server.supports('privilegesByKind')) return [...grants];
  const hasSuccessors = server.supports('systemPrivilege');
  const known = [...PATH_PRIVILEGES, ...(hasSuccessors ? Object.keys(SUCCESSORS) : Object.values(SUCCESSORS).flat())];
  const legal = grants.filter(({ path }) => path === undefined || isGrantablePath(path));
  const old = new Set(legal.filter(({ path, privilege }) => path !== undefined && !known.includes(privilege)));
  const given = legal.filter((grant) => !old.has(grant));
  const lost = new Set(old);
  for (const path of new Set(Array.from(old, (grant) => grant.path))) {
    for (const [privilege, parts] of Object.entries({ ...SINCE_1_3, ...(hasSuccessors && SUCCESSORS) })) {
      const held = [...old].filter((grant) => grant.path === path && parts.includes(grant.privilege));
      if (held.length < parts.length) continue;
      given.push({ privilege, path, ...(held.every(({ grantOption }) => grantOption) && { grantOption: true }) });
      for (const grant of held) lost.delete(grant);
    }
  }
  const warnOf = (left: readonly Grant[], cause: string): void => {
    const names = left.map(({ privilege, path }) => `${privilege} on ${String(path)}`).join(', ');
    if (names) server.warn('LEFT_OUT', `the ${kind} ${name} had ${names}, ${cause}; that is not granted`);
  };
  warnOf([...lost], 'which this server has only within a wider privilege');
  warnOf(
    grants.filter(({ path }) => path !== undefined && !isGrantablePath(path)),
    'but this server takes no wildcard there other than a last **',
  );
  return given;
}

/** 1.2 took any pattern. */
function isGrantablePath(path: string): boolean {
  return splitPath(stemOf(path)).every(({ text, quoted }) => quoted || !text.includes('*'));
}
