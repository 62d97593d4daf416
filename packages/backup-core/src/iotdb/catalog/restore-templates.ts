import { lineage, nearestAncestor } from '../../catalog/catalog-paths.js';
import type { Template } from '../../catalog/catalog.js';
import type { ColumnSchema } from '../../model/entity.js';
import type { Origin } from '../../pipeline/source.js';
import { quoteNode, sqlPath } from '../../sql/quoting.js';
import { BackupError, refused, someOf } from '../../util/errors.js';
import { retrying } from '../../util/retry.js';
import type { Warn } from '../../util/warnings.js';
import type { Server } from '../server.js';
import { isStatus } from '../status.js';
import { declareSeries } from '../tree/declare-series.js';
import { readTemplatePaths, readTemplates } from './read-tree.js';
import { CATALOG_STATUS, change, type CatalogStep } from './step.js';

/** How long another shard may take to finish setting a template. */
const RACE_PATIENCE_MS = 10_000;

export interface SetTemplate {
  readonly name: string;
  readonly aligned: boolean;
  readonly columns: readonly ColumnSchema[];
}

export interface TemplateStep extends CatalogStep {
  templateOf(devicePath: string): SetTemplate | undefined;
  paths(): Iterable<string>;
}

export async function planTemplates(server: Server, { catalog }: Origin): Promise<TemplateStep> {
  const wanted = (catalog.templates ?? []).map((template) => withKnownCodecs(server, template, server.warn));
  const listed = await readTemplates(server, () => true);
  if (!listed && wanted.length > 0) {
    throw new BackupError('ACCESS', `this user may not restore the device template ${wanted[0].name}`, {
      hint: 'Import as root, or with -se false to get ordinary series.',
    });
  }
  const existing = new Map(listed?.map((template) => [template.name, template]));
  const byName = new Map(wanted.map((template) => [template.name, template]));
  const asSet = ({ name, aligned, columns }: Template): SetTemplate => ({
    name,
    aligned: aligned ?? byName.get(name)?.aligned ?? false,
    columns,
  });
  const setAt = new Map(listed?.flatMap((template) => template.setOn.map((path) => [path, asSet(template)])));
  const above = new Map(
    [...setAt].flatMap(([path, { name }]) => Array.from(lineage(path), (each) => [each, { path, name }])),
  );

  const settings: [path: string, template: SetTemplate][] = [];
  for (const template of wanted) {
    const found = existing.get(template.name);
    if (found) checkSame(server, template, found);
    for (const path of template.setOn) {
      const holder = nearestAncestor(path, setAt) ?? '';
      const other = setAt.has(holder) ? { path: holder, name: setAt.get(holder)?.name } : above.get(path);
      if (other && other.name !== template.name) {
        throw refused(
          `the device template ${template.name} cannot be set on ${path}, since the target has ${String(other.name)} on ${other.path}`,
          'Restore elsewhere with --rename, or unset the template on the target.',
        );
      }
      if (!other) settings.push([path, asSet(found ?? template)]);
      else if (!holder)
        server.warn('TARGET_DIFFERS', notSet(template.name, path, `the target has it on ${other.path}`));
    }
  }
  for (const [path, template] of settings) if (!(await hasSeries(server, path))) setAt.set(path, template);
  const missing = wanted.filter(({ name }) => !existing.has(name));
  const unsure = missing
    .filter(({ aligned, columns }) => aligned === undefined && columns.length > 0)
    .map(({ name }) => name);
  if (unsure.length > 0)
    server.warn(
      'TARGET_DIFFERS',
      `only a device shows whether its template is aligned, so these are restored as not aligned: ${someOf(unsure)}`,
    );

  return {
    templateOf: (device) => (setAt.size > 0 ? setAt.get(nearestAncestor(device, setAt) ?? '') : undefined),
    paths: () => setAt.keys(),
    async beforeData(): Promise<void> {
      for (const template of missing) await createTemplate(server, template);
      for (const [path, template] of settings) {
        if (await setTemplate(server, template.name, path)) {
          setAt.set(path, template);
        } else {
          setAt.delete(path);
          server.warn('TARGET_DIFFERS', notSet(template.name, path, 'the target has series there'));
        }
      }
    },
  };
}

/** Replaces an encoding or compressor that is not given, or that this server lacks, as for an ordinary series. */
export function withKnownCodecs(server: Server, template: Template, warn: Warn): Template {
  const columns = template.columns.map((column) => {
    const { series, change: difference } = declareSeries(server, column, false, undefined);
    if (difference !== undefined)
      warn('TARGET_DIFFERS', `${column.name} of the device template ${template.name} is declared ${difference}`);
    return { ...column, details: { ...column.details, encoding: series.encoding, compressor: series.compressor } };
  });
  return { ...template, columns };
}

function notSet(template: string, path: string, cause: string): string {
  return `the device template ${template} is not set on ${path}, since ${cause}; other devices there get ordinary series`;
}

/** The target's may have more series, since writing a new measurement adds it to a template. */
function checkSame(server: Server, wanted: Template, found: Template): void {
  const declared = new Map(found.columns.map((column) => [column.name, declarationOf(column)]));
  const differences = wanted.columns.flatMap((column) => {
    const [own, other] = [declarationOf(column), declared.get(column.name)];
    return own === other ? [] : other ? `has ${other}, not ${own}` : `lacks ${own}`;
  });
  if ((found.aligned ?? wanted.aligned) !== (wanted.aligned ?? found.aligned))
    differences.push(found.aligned ? 'is aligned' : 'is not aligned');
  if (differences.length > 0) {
    throw refused(
      `the target has another device template called ${wanted.name}: it ${differences[0]}`,
      'Alter or drop that template, or import with -se false.',
    );
  }
  if (found.columns.length > wanted.columns.length)
    server.warn(
      'TARGET_DIFFERS',
      `the target's device template ${wanted.name} is kept, and has more series than the one restored`,
    );
}

export function declarationOf({ name, type, details = {} }: ColumnSchema): string {
  const { encoding, compressor } = details;
  return [quoteNode(name), type, encoding && `encoding=${encoding}`, compressor && `compressor=${compressor}`]
    .filter(Boolean)
    .join(' ');
}

async function hasSeries(server: Server, path: string): Promise<boolean> {
  return (await server.list(`show timeseries ${sqlPath(path)}.** limit 1`)).length > 0;
}

async function createTemplate(server: Server, { name, aligned, columns }: Template): Promise<void> {
  const body = columns.length > 0 ? `${aligned ? ' aligned' : ''} (${columns.map(declarationOf).join(', ')})` : '';
  try {
    await change(server, `create schema template ${quoteNode(name)}${body}`, 'tree');
  } catch (error) {
    if (!isStatus(error, CATALOG_STATUS.metadata) || !/duplicated template name/i.test(error.message)) throw error;
  }
}

/** Whether the template is now set there. It cannot be, above series that were made without it. */
function setTemplate(server: Server, name: string, path: string): Promise<boolean> {
  const { metadata, templateConflict } = CATALOG_STATUS;
  const policy = {
    patienceMs: RACE_PATIENCE_MS,
    signal: server.signal,
    isPassing: (error: unknown) => isStatus(error, metadata),
  };
  return retrying(policy, async () => {
    try {
      await change(server, `set schema template ${quoteNode(name)} to ${sqlPath(path)}`, 'tree');
      return true;
    } catch (error) {
      if (!isStatus(error, metadata, templateConflict)) throw error;
      if ((await readTemplatePaths(server, name)).includes(path)) return true;
      if (error.is(templateConflict)) return false;
      throw error;
    }
  });
}
