import { BufferedFile } from '../../formats/tsfile/buffered-file.js';
import { FileIndex } from '../../formats/tsfile/index-reader.js';
import { MAGIC } from '../../formats/tsfile/layout.js';
import { addExtents } from '../../formats/tsfile/stored-device.js';
import { summariseTsFile } from '../../formats/tsfile/tsfile-reader.js';
import { type Extent, tableName } from '../../model/entity.js';
import { within } from '../../model/errors.js';
import { readAll, type Store } from '../../stores/store.js';
import type { FileRecord } from '../lines.js';

const HEAD_BYTES = MAGIC.length + 1;
const TAIL_BYTES = MAGIC.length + 4;

/** What a TsFile says of itself. Deleted and overwritten points count too. */
export interface Footer {
  /** By the name of the device or table. */
  readonly extents: ReadonlyMap<string, Extent>;
  /** The bytes from its head to the end of its devices' own indexes. */
  readonly deviceBytes: number;
  /** The bytes from its head to the roots of its index. */
  readonly bodyBytes: number;
}

export async function readFooter(store: Store, { name, size }: FileRecord, database: string): Promise<Footer> {
  const file = new BufferedFile({ size, read: (start, end) => readAll(store, name, { start, end }) });
  try {
    const extents = new Map<string, Extent>();
    for await (const { name: own, tags, first, last, points } of summariseTsFile(file)) {
      const key = tags ? tableName(database, own) : own;
      extents.set(key, addExtents(extents.get(key), { first, last, points }));
    }
    const index = await FileIndex.open(file);
    let devicesEnd = HEAD_BYTES;
    for (const tree of index.trees.values())
      for await (const { end } of index.devicesOf(tree)) devicesEnd = Math.max(devicesEnd, end);
    const bodyEnd = size - TAIL_BYTES - (await file.read(size - TAIL_BYTES, size)).readInt32BE();
    return { extents, deviceBytes: devicesEnd - HEAD_BYTES, bodyBytes: bodyEnd - HEAD_BYTES };
  } catch (error) {
    throw within(`a file of ${database}`, error);
  }
}
