import { nearestAncestor, overlap } from '../../catalog/catalog-paths.js';
import { type Catalog, definedName, type TableDefinition, type Template } from '../../catalog/catalog.js';
import { noteIn } from '../../catalog/tree-notes.js';
import { sqlPath } from '../../sql/quoting.js';
import { ignoreWarnings, warnOfEach } from '../../util/warnings.js';
import { Privileges } from '../catalog/privileges.js';
import { readContinuousQueries } from '../catalog/read-catalog.js';
import { readDatabases, readLogicalViews, readTemplates } from '../catalog/read-tree.js';
import { withKnownCodecs } from '../catalog/restore-templates.js';
import { propertyNotices } from '../catalog/step.js';
import type { Server } from '../server.js';
import { compareAccounts } from './compare-accounts.js';
import { storageDifferences } from './declarations.js';
import type { DifferenceReport } from './report.js';
import { NOT_ON_SERVER, quoted, unlike } from './wording.js';

/** All of a catalog but its TTL. `found` is what `readCounterpart` gave. What only the server has was made since. */
export async function compareCatalog(
  server: Server,
  wanted: Catalog,
  found: Catalog,
  report: DifferenceReport,
): Promise<void> {
  await compareDatabases(server, wanted, report);
  await compareTemplates(server, wanted, report);
  compareTableDatabases(server, wanted, found, report);
  compareTables(wanted, found, report);
  await compareLogicalViews(server, wanted, report);
  if (!wanted.continuousQueries && !wanted.users && !wanted.roles) return;
  const held = await Privileges.read(server, false);
  const mayCompare = (what: string, ...privileges: string[]): boolean => {
    const lacking = held.lacking(...privileges);
    if (lacking.length > 0)
      server.warn(
        'NOT_COMPARED',
        `${what} are not compared, since ${server.settings.user} lacks ${lacking.join(' and ')}`,
      );
    return lacking.length === 0;
  };
  if (wanted.continuousQueries && mayCompare('continuous queries', 'USE_CQ'))
    await compareQueries(server, wanted, report);
  if ((wanted.users ?? wanted.roles) && mayCompare('users and roles', 'MANAGE_USER', 'MANAGE_ROLE'))
    await compareAccounts(server, wanted, report);
}

/** Import keeps the databases that it finds, so only one that is wholly absent is a difference. */
async function compareDatabases(server: Server, wanted: Catalog, report: DifferenceReport): Promise<void> {
  const databases = wanted.databases?.filter(({ implied }) => !implied) ?? [];
  if (databases.length === 0) return;
  const held = new Map((await readDatabases(server)).map((database) => [database.name, database]));
  for (const database of databases) {
    const { name } = database;
    const same = held.get(name);
    if (same) warnOfEach(server.warn, 'TARGET_DIFFERS', propertyNotices(name, database, same));
    else if ([...held.keys()].some((other) => overlap(other, name)))
      report.remark('the server has other databases around or inside these', name);
    else report.addToCatalog(`the database ${name}`, [NOT_ON_SERVER]);
  }
}

async function compareTemplates(server: Server, wanted: Catalog, report: DifferenceReport): Promise<void> {
  if (!wanted.templates) return;
  const listed = await readTemplates(server, () => true);
  if (!listed) {
    server.warn('NOT_COMPARED', `device templates are not compared, since ${server.settings.user} may not list them`);
    return;
  }
  const held = new Map(listed.map((template) => [template.name, template]));
  for (const template of wanted.templates.map((each) => withKnownCodecs(server, each, ignoreWarnings)))
    report.addToCatalog(`the device template ${template.name}`, templateDifferences(template, held.get(template.name)));
}

/** Its alignment shows only in its devices, and is compared there. */
function templateDifferences({ columns, setOn }: Template, found: Template | undefined): string[] {
  if (!found) return [NOT_ON_SERVER];
  const held = new Map(found.columns.map((column) => [column.name, column]));
  const ofSeries = columns.flatMap((column) => {
    const other = held.get(column.name);
    if (!other) return `${column.name} is not on the server`;
    return [
      ...unlike(column.name, column.type, other.type),
      ...storageDifferences(column, column.details ?? {}, other),
    ];
  });
  const paths = new Set(found.setOn);
  const unset = setOn.filter((path) => nearestAncestor(path, paths) === undefined);
  return [...ofSeries, ...unset.map((path) => `the server has not set it on ${path}`)];
}

