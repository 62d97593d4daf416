import type { Format, FormatSettings } from '../../../formats/format.js';
import { countPoints, projectBatch } from '../../../model/batch.js';
import { hasValues } from '../../../model/column.js';
import type { Entity } from '../../../model/entity.js';
import { type ColumnRecord, columnsOfRecords, type DataFile, describeEntity } from '../../manifest.js';
import { encodeBlock, type EntityFiles, type Placement } from '../../write/placement.js';
import { inStoredOrder, PackedFiles } from '../index/index-lines.js';
import { runOf } from '../names.js';
import type { PackWriter } from './pack-writer.js';

/** Puts each block that the repository lacks in a pack. */
export class RepositoryPlacement implements Pick<Placement, 'begin'> {
  unchangedPoints: number = 0;

  constructor(
    private readonly packs: PackWriter,
    private readonly run: string,
    private readonly format: Format,
    private readonly settings: FormatSettings,
  ) {}

  begin(entity: Entity, _stem: string, files: DataFile[]): EntityFiles {
    const encoder = this.format.createEncoder(this.settings);
    const places = new PackedFiles(files);
    const declared = describeEntity(entity).columns;
    return {
      add: async (batch, digest) => {
        const isFilled = batch.columns.map(hasValues);
        const isFull = !isFilled.includes(false);
        const storedColumns = (): readonly ColumnRecord[] =>
          inStoredOrder(isFull ? declared : declared.filter((_, index) => isFilled[index]));
        let stored = this.packs.find(digest);
        if (stored && runOf(stored.pack) !== this.run) this.unchangedPoints += countPoints(batch);
        if (!stored) {
          const columns = columnsOfRecords(storedColumns());
          stored = await this.packs.add(
            digest,
            await encodeBlock(encoder, projectBatch(batch, { ...entity, columns }), this.settings.precision),
          );
        }
        const { pack, offset, length, crc32 } = stored;
        const key = isFull ? '' : isFilled.map(Number).join('');
        return { file: places.placeOf(pack, key, storedColumns), offset, length, crc32 };
      },
      // A later run reads every row again, and finds the blocks by their digests.
      resumePoint: () => undefined,
      close: () => Promise.resolve(0),
      abort: () => Promise.resolve(),
    };
  }
}
