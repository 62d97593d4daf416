import { WRAPPED_KEY_FILE } from '../../stores/age/markers.js';
import { fileOfBytes, type RandomAccessFile } from '../../stores/random-access.js';
import { shelfStore } from '../../stores/shelf-store.js';
import type { FileWriter, Store } from '../../stores/store.js';
import { TarWriter } from '../../stores/tar/tar-writer.js';
import { WaitingRoom } from '../../stores/tar/waiting-room.js';
import { once } from '../../util/async.js';
import { SERVER_FILES } from '../manifest.js';
import { isBookkeeping, MANIFEST, MARKER, topOf, WORK } from './names.js';

/**
 * The first entry, which the real manifest replaces as the last. Without it, `tar x` would make of a cut-off tar a
 * folder with no manifest, whose files could be imported as loose ones.
 */
const STAND_IN = 'The tar that this folder came from was cut off, so the folder is not a whole backup.\n';

/** What a job reads again or deletes, and the manifest, which must come last. */
const KEPT_BACK = [MANIFEST, MARKER, WORK, SERVER_FILES, WRAPPED_KEY_FILE];

/** A backup folder that becomes one tar while it is written. A file of rows goes out as soon as it is closed. */
export class TarFolder {
  readonly store: Store;
  private readonly room: WaitingRoom = new WaitingRoom();
  private readonly keptBack: Map<string, RandomAccessFile> = new Map();
  private tar: TarWriter | undefined;

  /** `openOutput` is not called until there is something to write, so a job that is refused writes nothing. */
  constructor(
    location: string,
    private readonly openOutput: () => Promise<FileWriter>,
  ) {
    const create = (name: string): FileWriter => this.room.create((file) => this.take(name, file));
    this.store = shelfStore({ location, files: this.keptBack, create });
  }

  /** Call once the backup is committed. */
  async finish(): Promise<void> {
    const tar = await this.begin();
    const files = [...this.keptBack].sort(([left], [right]) => Number(left === MANIFEST) - Number(right === MANIFEST));
    for (const [name, file] of files) await tar.add(name, file);
    await tar.close();
  }

  async close(): Promise<void> {
    await this.tar?.abort();
    await this.room.close();
  }

  private async take(name: string, file: RandomAccessFile): Promise<void> {
    if (isBookkeeping(name) || KEPT_BACK.includes(topOf(name))) this.keptBack.set(name, await this.room.keep(file));
    else await (await this.begin()).add(name, file);
  }

  private readonly begin: () => Promise<TarWriter> = once(async () => {
    this.tar = new TarWriter(await this.openOutput());
    await this.tar.add(MANIFEST, fileOfBytes(Buffer.from(STAND_IN)));
    return this.tar;
  });
}
