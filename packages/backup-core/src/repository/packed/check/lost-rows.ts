import { basename } from 'node:path';
import type { Store } from '../../../stores/store.js';
import { drain } from '../../../util/async.js';
import { unlessCode } from '../../../util/errors.js';
import type { Warn } from '../../../util/warnings.js';
import type { BlockRecord } from '../../manifest.js';
import { readBlocks } from '../../read/block-reader.js';
import { checkFile } from '../../read/integrity.js';
import { describeBlocks, describeServerFile } from '../../read/skip-damage.js';
import { parseInnerFile } from '../read/pack-reader.js';
import { PackedPart } from '../read/packed-part.js';
import { backupsText, type HarmTest } from './affected.js';

const MOST_NAMED = 1000;

/** With a key: finds which blocks and server files in faulty packs cannot be read, and so which devices and times are lost. */
export class LostRows {
  /** By what is lost, the backups that lack it. */
  private readonly lost: Map<string, Set<string>> = new Map();
  private readonly verdicts: Map<string, Promise<boolean>> = new Map();
  private unnamed: number = 0;

  /** `packs` is a `packReader`. */
  constructor(
    private readonly packs: Store,
    private readonly signal: AbortSignal,
  ) {}

  readonly harmful: HarmTest = async (record, body, faulty) => {
    try {
      return await this.search(await PackedPart.open(this.packs, record, body), record.id, faulty);
    } catch (error) {
      unlessCode('DAMAGED', 'ACCESS')(error);
      this.note('the index, or it is for another key', record.id);
      return faulty;
    }
  };

  warnOfAll(warn: Warn): void {
    for (const [what, ids] of this.lost) warn('DAMAGED_FILE', `lost in ${backupsText([...ids].sort())}: ${what}`);
    if (this.unnamed > 0) warn('DAMAGED_FILE', 'more is lost than is named here');
  }

  private async search(part: PackedPart, id: string, faulty: readonly string[]): Promise<string[]> {
    const harmful = new Set<string>();

    for await (const entry of part.entries(false)) {
      this.signal.throwIfAborted();
      const { files, blocks } = entry.record;
      const lostBlocks: BlockRecord[] = [];
      for (const block of blocks) {
        const pack = basename(files[block.file].name);
        if (!faulty.includes(pack)) continue;
        if (await this.isSound(`${pack} ${block.offset}`, () => drain(readBlocks([{ entry, blocks: [block] }]))))
          continue;
        harmful.add(pack);
        lostBlocks.push(block);
      }
      if (lostBlocks.length > 0) this.note(describeBlocks(entry, lostBlocks), id);
    }
    for (const { deletions, ...file } of await part.serverFiles()) {
      for (const each of deletions ? [file, deletions] : [file]) {
        const pack = parseInnerFile(each.name)?.pack ?? '';
        if (!faulty.includes(pack) || (await this.isSound(each.name, () => checkFile(this.packs, each, this.signal))))
          continue;
        harmful.add(pack);
        this.note(describeServerFile(file, part.header.settings.precision), id);
      }
    }
    return [...harmful];
  }

  private isSound(key: string, read: () => Promise<void>): Promise<boolean> {
    const verdict =
      this.verdicts.get(key) ??
      read()
        .then(() => true, unlessCode('DAMAGED', 'ACCESS'))
        .then(Boolean);
    this.verdicts.set(key, verdict);
    return verdict;
  }

  private note(what: string, id: string): void {
    if (this.lost.has(what) || this.lost.size < MOST_NAMED)
      this.lost.set(what, (this.lost.get(what) ?? new Set()).add(id));
    else this.unnamed++;
  }
}
