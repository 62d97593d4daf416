import type { Checkpoint, Mark } from '../../model/sink.js';
import type { Slice, Start } from '../../model/slice.js';

/** By default the server writes its log to disk up to a second after it answers. */
const SETTLES_AFTER_MS = 2000;

/** Some rows of an entity, and how to find them again. */
export interface Stretch {
  /** Where reading must start to give them. */
  readonly start: Start;
  /** How many of the entity's rows this run had read before them, and with them. */
  readonly from: number;
  readonly to: number;
}

/** Rows that the server acknowledged. */
export interface Receipt extends Stretch {
  readonly slice: Slice;
  /** The entity's place in the slice. */
  readonly index: number;
  /** For the checkpoint, once the rows are safe. */
  readonly key: string;
  readonly mark: Mark | undefined;
}

/** By slice, and by an entity's place in it. */
export type Doubts = ReadonlyMap<Slice, ReadonlyMap<number, Stretch>>;

/**
 * A server that is killed loses what it acknowledged last. So a receipt reaches the checkpoint only once the server
 * has outlived it, and those still fresh when a connection breaks are kept to be written again.
 */
export class Ledger {
  /** How often a connection has broken. */
  losses: number = 0;
  private readonly fresh: { readonly receipt: Receipt; readonly atMs: number }[] = [];
  private doubts: Map<Slice, Map<number, Stretch>> = new Map();
  private lastDoubtMs: number = 0;
  /** By key, the last mark of each entity with rows in doubt. */
  private readonly withheld: Map<string, Receipt> = new Map();

  constructor(private readonly checkpoint: Checkpoint | undefined) {}

  /** How long until rows in doubt are either safe or lost, so that looking tells. Undefined if there are none. */
  get repairInMs(): number | undefined {
    return this.doubts.size === 0 ? undefined : Math.max(0, this.lastDoubtMs + SETTLES_AFTER_MS - performance.now());
  }

  /** `lossesBefore` is `losses` as the writing began: of its several requests, an early one may have been lost. */
  add(receipts: readonly Receipt[], lossesBefore: number = this.losses): void {
    const atMs = performance.now();
    for (const receipt of receipts) this.fresh.push({ receipt: this.withhold(receipt), atMs });
    if (lossesBefore !== this.losses) this.doubt(this.fresh.length - receipts.length);
    // Only rows that were just acknowledged show that the server still lives.
    else if (receipts.some(({ from, to }) => from < to))
      this.settle(this.fresh.findIndex((entry) => atMs - entry.atMs < SETTLES_AFTER_MS));
  }

  linkLost(): void {
    this.losses++;
    this.doubt(0);
  }

  /** Has the rows in doubt written again, and then lets their marks go on to the checkpoint. One call at a time. */
  async repair(writeAgain: (doubts: Doubts) => Promise<void>): Promise<void> {
    const { doubts } = this;
    this.doubts = new Map();
    await writeAgain(doubts);
    if (this.doubts.size > 0) return;
    const atMs = performance.now();
    for (const receipt of this.withheld.values()) this.fresh.push({ receipt: { ...receipt, from: receipt.to }, atMs });
    this.withheld.clear();
  }

  private withhold(receipt: Receipt): Receipt {
    if (!receipt.mark || !this.withheld.has(receipt.key)) return receipt;
    this.withheld.set(receipt.key, receipt);
    return { ...receipt, mark: undefined };
  }

  private settle(count: number): void {
    for (const { receipt } of this.fresh.splice(0, count))
      if (receipt.mark) this.checkpoint?.set(receipt.key, receipt.mark);
  }

  private doubt(firstFresh: number): void {
    for (const entry of this.fresh.splice(firstFresh)) {
      const { slice, index, key, start, from, to } = entry.receipt;
      if (from < to && !this.withheld.has(key)) this.withheld.set(key, entry.receipt);
      const receipt = this.withhold(entry.receipt);
      if (from === to) {
        this.fresh.push({ ...entry, receipt });
        continue;
      }
      const ofSlice = this.doubts.get(slice) ?? new Map<number, Stretch>();
      const known = ofSlice.get(index) ?? { start, from, to };
      const first = known.from <= from ? known : { start, from };
      this.doubts.set(slice, ofSlice.set(index, { ...first, to: Math.max(known.to, to) }));
      this.lastDoubtMs = performance.now();
    }
  }
}
