import type { Grant } from '../../catalog/catalog.js';
import { splitPath } from '../../model/path.js';
import { quoteIdentifier, quoteNode } from '../../sql/quoting.js';
import type { Server } from '../server.js';
import type { AccountKind } from './read-accounts.js';
import { sqlTable } from './read-tables.js';
import { CATALOG_STATUS, change } from './step.js';

type Verb = 'grant' | 'revoke';

const PREPOSITIONS = { grant: 'to', revoke: 'from' } as const;

export function changeGrant(server: Server, verb: Verb, kind: AccountKind, name: string, grant: Grant): Promise<void> {
  const { privilege, path } = grant;
  const option = grant.grantOption && verb === 'grant' ? ' with grant option' : '';
  const account = `${PREPOSITIONS[verb]} ${kind}`;
  if (path === undefined) {
    const sql = `${verb} ${privilege} on ${tablePlaceOf(grant)} ${account} ${quoteIdentifier(name)}${option}`;
    return change(server, sql, 'table');
  }
  const nodes = splitPath(path).map(({ text, quoted }, at) =>
    at === 0 || (!quoted && /^\*\*?$/.test(text)) ? text : quoteNode(text),
  );
  const sql = server.supports('privilegesByKind')
    ? `${verb} ${privilege} on ${nodes.join('.')} ${account} ${quoteNode(name)}${option}`
    : `${verb} ${kind} ${quoteNode(name)} privileges ${privilege} on ${nodes.join('.')}`;
  return change(server, sql, 'tree');
}

export function changeRole(server: Server, verb: Verb, user: string, role: string): Promise<void> {
  const word = server.supports('privilegesByKind') ? 'role ' : '';
  const sql = `${verb} ${word}${quoteNode(role)} ${PREPOSITIONS[verb]} ${quoteNode(user)}`;
  return change(server, sql, 'tree', CATALOG_STATUS.userHasRole, CATALOG_STATUS.userLacksRole);
}

function tablePlaceOf({ database, table }: Grant): string {
  if (database === undefined) return 'any';
  return table === undefined ? `database ${quoteIdentifier(database)}` : `table ${sqlTable({ database, name: table })}`;
}
