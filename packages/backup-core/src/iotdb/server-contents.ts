import { selectCatalog } from '../catalog/select-catalog.js';
import type { Table } from '../model/entity.js';
import type { SourceContents } from '../pipeline/check-choices.js';
import { ignoreWarnings } from '../util/warnings.js';
import { readCatalog } from './catalog/read-catalog.js';
import { listEntities } from './list-entities.js';
import type { Server } from './server.js';
import { readTable } from './tables/read-table.js';
import { labelsOf } from './tables/table-queries.js';

export function serverContents(server: Server): SourceContents {
  return {
    history: {},
    async *entities(selection) {
      yield* await listEntities(server, selection);
    },
    offerCatalog: async (selection) =>
      selectCatalog(await readCatalog(server, selection, ignoreWarnings), selection, []),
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
