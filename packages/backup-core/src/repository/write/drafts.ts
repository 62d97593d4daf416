import { entityKey } from '../../model/entity.js';
import { readingBack } from '../../stores/encryption.js';
import type { Store } from '../../stores/store.js';
import { collect, inLanes } from '../../util/async.js';
import { damaged, hasCode } from '../../util/errors.js';
import { Journal, timeLine } from '../journal.js';
import { objectsOf } from '../lines.js';
import { type DataFile, linesOfRecord, pointsOf, recordsOf } from '../manifest.js';
import { hashStart, isIntact } from '../read/integrity.js';
import { noteNameOf, readAssembled } from './assembled.js';
import { type Draft, isPack, ownFilesOf } from './draft.js';
import type { Placement } from './placement.js';

/** Finished drafts stay in memory too while there are no more than this, which saves reading them back. */
const REMEMBERED_DRAFTS = 12_000;

/** The finished drafts of one journal page. */
interface Page {
  readonly numbers: Set<number>;
  readonly least: number;
  load(): Promise<readonly Draft[]>;
}

/** What a resumed job needs to know of an entity that is finished. */
export interface Finished extends Pick<Draft, 'number' | 'stem'> {
  readonly points: number;
}

/** What decides, beyond a draft's own files, whether a resumed job may keep it. */
export interface DraftCheck {
  /** Whether the source still has the entity, declared as it was. */
  readonly isCurrent: (draft: Draft) => boolean;
  readonly canBorrow: (file: DataFile) => Promise<boolean>;
}

/** The records of a backup in the making. They live in its journal, so their number costs little memory. */
export class Drafts {
  readonly finished: Map<string, Finished> = new Map();
  /** With all their blocks so far. */
  readonly unfinished: Map<string, Draft> = new Map();
  /** Of entities that are gone. No other gets one, so that a file's name keeps one meaning. */
  readonly retiredNumbers: Set<number> = new Set();
  readonly journal: Journal;
  private readonly pages: Page[] = [];
  /** By name, whether each pack of an earlier run is sound. */
  private readonly packs: Map<string, Promise<boolean>> = new Map();
  private unsaved: Draft[] = [];
  private count: number = 0;

  constructor(
    private readonly store: Store,
    private readonly names: readonly string[],
  ) {
    this.journal = new Journal(store, names);
  }

  /** Reads what earlier runs recorded, believing only what their files bear out. Gives the names of those files. */
  async recover(check: DraftCheck): Promise<Set<string>> {
    const files = new Set<string>();
    const numbers = new Set<number>();
    const rosters: Draft[] = [];
    // The number of an entity that was to be read again may have gone to another.
    const isTaken = (draft: Draft): boolean => this.finished.has(entityKey(draft)) || numbers.has(draft.number);
    const keep = (draft: Draft): void => {
      numbers.add(draft.number);
      for (const file of draft.files) if (file.backup === undefined) files.add(file.name);
    };
    for (const page of this.journal.pages) {
      const recorded = await this.read(page).catch((error: unknown) =>
        hasCode(error, 'DAMAGED') ? [] : Promise.reject(error as Error),
      );
      const drafts = recorded.filter(check.isCurrent);
      const sound: Draft[] = [];
      await inLanes(
        drafts.filter((draft) => !draft.partial),
        8,
        async (draft) => {
          if (!isTaken(draft) && (await this.isOnDisk(draft, check))) sound.push(draft);
        },
      );
      for (const draft of drafts) this.follow(draft);
      for (const draft of sound) {
        this.finished.set(entityKey(draft), { number: draft.number, stem: draft.stem, points: pointsOf(draft.blocks) });
        keep(draft);
        if (draft.kind === 'roster') rosters.push(draft);
      }
      this.addPage(sound, page, false);
    }
    // A half-read table may turn out to be a new one under the old name, with other devices.
    for (const roster of rosters) {
      if (!this.unfinished.has(entityKey({ kind: 'table', name: roster.name }))) continue;
      this.finished.delete(entityKey(roster));
      for (const page of this.pages) page.numbers.delete(roster.number);
      for (const file of roster.files) if (file.backup === undefined) files.delete(file.name);
    }
    for (const [key, draft] of this.unfinished) {
      if (!isTaken(draft) && (await this.isOnDisk(draft, check))) keep(draft);
      else this.unfinished.delete(key);
    }
    for (const name of (await readAssembled(this.store, this.names)).keys()) files.add(name).add(noteNameOf(name));
    return files;
  }

