import { isDeepStrictEqual } from 'node:util';
import { sqlPattern, stemOf } from '../../catalog/catalog-paths.js';
import type { Template } from '../../catalog/catalog.js';
import type { SeriesDetails } from '../../model/entity.js';
import { quoteNode, quoteText, sqlPath } from '../../sql/quoting.js';
import type { Both } from '../../util/both.js';
import { ignoreWarnings } from '../../util/warnings.js';
import type { HeldNames } from '../catalog/held-names.js';
import { readTemplates } from '../catalog/read-tree.js';
import { declarationOf, withKnownCodecs } from '../catalog/restore-templates.js';
import { CATALOG_STATUS, change } from '../catalog/step.js';
import { missingForReading } from '../catalog/visibility.js';
import { columnsBeyond } from '../restore/survey.js';
import type { Server } from '../server.js';
import { STATUS } from '../status.js';
import type { SchemaChange } from './schema-change.js';

/** Alters and drops what a restore would leave as it is. The restore that follows creates what is then missing. */
export async function alterTree(
  server: Server,
  changes: SchemaChange,
  held: HeldNames,
  withTtl: boolean,
): Promise<void> {
  const { noSuchPath } = CATALOG_STATUS;
  for (const { from } of changes.altered('logicalViews', held))
    await change(server, `delete view ${sqlPath(from.path)}`, 'tree', noSuchPath);
  for (const { from, to } of changes.relabelled) {
    const later = new Map(to.columns.map(({ name, details }) => [name, details]));
    for (const { name, details = {} } of from.columns)
      await relabel(server, `${sqlPath(to.name)}.${quoteNode(name)}`, { from: details, to: later.get(name) ?? {} });
  }
  // A template grows when a device is written to, so one that the target had must grow too.
  for (const { from, to } of changes.altered('templates', new Set())) await extendTemplate(server, from, to);
  for (const { from, to } of changes.altered('templates', held)) await withdrawTemplate(server, from, to);
  for (const { from, to } of withTtl ? changes.altered('ttlRules', new Set()) : []) {
    const rule = server.supports('ttlPatterns')
      ? `from ${sqlPattern(from.pattern)}`
      : `to ${sqlPath(stemOf(from.pattern))}`;
    if (!to) await change(server, `unset ttl ${rule}`, 'tree', noSuchPath, STATUS.noSuchDatabase);
  }
  for (const { from, to } of changes.altered('databases', held))
    if (!to && !from.implied) await dropIfEmpty(server, from.name);
}

async function dropIfEmpty(server: Server, database: string): Promise<void> {
  const path = sqlPath(database);
  // The server lists only the series that the user may see.
  if ((await missingForReading(server, [database])).length > 0) return;
  if ((await server.list(`show timeseries ${path}.** limit 1`)).length > 0) return;
  if ((await server.list(`show databases ${path}`)).length > 0)
    await change(server, `drop database ${path}`, 'tree', CATALOG_STATUS.noSuchPath);
}

async function relabel(server: Server, path: string, { from, to }: Both<SeriesDetails>): Promise<void> {
  if (isDeepStrictEqual(from, to)) return;
  const kinds = ['tags', 'attributes'] as const;
  const lost = kinds.flatMap((kind) =>
    Object.keys(from[kind] ?? {}).filter((key) => !Object.hasOwn(to[kind] ?? {}, key)),
  );
  if (lost.length > 0) await change(server, `alter timeseries ${path} drop ${lost.map(quoteText).join()}`, 'tree');
  const clauses = kinds.flatMap((kind) => {
    const pairs = Object.entries(to[kind] ?? {}).map((pair) => pair.map(quoteText).join('='));
    return pairs.length > 0 ? [`${kind}(${pairs.join()})`] : [];
  });
  if (to.alias !== undefined && to.alias !== from.alias) clauses.unshift(`alias=${quoteNode(to.alias)}`);
  if (clauses.length > 0) await change(server, `alter timeseries ${path} upsert ${clauses.join(' ')}`, 'tree');
}

/** Whether it has only gained series, or places. Its alignment is unknown while no device uses it. */
function isKept(from: Template, to: Template | undefined): to is Template {
  if (!to || (from.aligned ?? to.aligned) !== (to.aligned ?? from.aligned)) return false;
  const declared = new Set(to.columns.map(declarationOf));
  return from.columns.every((column) => declared.has(declarationOf(column)));
}

async function readTemplate(server: Server, name: string): Promise<Template | undefined> {
  return (await readTemplates(server, () => true))?.find((template) => template.name === name);
}

async function extendTemplate(server: Server, from: Template, to: Template | undefined): Promise<void> {
  const found = isKept(from, to) ? await readTemplate(server, from.name) : undefined;
  if (!found || !to) return;
  const { columns } = withKnownCodecs(server, to, ignoreWarnings);
  const added = columnsBeyond({ columns }, found).map(declarationOf);
  if (added.length > 0)
    await change(server, `alter schema template ${quoteNode(to.name)} add (${added.join()})`, 'tree');
}

/** The server refuses to unset a template that other devices use, and to drop one that is set elsewhere. */
async function withdrawTemplate(server: Server, from: Template, to: Template | undefined): Promise<void> {
  const name = quoteNode(from.name);
  const staying = isKept(from, to) ? to.setOn : undefined;
  const { templateNotSet, metadata, noSuchPath } = CATALOG_STATUS;
  const harmless = [templateNotSet, metadata, noSuchPath, STATUS.templateInUse];
  for (const path of from.setOn.filter((each) => !staying?.includes(each)))
    await change(server, `unset schema template ${name} from ${sqlPath(path)}`, 'tree', ...harmless);
  if (staying) return;
  await change(server, `drop schema template ${name}`, 'tree', metadata);
  if (await readTemplate(server, from.name))
    server.warn(
      'NOT_REMOVED',
      `the target keeps the device template ${from.name}, which it uses for devices of its own`,
    );
}
