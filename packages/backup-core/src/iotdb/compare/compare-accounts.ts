import type { Account, Catalog, Grant } from '../../catalog/catalog.js';
import { type AccountKind, readAccounts } from '../catalog/read-accounts.js';
import { grantable } from '../catalog/restore-accounts.js';
import type { Server } from '../server.js';
import type { DifferenceReport } from './report.js';
import { NOT_ON_SERVER } from './wording.js';

/** Each user and role must have what import would give it on this server. More was granted since. */
export async function compareAccounts(server: Server, wanted: Catalog, report: DifferenceReport): Promise<void> {
  const found = await readAccounts(server);
  const compare = (kind: AccountKind, accounts: readonly Account[] = [], listed: readonly Account[] = []): void => {
    const held = new Map(listed.map((account) => [account.name, account]));
    for (const account of accounts) {
      const other = held.get(account.name);
      const differences = other ? lacking(server, kind, account, other) : [NOT_ON_SERVER];
      report.addToCatalog(`the ${kind} ${account.name}`, differences);
    }
  };
  compare('role', wanted.roles, found.roles);
  compare('user', wanted.users, found.users);
}

function lacking(server: Server, kind: AccountKind, account: Account, other: Account): string[] {
  const held = new Set(other.grants.flatMap((grant) => [spell(grant), spell({ ...grant, grantOption: undefined })]));
  const unheld = account.grants.some((grant) => !held.has(spell(grant)));
  const grants = unheld ? grantable(server, kind, account).map(spell) : [];
  const roles = (account.roles ?? []).filter((role) => !other.roles?.includes(role));
  const absent = [...grants.filter((grant) => !held.has(grant)), ...roles.map((role) => `the role ${role}`)];
  return absent.length > 0 ? [`on the server it lacks ${absent.join(', ')}`] : [];
}

function spell({ privilege, path, database, table, grantOption }: Grant): string {
  const place = path ?? (database === undefined ? 'any table' : `${database}.${table ?? '*'}`);
  return `${privilege} on ${place}${grantOption ? ' with the grant option' : ''}`;
}
