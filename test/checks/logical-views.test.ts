import { expect, jest, test } from '@jest/globals';
import type { LogicalView } from '../../packages/backup-core/src/catalog/catalog.js';
import { CopiedDeclarations } from '../../packages/backup-core/src/iotdb/compare/copied-declarations.js';
import { DifferenceReport } from '../../packages/backup-core/src/iotdb/compare/report.js';
import { planRestore } from '../../packages/backup-core/src/iotdb/restore/plan.js';
import { sqlPath } from '../../packages/backup-core/src/sql/quoting.js';
import { erase, open } from '../support/iotdb.js';
import { target } from '../support/servers.js';

const viewOf = (name: string, source = 'root.plant.d.s'): LogicalView => ({ path: `root.plant.v.${name}`, source });

// No Apache release can create a logical view, so the target's list of them is put into a real server's answer.
test("a copy's check names logical views that are missing or changed, and not those that the target had", async () => {
  const server = await open(target);
  await erase(server);
  const wanted = ['same', 'changed', 'missing', 'own'].map((name) => viewOf(name));
  const origin = { label: 'test', identity: 'test', precision: 'ms' as const, selection: {}, totals: { entities: 0 } };
  const plan = await planRestore(server, { ...origin, catalog: {}, entities: () => [] }, {});

  const held = [viewOf('own', 'root.plant.d.other')];
  const [supports, list] = [server.supports.bind(server), server.list.bind(server)];
  jest.spyOn(server, 'supports').mockImplementation((feature) => feature === 'logicalViews' || supports(feature));
  jest
    .spyOn(server, 'list')
    .mockImplementation(async (sql, dialect) => [
      ...(await list(sql, dialect)),
      ...held
        .filter(({ path }) => sql === `show view ${sqlPath(path)}`)
        .map(({ path, source }) => ({ Timeseries: path, Source: source })),
    ]);
  const copied = await CopiedDeclarations.read({
    ...plan,
    origin: { ...plan.origin, catalog: { logicalViews: wanted } },
  });
  held.push(viewOf('same'), viewOf('changed', 'root.plant.d.other'));

  const messages: string[] = [];
  await copied.compareCatalog(server, undefined, new DifferenceReport('ms', (message) => messages.push(message)));
  expect(messages).toEqual([
    expect.stringMatching(/^the view root\.plant\.v\.changed: its source .*root\.plant\.d\.other/),
    'the view root.plant.v.missing: it is not on the server',
  ]);
});
