import { EVERY_PATH, FOREVER, TtlRules } from '../../catalog/catalog-paths.js';
import { type LogicalView, sortedBy, type Template, type TreeDatabase } from '../../catalog/catalog.js';
import { isDataType } from '../../model/data-type.js';
import type { ColumnSchema } from '../../model/entity.js';
import { formatPath, isWithin, parsePath } from '../../model/path.js';
import type { PathPattern } from '../../selection/pattern.js';
import { quoteNode, sqlPath } from '../../sql/quoting.js';
import { refused } from '../../util/errors.js';
import type { ListedRow } from '../listed-rows.js';
import type { Server } from '../server.js';
import { cellsOf, describeEach, eachRow, listIfAllowed, mapInLanes, namesIn, propertiesOf } from './listing.js';

export async function readDatabases(server: Server): Promise<TreeDatabase[]> {
  const rows = await listIfAllowed(server, server.hasTables ? 'show databases details' : 'show databases');
  return (rows ?? []).map((row) => ({ name: String(row.Database), ...propertiesOf(row) }));
}

/** The rules that this user is shown. If `isWhole`, those are all. */
export async function readTtlRules(server: Server): Promise<{ rules: TtlRules; isWhole: boolean }> {
  const listed = ((await listIfAllowed(server, 'show all ttl')) ?? []).map(cellsOf);
  const rules = new TtlRules();
  if (!server.supports('ttlPatterns')) {
    for (const [database, ttl] of listed) if (/^\d+$/.test(ttl)) rules.set(database, ttl).set(`${database}.**`, ttl);
    return { rules, isWhole: true };
  }
  for (const [pattern, ttl] of listed) rules.set(pattern, ttl);
  const isWhole = rules.has(EVERY_PATH);
  // Every server has this row, whether or not anyone set a rule.
  if (rules.get(EVERY_PATH) === FOREVER) rules.delete(EVERY_PATH);
  return { rules, isWhole };
}

/** A user is not shown the rules above the paths that it may read, but each device shows the TTL that it gets. */
export async function addInheritedTtl(
  server: Server,
  rules: TtlRules,
  patterns: readonly PathPattern[],
): Promise<void> {
  for (const pattern of patterns) {
    const prefix = formatPath(pattern.prefix);
    for (const sql of pattern.toSql()) {
      for await (const row of eachRow(server, `show devices ${sql}`)) {
        const [device, ttl] = [String(row.Device), String(row['TTL(ms)'])];
        if (rules.inForce(device) === ttl) continue;
        const isBelow = device !== prefix && isWithin(device, prefix) && rules.governing(device) === undefined;
        rules.set(isBelow ? `${prefix}.**` : device, ttl);
      }
    }
  }
}

/** The templates whose paths are `wanted`, or undefined if this user may not list templates. */
export async function readTemplates(
  server: Server,
  wanted: (setOn: readonly string[]) => boolean,
): Promise<Template[] | undefined> {
  const listed = await listIfAllowed(server, 'show schema templates');
  if (!listed) return undefined;
  const listAgain = (): Promise<string[]> => server.list('show schema templates').then(namesIn);
  const templates = await describeEach(namesIn(listed), listAgain, async (name): Promise<Template[]> => {
    const setOn = await readTemplatePaths(server, name);
    if (!wanted(setOn)) return [];
    const nodes = await server.list(`show nodes in schema template ${quoteNode(name)}`);
    const columns = sortedBy(
      nodes.map((row) => seriesOf(name, row)),
      (column) => column.name,
    );
    return [{ name, ...(await alignmentUnder(server, setOn)), columns, setOn }];
  });
  return templates.flat();
}

export async function readTemplatePaths(server: Server, name: string): Promise<string[]> {
  return namesIn(await server.list(`show paths set schema template ${quoteNode(name)}`));
}

function seriesOf(template: string, row: ListedRow): ColumnSchema {
  const [node, type, encoding, compressor] = cellsOf(row);
  if (!isDataType(type)) throw refused(`${node} of the device template ${template} has the type ${type}`);
  return { name: parsePath(node)[0], type, details: { encoding, compressor } };
}

async function alignmentUnder(server: Server, paths: readonly string[]): Promise<{ aligned?: boolean }> {
  for (const pattern of paths.flatMap((path) => [`${sqlPath(path)}.**`, sqlPath(path)])) {
    const device = (await server.list(`show devices ${pattern} limit 1`)).at(0);
    if (device) return { aligned: String(device.IsAligned) === 'true' };
  }
  return {};
}

/** `patterns` are SQL, and match series. */
export async function readLogicalViews(server: Server, patterns: readonly string[]): Promise<LogicalView[]> {
  const listings = await mapInLanes(patterns, (pattern) => listIfAllowed(server, `show view ${pattern}`));
  return listings
    .flatMap((rows) => rows ?? [])
    .map((row) => ({ path: String(row.Timeseries), source: String(row.Source) }));
}