function compareTableDatabases(server: Server, wanted: Catalog, found: Catalog, report: DifferenceReport): void {
  const held = new Map(found.tableDatabases?.map((database) => [database.name, database]));
  for (const database of wanted.tableDatabases ?? []) {
    const same = held.get(database.name);
    if (same) warnOfEach(server.warn, 'TARGET_DIFFERS', propertyNotices(database.name, database, same));
    else report.addToCatalog(`the database ${database.name}`, [NOT_ON_SERVER]);
  }
}

/** A table that is missing, and the types of a table's columns, are reported with its rows. */
function compareTables(wanted: Catalog, found: Catalog, report: DifferenceReport): void {
  const held = new Map(found.tables?.map((table) => [definedName(table), table]));
  for (const table of wanted.tables ?? []) {
    const [name, other] = [definedName(table), held.get(definedName(table))];
    if (table.view) report.addToCatalog(`the view ${name}`, viewDifferences(table, other));
    else if (other) report.addToCatalog(`the table ${name}`, definitionDifferences(table, other));
    const timeOf = ({ columns }: TableDefinition): unknown => columns.find(({ category }) => category === 'TIME')?.name;
    if (other && timeOf(table) !== timeOf(other)) report.remark('the time column has another name on the server', name);
  }
}

/** A note on the tree depends on which devices a job took, so it may differ where nothing is wrong. */
function definitionDifferences(table: TableDefinition, other: TableDefinition): string[] {
  const held = new Map(other.columns.map((column) => [column.name, column]));
  const ofComment = (what: string, own: string | undefined, comment: string | undefined): string[] =>
    own === undefined || noteIn(own) ? [] : unlike(what, quoted(own), quoted(comment));
  return [
    ...ofComment('its comment', table.comment, other.comment),
    ...unlike('need_last_cache', String(table.needLastCache ?? true), String(other.needLastCache ?? true)),
    ...table.columns
      .filter(({ name }) => held.has(name))
      .flatMap(({ name, comment }) => ofComment(`the comment of ${name}`, comment, held.get(name)?.comment)),
  ];
}

function viewDifferences(view: TableDefinition, other: TableDefinition | undefined): string[] {
  if (!other?.view) return [NOT_ON_SERVER];
  const pathOf = (each: TableDefinition): string =>
    `${String(each.view?.path)}${each.view?.restrict ? ' RESTRICT' : ''}`;
  const spell = ({ name, type, category, from = name }: TableDefinition['columns'][number]): string =>
    `${type} ${category}${from === name ? '' : ` from ${from}`}`;
  const held = new Map(other.columns.map((column) => [column.name.toLowerCase(), column]));
  const ofColumns = view.columns.flatMap((column) => {
    const found = other.columns.find(({ name }) => name === column.name) ?? held.get(column.name.toLowerCase());
    if (!found) return `${column.name} is not on the server`;
    // A field that the server found by itself has capitals, and is restored as one that comes from that measurement.
    const isSame = column.type === found.type && (column.from ?? column.name) === (found.from ?? found.name);
    return isSame && column.category === found.category ? [] : unlike(column.name, spell(column), spell(found));
  });
  return [...unlike('its path', pathOf(view), pathOf(other)), ...ofColumns, ...definitionDifferences(view, other)];
}

async function compareLogicalViews(
  server: Server,
  { logicalViews = [] }: Catalog,
  report: DifferenceReport,
): Promise<void> {
  const paths = logicalViews.map(({ path }) => sqlPath(path));
  const held = new Map((await readLogicalViews(server, paths)).map(({ path, source }) => [path, source]));
  for (const { path, source } of logicalViews)
    report.addToCatalog(
      `the view ${path}`,
      held.has(path) ? unlike('its source', source, held.get(path)) : [NOT_ON_SERVER],
    );
}

async function compareQueries(server: Server, wanted: Catalog, report: DifferenceReport): Promise<void> {
  const { continuousQueries } = await readContinuousQueries(server);
  const held = new Map(continuousQueries?.map(({ name, statement }) => [name, statement]));
  for (const { name, statement } of wanted.continuousQueries ?? []) {
    const found = held.get(name);
    const differences = found === undefined ? [NOT_ON_SERVER] : unlike('its text', quoted(statement), quoted(found));
    report.addToCatalog(`the continuous query ${name}`, differences);
  }
}
