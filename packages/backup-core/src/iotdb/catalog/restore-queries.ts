import type { LogicalView } from '../../catalog/catalog.js';
import type { Origin } from '../../pipeline/source.js';
import { sqlPath } from '../../sql/quoting.js';
import { replacePaths } from '../../sql/tree-tokens.js';
import type { Server } from '../server.js';
import { STATUS } from '../status.js';
import { readContinuousQueries } from './read-catalog.js';
import { readLogicalViews } from './read-tree.js';
import { CATALOG_STATUS, change, type CatalogStep } from './step.js';

/** Logical views and continuous queries, which read the restored series. */
export async function planQueries(server: Server, { catalog }: Origin): Promise<CatalogStep> {
  const { logicalViews = [], continuousQueries = [] } = catalog;
  const listed = continuousQueries.length > 0 ? (await readContinuousQueries(server)).continuousQueries : [];
  const existing = new Map(listed?.map(({ name, statement }) => [name, statement]));
  for (const { name, statement } of continuousQueries) {
    if ((existing.get(name) ?? statement) !== statement)
      server.warn('TARGET_DIFFERS', `the target has another continuous query called ${name}, which is kept`);
  }
  const paths = logicalViews.map(({ path }) => sqlPath(path));
  const sources = new Map((await readLogicalViews(server, paths)).map(({ path, source }) => [path, source]));
  for (const { path, source } of logicalViews) {
    if ((sources.get(path) ?? source) !== source)
      server.warn('TARGET_DIFFERS', `the target has another view called ${path}, which is kept`);
  }
  return {
    async afterData(): Promise<void> {
      for (const view of logicalViews)
        await change(server, creationOf(view), 'tree', STATUS.seriesExists, CATALOG_STATUS.pathExists);
      for (const { statement } of continuousQueries.filter(({ name }) => !existing.has(name)))
        await change(server, statement, 'tree', CATALOG_STATUS.queryExists);
    },
  };
}

/** A select clause takes only what follows the path of its from clause. */
export function creationOf({ path, source }: LogicalView): string {
  const expression = replacePaths(source, (each) => sqlPath(each).slice('root.'.length));
  return `create view ${sqlPath(path)} as select ${expression} from root`;
}
