import { databaseOf } from '../../../catalog/catalog-paths.js';
import { type Batch, sliceBatch } from '../../../model/batch.js';
import { type Column, sameCell } from '../../../model/column.js';
import type { Entity } from '../../../model/entity.js';
import { columnsAt } from '../../../model/join.js';
import { type DeviceRun, runsByDevice } from '../../../model/row-key.js';
import type { StoredDatabase } from '../../../pipeline/whole-files.js';
import type { Server } from '../../server.js';
import type { Stored } from '../conflicts.js';
import type { Leftovers } from '../load.js';
import { entitiesOfFile } from './file-loader.js';
import { dropRevived, entitiesIn } from './target.js';

/** The databases whose files an earlier run of the job had begun to load, and what that may have left in them. */
export class HalfLoaded implements Leftovers {
  private readonly databases: ReadonlyMap<string, StoredDatabase>;

  constructor(
    private readonly server: Server,
    databases: readonly StoredDatabase[],
  ) {
    this.databases = new Map(databases.map((database) => [database.name, database]));
  }

  /** A value that differs is the job's own if one of the files has it: the file that overwrites it was still to come. */
  async without(batch: Batch, stored: Stored): Promise<Stored> {
    const database = this.databases.get(databaseOf(batch.entity, this.databases) ?? '');
    if (!database || batch.entity.kind === 'roster') return stored;
    const differing = differingCells(batch, stored.columns);
    if (differing.size === 0) return stored;

    const columns = stored.columns.map((column, index) =>
      differing.has(index) ? { ...column, nulls: column.nulls?.slice() ?? new Uint8Array(batch.times.length) } : column,
    );
    const runs = runsByDevice(batch);
    for await (const ofFile of database.readEachFile(batch, this.server.signal)) {
      for (const [device, inFile] of runsByDevice(ofFile)) {
        const { start, end } = runs.get(device) as DeviceRun;
        const versions = columnsAt(sliceBatch(ofFile, inFile.start, inFile.end), batch.times.subarray(start, end));
        for (const [index, differs] of differing) {
          const held = columns[index];
          for (let row = start; row < end; row++)
            if (differs[row] && sameCell(held, row, versions[index], row - start)) (held.nulls as Uint8Array)[row] = 1;
        }
      }
    }
    return { ...stored, columns };
  }

  /** Drops the empty series and tables that the loaded files brought back. `wanted` is what the snapshot has. */
  async dropRevived(name: string, wanted: readonly Entity[]): Promise<void> {
    const database = this.databases.get(name);
    if (!database) return;
    const others = new Map((await entitiesIn(this.server, [name])).map((entity) => [entity.name, entity]));
    for (const file of database.files) {
      for (const stored of await entitiesOfFile(file, true)) {
        const declared = others.get(stored.name);
        if (!declared) continue;
        const names = new Set(stored.columns.map((column) => column.name));
        const columns = declared.columns.filter((column) => !names.has(column.name));
        if (columns.length > 0) others.set(stored.name, { ...declared, columns });
        else others.delete(stored.name);
      }
    }
    await dropRevived(this.server, [name], [...others.values(), ...wanted]);
  }
}

/** By the index of each field in which there are any: the rows for which the server has another value. */
function differingCells({ entity, times, columns }: Batch, stored: readonly Column[]): Map<number, Uint8Array> {
  const differing = new Map<number, Uint8Array>();
  for (const [index, incoming] of columns.entries()) {
    if (entity.columns[index].role) continue;
    const held = stored[index];
    const differs = new Uint8Array(times.length);
    for (let row = 0; row < times.length; row++)
      if (!held.nulls?.[row] && !incoming.nulls?.[row] && !sameCell(held, row, incoming, row)) differs[row] = 1;
    if (differs.includes(1)) differing.set(index, differs);
  }
  return differing;
}
