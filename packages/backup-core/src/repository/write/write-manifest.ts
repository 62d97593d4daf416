import type { Catalog } from '../../catalog/catalog.js';
import { capabilitiesOf } from '../../formats/registry.js';
import type { FileRecord } from '../../model/server-file.js';
import type { FetchedFiles } from '../../pipeline/whole-files.js';
import { HashingWriter } from '../../stores/hashing-writer.js';
import type { Store } from '../../stores/store.js';
import { addIfNew } from '../../util/collections.js';
import { MANIFEST, STRUCTURE } from '../folder/names.js';
import {
  type Header,
  linesOfRecord,
  pointsOf,
  pointsOfRecord,
  recordOfExtent,
  type Totals,
  type Trailer,
} from '../manifest.js';
import type { Draft } from './draft.js';
import { extentIn } from './snapshot-slices.js';

export interface ManifestContents {
  readonly snapshot?: FetchedFiles | undefined;
  readonly header: Header;
  readonly drafts: AsyncIterable<Draft>;
  /** Absent for a backup with no structure file. */
  readonly catalog: Catalog | undefined;
  /** The name of the file that says which device each number stands for, if there is to be one. */
  readonly catalogFile: string | undefined;
}

export interface ManifestTotals {
  readonly totals: Totals;
  readonly finished: string;
  /** With the manifest. */
  readonly bytes: number;
  readonly escapes: number;
  readonly unchangedPoints: number;
}

/** Writes the structure file, the catalog file and, once all else is synced, the end of the manifest. */
export async function writeManifest(store: Store, contents: ManifestContents): Promise<ManifestTotals> {
  const writers: HashingWriter[] = [];
  const create = async (name: string, firstLine: string): Promise<HashingWriter> => {
    const writer = await HashingWriter.create(store, name);
    writers.push(writer);
    await writer.print(firstLine);
    return writer;
  };
  const totals: Totals = { devices: 0, tables: 0, points: 0, bytes: 0 };
  let [escapes, unchangedPoints] = [0, 0];
  const { holdsManyEntities } = capabilitiesOf(contents.header.format);
  const counted = new Set<string>();
  try {
    const manifest = await create(MANIFEST, line(contents.header));
    const structures = contents.catalog && (await create(STRUCTURE, line({ catalog: contents.catalog })));
    const numbers =
      contents.catalogFile === undefined ? undefined : await create(contents.catalogFile, 'FILE_NAME,ENTITY_PATH\r\n');
    for await (const { number, stem, structure, escapes: own, ...rest } of contents.drafts) {
      const drafted = { ...rest, schema: undefined };
      const extent = extentIn(contents.snapshot, drafted);
      const record = extent ? { ...drafted, extent: recordOfExtent(extent) } : drafted;
      for (const text of linesOfRecord(record)) await manifest.print(text);
      await structures?.print(line(structure));
      const files = record.files.filter(({ backup }) => backup === undefined);
      if (files.length > 0 && record.kind !== 'roster' && stem === String(number))
        await numbers?.print(`${stem},${csvCell(record.name)}\r\n`);
      for (const { name, size } of files) if (!holdsManyEntities || addIfNew(counted, name)) totals.bytes += size;
      if (record.kind !== 'roster') totals[record.kind === 'device' ? 'devices' : 'tables']++;
      totals.points += pointsOfRecord(record);
      unchangedPoints += pointsOf(record.blocks.filter((block) => record.files[block.file].backup !== undefined));
      escapes += own;
    }
    const files: FileRecord[] = [];
    for (const serverFile of contents.snapshot?.files ?? []) {
      await manifest.print(line({ serverFile }));
      const { name, size, sha256, backup, deletions, points } = serverFile;
      if (backup === undefined) files.push({ name, size, sha256 });
      else unchangedPoints = Math.min(totals.points, unchangedPoints + points);
      if (deletions) files.push(deletions);
    }
    for (const writer of writers.slice(1)) files.push(await writer.close());
    totals.bytes += files.reduce((sum, file) => sum + file.size, 0);
    await store.sync();
    const finished = new Date().toISOString();
    await manifest.print(line({ finished, totals, files } satisfies Trailer));
    await manifest.flush();
    await manifest.print(line({ sha256: manifest.record.sha256 }));
    const { size } = await manifest.close();
    await store.sync();
    return { totals, finished, bytes: totals.bytes + size, escapes, unchangedPoints };
  } catch (error) {
    for (const writer of writers) await writer.abort();
    throw error;
  }
}

function line(value: unknown): string {
  return `${JSON.stringify(value)}\n`;
}

/** Names begin with a letter or a quote, so none is taken for a formula. */
function csvCell(text: string): string {
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
