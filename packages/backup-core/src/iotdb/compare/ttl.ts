import { FOREVER, isShorter, overlap, stemOf, TtlRules } from '../../catalog/catalog-paths.js';
import { type Catalog, definedName, type Ttl } from '../../catalog/catalog.js';
import { describeDuration } from '../../model/duration.js';
import type { DifferenceReport } from './report.js';
import { unlike } from './wording.js';

/**
 * Where the source's TTL hides its own points, import asks whether to skip it. So if `hidesPoints`, a server that has no
 * TTL in place of one is taken to have been restored so.
 */
export function compareTtl(wanted: Catalog, found: Catalog, hidesPoints: boolean, report: DifferenceReport): void {
  const compare = (name: string, own: Ttl = FOREVER, other: Ttl = FOREVER): void => {
    if (own !== other && other === FOREVER && hidesPoints)
      report.remark('the server has no TTL, as after --ttl skip, where the backup has one', name);
    else report.addToCatalog(name, unlike('its TTL', spell(own), spell(other)));
  };
  const [rules, held] = [TtlRules.of(wanted.ttlRules), TtlRules.of(found.ttlRules)];
  for (const [pattern, ttl] of rules) compare(pattern, ttl, held.inForce(pattern));
  for (const [pattern, ttl] of held) {
    const isOverSource = wanted.databases?.some(({ name }) => overlap(name, stemOf(pattern)));
    if (isOverSource && isShorter(ttl, rules.inForce(pattern)) && !rules.has(pattern))
      report.remark('the server has TTL rules that the backup lacks', pattern);
  }
  const databases = new Map(found.tableDatabases?.map((database) => [database.name, database]));
  for (const { name, ttl } of wanted.tableDatabases ?? []) {
    const database = databases.get(name);
    // It only says what later tables begin with, and import leaves it alone if the source has none.
    if (database && ttl !== undefined) compare(`the database ${name}`, ttl, database.ttl);
  }
  const tables = new Map(found.tables?.map((table) => [definedName(table), table]));
  for (const table of wanted.tables ?? []) {
    const other = tables.get(definedName(table));
    if (other) compare(`the ${table.view ? 'view' : 'table'} ${definedName(table)}`, table.ttl, other.ttl);
  }
}

function spell(ttl: Ttl): string | undefined {
  return ttl === FOREVER ? undefined : describeDuration(BigInt(ttl));
}
