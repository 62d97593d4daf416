import { FOREVER } from '../../catalog/catalog-paths.js';
import { type Catalog, definedName, type TableDefinition, type Ttl } from '../../catalog/catalog.js';
import { quoteIdentifier } from '../../sql/quoting.js';
import type { Server } from '../server.js';
import { isStatus, STATUS } from '../status.js';
import { listIfAllowed } from './listing.js';
import type { Privileges } from './privileges.js';
import { sqlTable } from './read-tables.js';
import { sqlTtl, type TargetTables } from './restore-tables.js';
import type { TtlModel, TtlSetting } from './restore-ttl.js';
import { change } from './step.js';

export async function tableTtl(
  server: Server,
  catalog: Catalog,
  withTtl: boolean,
  target: TargetTables,
  held: Privileges,
): Promise<TtlModel> {
  /** For each setting, what `alter` names. */
  const subjects = new Map<TtlSetting, string>();
  const byTable = new Map<string, TtlSetting>();
  const lacking = (place: string, database: string, table?: string): string | undefined =>
    held.holds('SYSTEM') || held.holdsOnTables('ALTER', database, table) ? undefined : `ALTER on ${place}`;
  const standing = (ttl: Ttl, own: Ttl | undefined): Pick<TtlSetting, 'ttl' | 'own' | 'inForce'> => ({
    ttl,
    own,
    inForce: own ?? FOREVER,
  });

  for (const table of withTtl ? (catalog.tables ?? []) : []) {
    if (table.view || table.ttl === undefined) continue;
    const [label, found] = [`table ${definedName(table)}`, await target.find(table.database, table.name)];
    const setting: TtlSetting = {
      label,
      ...standing(table.ttl, found?.ttl),
      lacking: lacking(label, table.database, table.name),
      findHidden: (time) => findOlder(server, found ?? table, time),
    };
    subjects.set(setting, `table ${sqlTable(table)}`);
    byTable.set(definedName(table), setting);
  }
  for (const { name, ttl } of withTtl ? (catalog.tableDatabases ?? []) : []) {
    if (ttl === undefined) continue;
    const label = `database ${name}`;
    // It is only what tables made later begin with, so it hides nothing.
    const findHidden = (): Promise<undefined> => Promise.resolve(undefined);
    const setting = {
      label,
      ...standing(ttl, target.databases.get(name)?.ttl),
      lacking: lacking(label, name),
      findHidden,
    };
    subjects.set(setting, `database ${quoteIdentifier(name)}`);
  }

  const defined = new Set(catalog.tables?.map(definedName));
  return {
    settings: [...subjects.keys()],
    mayDrop: target.databases.size > 0,
    async over(entity) {
      if (entity.kind === 'device') return undefined;
      const found = await target.find(entity.database, entity.table);
      const whenNew = defined.has(entity.name) ? undefined : target.databases.get(entity.database)?.ttl;
      return { now: (found ? found.ttl : whenNew) ?? FOREVER, setting: byTable.get(entity.name) };
    },
    async set(values) {
      for (const [setting, subject] of subjects) {
        const ttl = values.get(setting);
        if (ttl) await change(server, `alter ${subject} set properties ttl=${sqlTtl(ttl)}`, 'table');
      }
    },
  };
}

async function findOlder(server: Server, table: TableDefinition, time: bigint): Promise<string | undefined> {
  const column = quoteIdentifier(table.columns.find(({ category }) => category === 'TIME')?.name ?? 'time');
  const sql = `select ${column} from ${sqlTable(table)} where ${column} < ${time} limit 1`;
  const rows = await listIfAllowed(server, sql, 'table').catch((error: unknown) => {
    // Before the data, the table may not be there yet.
    if (isStatus(error, STATUS.noSuchDatabase, STATUS.noSuchTable)) return [];
    throw error;
  });
  if (!rows) return `${definedName(table)}, if any: this user may not read it`;
  return rows.length > 0 ? definedName(table) : undefined;
}
