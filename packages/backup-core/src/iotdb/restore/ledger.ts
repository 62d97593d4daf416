import type { Checkpoint, Mark } from '../../model/sink.js';
import type { Slice, Start } from '../../model/slice.js';

/** By default the server writes its log to disk up to a second after it answers. */
const SETTLES_AFTER_MS = 2000;

/** Rows that the server acknowledged, and how to find them again. */
export interface Receipt {
  readonly slice: Slice;
  /** The entity's place in the slice. */
  readonly index: number;
  /** Where reading must start to give them again. */
  readonly start: Start;
  /** How many of the entity's rows this run had read before them, and with them. */
  readonly from: number;
  readonly to: number;
  /** For the checkpoint, once the rows are safe. */
  readonly key: string;
  readonly mark: Mark | undefined;
}

export type Doubt = Pick<Receipt, 'start' | 'from' | 'to'>;

/**
 * A server that is killed loses what it acknowledged last. So a receipt reaches the checkpoint only once the server
 * has outlived it, and those still fresh when a connection breaks are kept to be written again.
 */
export class Ledger {
  private readonly fresh: { readonly receipt: Receipt; readonly atMs: number }[] = [];
  private doubts: Map<Slice, Map<number, Doubt>> = new Map();
  private readonly frozen: Set<string> = new Set();

  constructor(private readonly checkpoint: Checkpoint | undefined) {}

  add(receipts: readonly Receipt[]): void {
    const atMs = performance.now();
    for (const receipt of receipts) this.fresh.push({ receipt, atMs });
    if (receipts.every(({ from, to }) => from === to)) return;
    const firstFresh = this.fresh.findIndex((entry) => atMs - entry.atMs < SETTLES_AFTER_MS);
    if (firstFresh > 0) this.settle(firstFresh);
  }

  /** With no sign that the server died, all receipts are good. */
  settle(count: number = this.fresh.length): void {
    for (const { receipt } of this.fresh.splice(0, count)) {
      if (receipt.mark && !this.frozen.has(receipt.key)) this.checkpoint?.set(receipt.key, receipt.mark);
    }
  }

  linkLost(): void {
    for (const { receipt } of this.fresh.splice(0)) {
      const { slice, index, key, start, from, to } = receipt;
      this.frozen.add(key);
      if (from === to) continue;
      const ofSlice = this.doubts.get(slice) ?? new Map<number, Doubt>();
      const known = ofSlice.get(index) ?? { start, from, to };
      this.doubts.set(slice, ofSlice.set(index, { ...known, to: Math.max(known.to, to) }));
    }
  }

  takeDoubts(): Map<Slice, Map<number, Doubt>> {
    const { doubts } = this;
    this.doubts = new Map();
    return doubts;
  }
}
