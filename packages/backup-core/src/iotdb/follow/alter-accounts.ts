import { isDeepStrictEqual } from 'node:util';
import type { Account } from '../../catalog/catalog.js';
import { quoteNode } from '../../sql/quoting.js';
import type { Both } from '../../util/both.js';
import { changeGrant, changeRole } from '../catalog/grants.js';
import type { HeldNames } from '../catalog/held-names.js';
import { type AccountKind, readAccounts } from '../catalog/read-accounts.js';
import { grantable } from '../catalog/restore-accounts.js';
import { CATALOG_STATUS, change } from '../catalog/step.js';
import type { Server } from '../server.js';
import { STATUS } from '../status.js';
import type { SchemaChange } from './schema-change.js';

/** Changes and drops the users and roles that the copy created. New ones have been restored by then. */
export async function alterAccounts(server: Server, changes: SchemaChange, held: HeldNames): Promise<void> {
  for (const [kind, part] of [
    ['user', 'users'],
    ['role', 'roles'],
  ] as const) {
    const altered = changes.altered(part, held);
    const present = altered.length > 0 ? (await readAccounts(server))[part] : undefined;
    for (const { from, to } of altered) {
      const found = present?.find(({ name }) => name === from.name);
      if (found && to) await alterAccount(server, kind, found, { from, to });
      else if (found)
        await change(
          server,
          `drop ${kind} ${quoteNode(from.name)}`,
          'tree',
          STATUS.noSuchUser,
          CATALOG_STATUS.noSuchRole,
        );
    }
  }
}

async function alterAccount(
  server: Server,
  kind: AccountKind,
  found: Account,
  { from, to }: Both<Account>,
): Promise<void> {
  const { name } = to;
  const [was, is] = [grantable(server, kind, from), grantable(server, kind, to)];
  for (const grant of found.grants) {
    const isSame = (other: unknown): boolean => isDeepStrictEqual(grant, other);
    if (was.some(isSame) && !is.some(isSame)) await changeGrant(server, 'revoke', kind, name, grant);
  }
  // Revoking on a path also revokes on those below it, so all are given again.
  for (const grant of is) await changeGrant(server, 'grant', kind, name, grant);
  for (const role of found.roles ?? [])
    if (from.roles?.includes(role) && !to.roles?.includes(role)) await changeRole(server, 'revoke', name, role);
  for (const role of to.roles ?? []) if (!found.roles?.includes(role)) await changeRole(server, 'grant', name, role);
}
