import type { TableDefinition } from '../../catalog/catalog.js';
import { checkCatalog } from '../../catalog/check-catalog.js';
import type { FormatSettings } from '../../formats/format.js';
import { isDataType } from '../../model/data-type.js';
import { checkHeader, checkRecord } from '../../repository/check-manifest.js';
import { MANIFEST, STRUCTURE } from '../../repository/folder/names.js';
import { objectsOf } from '../../repository/lines.js';
import { entityOf, recordsOf } from '../../repository/manifest.js';
import type { StructureRecord } from '../../repository/structure.js';
import type { Store } from '../../stores/store.js';
import { hasCode } from '../../util/errors.js';
import { deviceNamed, roleNamed, tableNamed } from '../rows/layout.js';
import type { DeclaredEntity } from '../rows/rows.js';

/** What is left of one of our backups says about a file in it. */
export interface BackupNotes extends Partial<FormatSettings> {
  readonly entities: readonly DeclaredEntity[];
}

/** From the manifest beside the file, or else from the structure file. Either may be damaged, and is then passed over. */
export async function backupNotesOn(store: Store, file: string): Promise<BackupNotes | undefined> {
  if (await store.size(MANIFEST)) {
    const notes = await unlessDamaged(fromManifest(store, file));
    if (notes) return notes;
  }
  return (await store.size(STRUCTURE)) ? unlessDamaged(fromStructure(store)) : undefined;
}

async function unlessDamaged(reading: Promise<BackupNotes | undefined>): Promise<BackupNotes | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (hasCode(error, 'DAMAGED')) return undefined;
    throw error;
  }
}

async function fromManifest(store: Store, file: string): Promise<BackupNotes | undefined> {
  const objects = objectsOf(store.read(MANIFEST), MANIFEST);
  try {
    const first = await objects.next();
    const { settings } = checkHeader(first.done ? {} : first.value, MANIFEST);
    for await (const record of recordsOf(objects)) {
      const own = checkRecord(record, MANIFEST).files.find(({ name, backup }) => name === file && !backup);
      if (!own) continue;
      const entity = entityOf(record, own.columns);
      const { columns } = entity;
      if (entity.kind === 'device') {
        return { ...settings, entities: [{ entity: deviceNamed(entity.name), aligned: entity.aligned, columns }] };
      }
      return { ...settings, entities: [{ entity: tableNamed(entity, entity.timeColumn), columns }] };
    }
    return undefined;
  } finally {
    await objects.return(undefined);
  }
}

async function fromStructure(store: Store): Promise<BackupNotes> {
  const entities: DeclaredEntity[] = [];
  for await (const line of objectsOf(store.read(STRUCTURE), STRUCTURE)) {
    if ('catalog' in line)
      for (const table of checkCatalog(line.catalog).tables ?? []) entities.push(declaredTable(table));
    const { name: path, series } = line as Partial<StructureRecord>;
    if (typeof path !== 'string' || !(series instanceof Array)) continue;
    const columns = series.flatMap(({ name, type }) => (isDataType(type) ? { name, type } : []));
    entities.push({ entity: deviceNamed(path), columns });
  }
  return { entities };
}

function declaredTable({ database, name: table, columns }: TableDefinition): DeclaredEntity {
  const timeColumn = columns.find(({ category }) => category === 'TIME')?.name;
  return {
    entity: tableNamed({ database, table }, timeColumn),
    columns: columns.flatMap(({ name, type, category }) =>
      category !== 'TIME' && isDataType(type) ? { name, type, role: roleNamed(category) } : [],
    ),
  };
}
