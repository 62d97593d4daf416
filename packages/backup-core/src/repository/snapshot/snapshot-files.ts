import type { ServerFile } from '../../model/server-file.js';
import type { StoredFile } from '../../pipeline/whole-files.js';
import { PieceReader } from '../../stores/piece-checksums.js';
import { fileIn, type RandomAccessFile } from '../../stores/random-access.js';
import type { Store } from '../../stores/store.js';
import { Deletions } from '../../tsfiles/deletions.js';
import { ServerFileSet } from '../../tsfiles/server-file-set.js';
import { collect } from '../../util/async.js';
import { damaged } from '../../util/errors.js';
import type { Backup } from '../read/backup.js';
import { checkFile, checkSize, DAMAGE_HINT, readChecked } from '../read/integrity.js';

/** One of a snapshot's TsFiles, wherever in the chain it lies. */
export class SnapshotFile implements StoredFile {
  private readonly unchecked: RandomAccessFile;

  private constructor(
    readonly record: ServerFile,
    private readonly holder: Store,
    /** The snapshot's own folder, which has the deletions. */
    private readonly folder: Store,
  ) {
    this.unchecked = fileIn(holder, record);
  }

  static async allOf({ parts }: Backup): Promise<SnapshotFile[]> {
    const files: SnapshotFile[] = [];
    for (const part of parts)
      for (const record of await part.serverFiles())
        files.push(new SnapshotFile(record, (await part.holderOf(record)).store, part.store));
    return files;
  }

  get place(): string {
    return `${this.holder.location}/${this.record.name}`;
  }

  get bytes(): RandomAccessFile {
    return this.bytesOf(false, new PieceReader());
  }

  /** Checks the list of deletions, and the file as far as `bytesOf` will not. */
  async check(isReadWhole: boolean, signal: AbortSignal): Promise<void> {
    const { record, holder, folder } = this;
    if (record.deletions) await checkFile(folder, record.deletions, signal);
    if (isReadWhole || record.pieces === undefined) await checkFile(holder, record, signal);
    else checkSize(holder, record, await holder.size(record.name));
  }

  /** Of a file that was not checked whole, each piece is checked as it is read. */
  bytesOf(isReadWhole: boolean, reader: PieceReader): RandomAccessFile {
    const { pieces } = this.record;
    if (isReadWhole || pieces === undefined) return this.unchecked;
    return reader.open(this.place, this.unchecked, pieces, (at) =>
      damaged(`${this.place} is damaged, in the piece that begins at byte ${at}`, DAMAGE_HINT),
    );
  }

  read(): AsyncIterable<Buffer> {
    return readChecked(this.holder, this.record);
  }

  async readDeletions(): Promise<Buffer[]> {
    const { deletions } = this.record;
    return deletions?.size ? [Buffer.concat(await collect(readChecked(this.folder, deletions)))] : [];
  }
}

/** For a look at small parts of a snapshot's files, each of which is checked as it is read. */
export function fileSetInPieces(files: readonly SnapshotFile[], { totals }: Backup): ServerFileSet {
  const devices = new Map(files.map(({ record }) => [record.database, totals.devices + 1]));
  return fileSetOf(files, devices, () => false);
}

/** `devices` has, by database, how many devices a file can have. */
export function fileSetOf(
  files: readonly SnapshotFile[],
  devices: ReadonlyMap<string, number>,
  isReadWhole: (file: SnapshotFile) => boolean,
): ServerFileSet {
  // A server writes one deletion beside every file that it concerns, so equal lists are kept once.
  const lists = new Map<string | undefined, Promise<Deletions>>();
  const deletionsOf = (file: SnapshotFile): Promise<Deletions> => {
    const key = file.record.deletions?.sha256;
    const list = lists.get(key) ?? file.readDeletions().then((bytes) => new Deletions(bytes));
    lists.set(key, list);
    return list;
  };
  const pieces = new PieceReader();
  return new ServerFileSet(
    files.map((file) => ({
      name: file.place,
      record: file.record,
      bytes: file.bytesOf(isReadWhole(file), pieces),
      devices: devices.get(file.record.database) ?? 1,
      readDeletions: () => deletionsOf(file),
    })),
  );
}
