import { selectCatalog } from '../catalog/select-catalog.js';
import type { Contents } from '../pipeline/check-choices.js';
import type { Table } from '../model/entity.js';
import { readCatalog } from './catalog/read-catalog.js';
import { listEntities } from './server-source.js';
import type { Server } from './server.js';
import { readTable } from './tables/read-table.js';
import { labelsOf } from './tables/table-queries.js';

export function serverContents(server: Server): Contents {
  return {
    history: {},
    async *entities(selection) {
      yield* await listEntities(server, selection);
    },
    offerCatalog: async (selection) => selectCatalog(await readCatalog(server, selection, []), selection, []),
    async hasTaggedDevice(tables, { tags }) {
      for (const table of tables.filter(({ kind }) => kind === 'table')) {
        // With no times, a roster has every device.
        const roster: Table = { ...table, kind: 'roster', columns: labelsOf(table) };
        for await (const batch of readTable(server, roster, { times: [], tags }))
          if (batch.times.length > 0) return true;
      }
      return false;
    },
  };
}