  add(draft: Draft): void {
    this.unfinished.delete(entityKey(draft));
    this.unsaved.push(draft);
  }

  /** Deletes the files of entities that an earlier run began, and that the source no longer has. */
  async dropUnfinished(): Promise<void> {
    for (const draft of this.unfinished.values())
      for (const { name } of ownFilesOf(draft)) await this.store.delete(name);
  }

  get hasJournal(): boolean {
    return this.journal.pages.length > 0;
  }

  get backlog(): number {
    return this.unsaved.length;
  }

  /** Records the finished drafts, and these unfinished ones, once the files that they describe are safe. */
  async save(progress: readonly Draft[], placement: Pick<Placement, 'flush'>): Promise<void> {
    const drafts = this.unsaved;
    this.unsaved = [];
    if (drafts.length + progress.length === 0) return;
    await placement.flush();
    await this.store.sync();
    const page = await this.journal.append([timeLine(), ...[...progress, ...drafts].flatMap(linesOfRecord)]);
    this.addPage(drafts, page, (this.count += drafts.length) <= REMEMBERED_DRAFTS);
  }

  /** All finished drafts by number. Entities finish nearly in that order, so only a few pages are open at once. */
  async *inOrder(): AsyncGenerator<Draft> {
    const last = this.unsaved;
    const pages = [...this.pages, ...(last.length > 0 ? [pageOf(last, () => Promise.resolve(last))] : [])];
    pages.sort((left, right) => left.least - right.least);
    let waiting: Draft[] = [];
    for (const [index, page] of pages.entries()) {
      const drafts = (await page.load()).filter((draft) => !draft.partial && page.numbers.has(draft.number));
      waiting = [...waiting, ...drafts].sort((left, right) => left.number - right.number);
      const ready = waiting.findIndex((draft) => draft.number >= (pages.at(index + 1)?.least ?? Infinity));
      yield* waiting.splice(0, ready === -1 ? waiting.length : ready);
    }
  }

  private addPage(drafts: readonly Draft[], page: number, isRemembered: boolean): void {
    if (drafts.length === 0) return;
    const remembered = isRemembered ? drafts : undefined;
    this.pages.push(pageOf(drafts, this.loader(page, remembered)));
  }

  private loader(page: number, remembered: readonly Draft[] | undefined): Page['load'] {
    return () => (remembered ? Promise.resolve(remembered) : this.read(page));
  }

  private async read(page: number): Promise<Draft[]> {
    const bytes = await this.journal.read(page);
    if (!bytes)
      throw damaged(`the journal in ${this.store.location} is damaged`, 'Run the same command with --resume.');
    return collect(recordsOf<Draft>(objectsOf([bytes], this.store.location)));
  }

  private follow(draft: Draft): void {
    const key = entityKey(draft);
    const blocks = this.unfinished.get(key)?.blocks ?? [];
    if (!draft.partial || draft.partial.earlierBlocks > blocks.length) this.unfinished.delete(key);
    else
      this.unfinished.set(key, { ...draft, blocks: blocks.slice(0, draft.partial.earlierBlocks).concat(draft.blocks) });
  }

  private async isOnDisk({ files, partial }: Draft, { canBorrow }: DraftCheck): Promise<boolean> {
    try {
      for (const file of files) if (file.backup !== undefined && !(await canBorrow(file))) return false;
      for (const [index, file] of files.entries())
        if (file.backup === undefined && !(await this.isSound(file, index === partial?.openFile))) return false;
      return true;
    } catch (error) {
      if (hasCode(error, 'DAMAGED')) return false;
      throw error;
    }
  }

  private async isSound(file: DataFile, isOpen: boolean): Promise<boolean> {
    if (isOpen) return (await hashStart(this.store, file)).digest('hex') === file.sha256;
    if (!isPack(file)) return isIntact(this.store, file);
    const verdict = this.packs.get(file.name) ?? isIntact(readingBack(this.store), file);
    this.packs.set(file.name, verdict);
    return verdict;
  }
}

function pageOf(drafts: readonly Draft[], load: Page['load']): Page {
  const numbers = drafts.map((draft) => draft.number);
  return { numbers: new Set(numbers), least: numbers.reduce((left, right) => Math.min(left, right)), load };
}
