import { nearestAncestor } from '../../../catalog/catalog-paths.js';
import { type Catalog, templatesByPath } from '../../../catalog/catalog.js';
import type { Entity } from '../../../model/entity.js';
import { quoteNode } from '../../../sql/quoting.js';
import type { Server } from '../../server.js';
import { ServerError } from '../../status.js';
import { prepareTable } from '../../tables/write-table.js';
import {
  activateTemplates,
  createSeries,
  DEFAULT_COMPRESSOR,
  exactEncoding,
  type NewDevice,
} from '../../tree/create-series.js';
import { entitiesIn } from './target.js';

/** Whether a load failed for a device, series or table that the server lacks, and is set not to create by itself. */
export function isUndeclared(error: unknown): boolean {
  return error instanceof ServerError && error.failures.some(({ message }) => /does not exist/i.test(message));
}

/** Creates those of a file's devices, series and tables that the server lacks, as a load would if it were allowed to. */
export async function declareStored(
  server: Server,
  database: string,
  stored: readonly Entity[],
  catalog: Catalog,
): Promise<void> {
  const templateAt = templatesByPath(catalog);
  const declared = async (): Promise<Map<string, Entity>> =>
    new Map((await entitiesIn(server, [database])).map((entity) => [entity.name, entity]));
  let held = await declared();
  const inactive = stored.filter(
    ({ kind, name }) => kind === 'device' && !held.has(name) && nearestAncestor(name, templateAt),
  );
  if (inactive.length > 0) {
    await activateTemplates(
      server,
      inactive.map(({ name }) => name),
    );
    held = await declared();
  }
  const devices: NewDevice[] = [];
  const addedToTemplates = new Set<string>();
  for (const entity of stored) {
    if (entity.kind !== 'device') {
      await prepareTable(server, entity, undefined);
      continue;
    }
    const names = new Set(held.get(entity.name)?.columns.map(({ name }) => name));
    const series = entity.columns
      .filter(({ name }) => !names.has(name))
      .map((column) => ({ ...column, encoding: exactEncoding(column.type), compressor: DEFAULT_COMPRESSOR }));
    const template = templateAt.get(nearestAncestor(entity.name, templateAt) ?? '');
    if (!template) {
      devices.push({ name: entity.name, aligned: entity.aligned, series });
      continue;
    }
    for (const { name, type, encoding } of series) {
      addedToTemplates.add(
        `alter schema template ${quoteNode(template.name)} add (${quoteNode(name)} ${type} encoding=${encoding})`,
      );
    }
  }
  for (const statement of addedToTemplates) await server.execute(statement);
  await createSeries(server, devices);
}
