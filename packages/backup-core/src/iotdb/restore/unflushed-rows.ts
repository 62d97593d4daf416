import type { Entity } from '../../model/entity.js';
import type { Start } from '../../model/row-key.js';
import type { Slice } from '../../pipeline/source.js';
import { BackupError } from '../../util/errors.js';
import { pause } from '../../util/retry.js';
import type { Server } from '../server.js';
import type { Loader } from './load.js';
import type { RestorePlan } from './plan.js';

/** By default the server writes its log to disk once a second has passed without a write. */
const QUIET_MS = 2000;
const SHORTEST_INTERVAL_MS = 30_000;
const LONGEST_INTERVAL_MS = 600_000;
/** A span keeps its slice in memory: some hundred bytes for each column, and as much as for 16 for the entity itself. */
const MOST_HELD_COLUMNS = 250_000;
const ENTITY_AS_COLUMNS = 16;
/** Rows are written again this often at most, once all else is stored. */
export const MOST_LAST_REPAIRS = 8;

/** Some rows of an entity, and how to find them again. */
export interface RowSpan {
  /** Where reading must start to give them. */
  readonly start: Start;
  /** How many of the entity's rows this run had read before them, and with them. */
  readonly from: number;
  readonly to: number;
}

export const ALL_ROWS: RowSpan = { start: undefined, from: 0, to: Infinity };

/** By slice, and by an entity's place in it. */
export type RowSpans = Map<Slice, Map<number, RowSpan>>;

/**
 * The rows that the server has acknowledged and may not have on disk. While writes keep coming it holds megabytes of
 * its log in memory, for any length of time, so only a flush makes them last. If a fault fell between the write and
 * the flush, the server may have been killed, and the rows must be looked for again.
 */
export class UnflushedRows {
  /** How many faults there have been that could mean a restart. */
  faults: number = 0;
  private spans: RowSpans = new Map();
  private suspect: RowSpans = new Map();
  /** `faults` as the writing of the oldest of `spans` began. */
  private faultsBefore: number = Infinity;
  private heldColumns: number = 0;
  private readonly writes: Set<Promise<unknown>> = new Set();
  private quiet: Promise<void> | undefined;
  private readonly startedMs: number = performance.now();
  private flushedMs: number = performance.now();

  constructor(
    private readonly plan: RestorePlan,
    private readonly loader: Loader,
  ) {
    plan.server.onFault = () => this.faults++;
  }

  /** A long job flushes now and then, which bounds its memory, and what a fault makes it look for again. */
  get isDue(): boolean {
    const nowMs = performance.now();
    const interval = Math.min(LONGEST_INTERVAL_MS, Math.max(SHORTEST_INTERVAL_MS, (nowMs - this.startedMs) / 10));
    return nowMs - this.flushedMs > interval || this.heldColumns > MOST_HELD_COLUMNS;
  }

  get isEmpty(): boolean {
    return this.spans.size + this.suspect.size === 0;
  }

  /** Runs a write, though not while the server is being left in quiet. */
  async writing<T>(write: () => Promise<T>): Promise<T> {
    while (this.quiet) await this.quiet;
    const running = write();
    this.writes.add(running);
    return running.finally(() => this.writes.delete(running));
  }

  /** `faultsBefore` is `faults` as the writing began. */
  add(slice: Slice, index: number, span: RowSpan, faultsBefore: number): void {
    if (!this.spans.get(slice)?.has(index))
      this.heldColumns += ENTITY_AS_COLUMNS + slice.entities[index].columns.length;
    addSpan(this.spans, slice, index, span);
    this.faultsBefore = Math.min(this.faultsBefore, faultsBefore);
  }

  /** Makes the rows so far last, or else suspect. One call at a time, and none while suspect rows are looked for. */
  async flush(): Promise<void> {
    const { spans, faultsBefore } = this;
    this.spans = new Map();
    this.heldColumns = 0;
    this.faultsBefore = Infinity;
    await this.flushEntities([...spans].flatMap(([slice, own]) => [...own.keys()].map((at) => slice.entities[at])));
    this.flushedMs = performance.now();
    if (this.faults > faultsBefore)
      for (const [slice, own] of spans) for (const [index, span] of own) addSpan(this.suspect, slice, index, span);
  }

  /** Whatever of these rows the server has, it has for good. The caller writes the rest again. */
  takeSuspect(): RowSpans {
    const { suspect } = this;
    this.suspect = new Map();
    return suspect;
  }

  /** A user who may not flush can only stop writing, and give the server's log the time that it takes. */
  async flushEntities(entities: readonly Entity[]): Promise<void> {
    const { server, flusher } = this.plan;
    await this.loader.sendAll?.();
    if (entities.length === 0 || (await flusher.flush(entities))) return;
    this.quiet = Promise.allSettled(this.writes)
      .then(() => this.loader.sendAll?.())
      .then(() => pause(QUIET_MS, server.signal));
    await this.quiet.finally(() => (this.quiet = undefined));
    await server.ping();
  }
}

export function keptBreaking({ address }: Server): BackupError {
  return new BackupError('CONNECTION', `connections to ${address} keep breaking, so rows may be lost`, {
    hint: 'The same command with --resume finishes the job.',
  });
}

function addSpan(spans: RowSpans, slice: Slice, index: number, span: RowSpan): void {
  const ofSlice = spans.get(slice) ?? new Map<number, RowSpan>();
  spans.set(slice, ofSlice);
  const known = ofSlice.get(index) ?? span;
  const earlier = known.from <= span.from ? known : span;
  ofSlice.set(index, { ...earlier, to: Math.max(known.to, span.to) });
}
