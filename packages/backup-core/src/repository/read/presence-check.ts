import type { Store } from '../../stores/store.js';
import { collect } from '../../util/async.js';
import { addIfNew } from '../../util/collections.js';
import { holderOf } from './backup-part.js';
import type { ChosenEntry } from './chosen-entries.js';
import { checkSize } from './integrity.js';

/** To ask a remote store for the size of a small file costs as much as to read it. Past so many, one listing serves. */
const MOST_SMALL_FILES_ASKED = 500;
const SMALL_BYTES = 64 << 10;

/** Finds missing files before any is read, and those of the wrong size unless they are small and many. */
export class PresenceCheck {
  private readonly sharedFiles: Set<string> = new Set();
  private readonly listings: Map<Store, Promise<Set<string>>> = new Map();
  private smallFiles: number = 0;

  async check(entry: ChosenEntry): Promise<void> {
    for (const index of new Set(entry.blocks.map(({ file }) => file))) {
      const file = entry.record.files[index];
      const holder = await holderOf(entry, file);
      const { store, header } = holder;
      if (holder.sharesFile(file) && !addIfNew(this.sharedFiles, `${header.id} ${file.name}`)) continue;
      const goesByListing = file.size <= SMALL_BYTES && ++this.smallFiles > MOST_SMALL_FILES_ASKED;
      if (goesByListing && (await this.namesIn(store)).has(file.name)) continue;
      const size = await store.size(file.name);
      if (holder.checksWholeFiles || size === undefined) checkSize(store, file, size);
    }
  }

  private namesIn(store: Store): Promise<Set<string>> {
    const listing = this.listings.get(store) ?? collect(store.list()).then((names) => new Set(names));
    this.listings.set(store, listing);
    return listing;
  }
}
