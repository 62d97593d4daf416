import { ALL_BYTES, type ByteRanges } from '../../../stores/byte-ranges.js';
import type { Store } from '../../../stores/store.js';
import { addIfNew } from '../../../util/collections.js';
import { BackupError, damaged, unlessCode } from '../../../util/errors.js';
import { listDamage, noteDamage } from '../damage-notes.js';
import { listLeases } from '../leases.js';
import { runOf } from '../names.js';
import { forEachRecord } from '../record-reader.js';
import { listRecords } from '../records.js';
import { UsedBytes } from '../uses.js';

/** All that any backup, or any run at work, has been seen to need. It only grows. */
export class Needs {
  private readonly used: UsedBytes = new UsedBytes();
  /** Their own packs are in no list yet. */
  private readonly liveRuns: Set<string> = new Set();
  private readonly seenRuns: Set<string>;

  /** The records and leases of `passedOver` do not count, as in a dry run that would have removed them. */
  constructor(
    private readonly root: Store,
    private readonly passedOver: ReadonlySet<string>,
  ) {
    this.seenRuns = new Set(passedOver);
  }

  /** Leases come first: a backup writes its record before it gives up its lease. */
  async look(signal: AbortSignal): Promise<void> {
    for (const { kind, run, uses, files } of await listLeases(this.root)) {
      if (kind === 'prune' || this.passedOver.has(run)) continue;
      if (!uses)
        throw damaged(`${this.root.location}/${files[0]} is damaged, so no space was freed`, 'Prune again in an hour.');
      this.liveRuns.add(run);
      this.used.addAll(uses);
    }
    const unseen = (await listRecords(this.root)).filter(({ run }) => addIfNew(this.seenRuns, run));
    await forEachRecord(this.root, unseen, signal, async ({ id, run }, body) => {
      if (body instanceof BackupError) {
        if (!(await listDamage(this.root)).some(({ subject }) => subject === run))
          await noteDamage(this.root, run, [run]).catch(unlessCode('STORAGE', 'ACCESS'));
        throw damaged(
          `${body.message}, so what backup ${id} needs is unknown, and no space was freed`,
          `Put that file back from another copy, or give it up with prune --backup ${id}.`,
        );
      }
      this.used.addAll(body.uses);
    });
  }

  /** Undefined if nothing of the pack is needed. */
  of(pack: string): ByteRanges | undefined {
    return this.liveRuns.has(runOf(pack) ?? '') ? ALL_BYTES : this.used.of(pack);
  }
}
