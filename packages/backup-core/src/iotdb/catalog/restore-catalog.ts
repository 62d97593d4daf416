import type { Catalog } from '../../catalog/catalog.js';
import { checkCatalog } from '../../catalog/check-catalog.js';
import type { Origin } from '../../pipeline/source.js';
import { BackupError } from '../../util/errors.js';
import { warnOfEach } from '../../util/warnings.js';
import type { Server } from '../server.js';
import { Privileges } from './privileges.js';
import { notCarriedNotices } from './read-catalog.js';
import { planAccounts } from './restore-accounts.js';
import { planDatabases } from './restore-databases.js';
import { planQueries } from './restore-queries.js';
import { planTables, TargetTables } from './restore-tables.js';
import { planTemplates, type SetTemplate } from './restore-templates.js';
import { planTtl, type TtlChoice, type TtlStep } from './restore-ttl.js';
import type { CatalogStep } from './step.js';
import { tableTtl } from './table-ttl.js';
import { treeTtl } from './tree-ttl.js';

/** Either half may be repeated, broken off and planned again, or raced by other shards. */
export interface CatalogRestore {
  /** Databases, tables without their TTL, and templates. */
  beforeData(): Promise<void>;
  /** The template that is set at or above a path once `beforeData` has run. The caller activates devices. */
  templateOf(devicePath: string): SetTemplate | undefined;
  /** Where templates are set by then. */
  templatePaths(): Iterable<string>;
  readonly ttl: TtlStep;
  /** TTL, views, continuous queries, roles and users. */
  afterData(): Promise<void>;
}

/** Writes nothing, and refuses whatever could not be restored or would lose points. */
export async function planCatalogRestore(
  server: Server,
  origin: Origin,
  options: { readonly ttl?: TtlChoice },
): Promise<CatalogRestore> {
  const catalog = checkCatalog(origin.catalog);
  const withTtl = options.ttl !== 'skip';
  const [held, target] = await Promise.all([
    Privileges.read(server, (catalog.tableDatabases ?? catalog.roles ?? catalog.users) !== undefined),
    TargetTables.read(server),
  ]);
  checkAllowed(catalog, held);

  const databases = await planDatabases(server, origin, held);
  const tables = await planTables(server, origin, target, withTtl);
  const templates = await planTemplates(server, origin);
  const models = [
    await treeTtl(server, catalog, withTtl, held),
    await tableTtl(server, catalog, withTtl, target, held),
  ];
  const ttl = await planTtl(server, models, origin, options.ttl);
  const steps: CatalogStep[] = [
    ttl,
    databases,
    tables,
    templates,
    await planQueries(server, origin),
    planAccounts(server, origin),
  ];

  if (!withTtl && hasTtl(catalog)) server.warn('TTL', 'as --ttl skip asks, no TTL is restored');
  warnOfEach(server.warn, 'LEFT_OUT', notCarriedNotices(catalog));
  return {
    async beforeData(): Promise<void> {
      for (const step of steps) await step.beforeData?.();
    },
    templateOf: (devicePath) => templates.templateOf(devicePath),
    templatePaths: () => templates.paths(),
    ttl,
    async afterData(): Promise<void> {
      for (const step of steps) await step.afterData?.();
    },
  };
}

function hasTtl({ ttlRules = [], tableDatabases = [], tables = [] }: Catalog): boolean {
  return [...ttlRules, ...tableDatabases, ...tables].some(({ ttl }) => ttl !== undefined);
}

/** These steps come last, where a refusal would be found only after all the data. */
function checkAllowed({ continuousQueries = [], roles = [], users = [] }: Catalog, held: Privileges): void {
  const lacking = held.lacking(
    ...(continuousQueries.length > 0 ? ['USE_CQ'] : []),
    ...(roles.length + users.length > 0 ? ['MANAGE_USER', 'MANAGE_ROLE'] : []),
  );
  const barred = [...roles, ...users].flatMap(({ grants }) => grants).find((grant) => !held.mayGrant(grant));
  if (barred && lacking.length === 0) lacking.push(`${barred.privilege} with the grant option`);
  if (lacking.length === 0) return;
  throw new BackupError('ACCESS', `restoring continuous queries, users and roles needs ${lacking.join(' and ')}`, {
    hint: 'Grant that, or choose what to import with -i, --database or --table, which leaves them out.',
  });
}
