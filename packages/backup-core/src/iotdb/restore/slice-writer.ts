import { type Batch, valueBytes, countPoints, sliceBatch } from '../../model/batch.js';
import { convertBatch } from '../../model/convert-precision.js';
import type { Entity } from '../../model/entity.js';
import { convertTime } from '../../model/precision.js';
import { lastKey, type RowKey, type Start } from '../../model/row-key.js';
import type { ErrorOutput, SinkContext } from '../../pipeline/sink.js';
import type { Slice } from '../../pipeline/source.js';
import { awaitedLater, inLanes } from '../../util/async.js';
import type { DeviceReader } from '../tree/device-reader.js';
import { bundlesOf } from './bundles.js';
import type { IfExists } from './conflicts.js';
import type { Load, Refuse } from './load.js';
import type { RestorePlan } from './plan.js';
import { type RowWriter, stopAtRefusal, type Written } from './row-writer.js';
import { SparseLookahead } from './sparse-lookahead.js';
import type { Reread, TargetEntity } from './target-schema.js';
import type { RowSpan, UnflushedRows } from './unflushed-rows.js';
import type { UnorderedRows } from './unordered-rows.js';

const CREATIONS_AT_ONCE = 4;

/** What the slices of one restore share. */
export interface Restore extends SinkContext {
  readonly plan: RestorePlan;
  readonly rows: RowWriter;
  readonly reader: DeviceReader;
  readonly unflushed: UnflushedRows;
  readonly unordered: UnorderedRows;
  /** Whether an earlier run of the job may have stored rows. */
  readonly isResumed: boolean;
  readonly errorOutput: ErrorOutput | undefined;
  /** Told of each bundle that is written for the first time. */
  stored(written: Written): Promise<void>;
}

/** How far one entity of a slice has come. */
interface Progress {
  readonly index: number;
  readonly target: TargetEntity;
  start: Start;
  /** Those that this run has read. */
  rows: number;
  points: number;
}

/** Takes the rows of one slice to the server: all of them, or once more those that a fault may have lost. */
export class SliceWriter {
  private progress: Map<Entity, Progress> = new Map();
  private readonly lookahead: SparseLookahead;

  constructor(
    private readonly restore: Restore,
    private readonly slice: Slice,
  ) {
    this.lookahead = new SparseLookahead(restore.reader, () => restore.unflushed.faults);
  }

  async write(): Promise<void> {
    const { restore, slice } = this;
    const { tally, plan, unordered, errorOutput } = restore;
    const starts = slice.entities.map((): Start => undefined);
    await this.prepare(starts);
    const refuse: Refuse = errorOutput ? ({ rows, cause }) => errorOutput.rows(rows, cause) : stopAtRefusal;
    const batches = this.read(starts, errorOutput && ((record) => errorOutput.record(record)));
    await this.inBundles(batches, async (bundle) => {
      const written = await this.store(bundle, plan.rule, false, refuse);
      for (const batch of bundle) this.count(batch);
      await restore.stored(written);
    });
    for (const [entity, progress] of this.progress) {
      if (slice.ordered) tally.entityDone(entity, progress.points);
      else unordered.addPoints(entity, progress.points);
    }
  }

  /** Writes those of these rows that the server lacks. Whatever was refused has been dealt with. */
  async writeAgain(spans: ReadonlyMap<number, RowSpan>): Promise<void> {
    const { restore, slice } = this;
    const starts = slice.entities.map((_, index): Start => (spans.has(index) ? spans.get(index)?.start : 'skip'));
    await this.prepare(starts);
    for (const progress of this.progress.values()) progress.rows = spans.get(progress.index)?.from ?? 0;
    const owed = new Map([...spans].map(([index, { from, to }]) => [slice.entities[index], to - from]));
    const rule = restore.plan.rule === 'overwrite' ? 'overwrite' : 'keep';
    await this.inBundles(firstRows(this.read(starts, passOver), owed), async (bundle) => {
      await this.store(bundle, rule, true, restore.errorOutput ? passOver : stopAtRefusal);
    });
  }

  private readonly reread: Reread = (starts) => this.read(starts, this.restore.errorOutput && passOver);

  private async prepare(starts: readonly Start[]): Promise<void> {
    const { restore, slice } = this;
    const targets = await restore.plan.schema.prepare(slice.entities, this.reread, slice.ordered);
    this.progress = new Map(
      slice.entities.map((entity, index) => [
        entity,
        { index, target: targets[index], start: starts[index], rows: 0, points: 0 },
      ]),
    );
  }

  private async *read(starts: readonly Start[], setAside: ErrorOutput['record'] | undefined): AsyncGenerator<Batch> {
    const { restore, slice } = this;
    const { signal } = restore;
    if (starts.every((start) => start === 'skip')) return;
    for await (const batch of slice.read({ signal, starts, setAside })) {
      signal.throwIfAborted();
      yield convertBatch(batch, slice.origin.precision, restore.plan.server.properties.precision);
    }
  }

  /** The next bundle is read while the server stores the last. */
  private async inBundles(batches: AsyncIterable<Batch>, store: (bundle: Batch[]) => Promise<void>): Promise<void> {
    let storing: Promise<void> | undefined;
    try {
      for await (const bundle of bundlesOf(batches)) {
        await storing;
        storing = awaitedLater(store(bundle));
      }
    } finally {
      await storing;
    }
    await inLanes(this.progress.values(), CREATIONS_AT_ONCE, async ({ target: { pending } }) => {
      if (pending?.isPending && !pending.isInFile) await pending.create();
    });
  }

  private async store(bundle: readonly Batch[], rule: IfExists, isRepeat: boolean, refuse: Refuse): Promise<Written> {
    const { restore, slice } = this;
    const { unflushed, unordered, rows } = restore;
    const loads: Load[] = [];
    for (const batch of bundle) {
      const { target } = this.progressOf(batch);
      // A resumed job or a replacement does not send what the server has already, whatever the rule.
      const sendsAll = rule === 'overwrite' && !restore.isResumed && !restore.plan.replacement;
      const isCompared = target.mayHoldRows && !sendsAll;
      const load = slice.ordered ? { batch, target } : await unordered.loadOf(batch, target, rule, refuse);
      const isUncontested = slice.ordered && !isRepeat && (isCompared || !target.mayHoldRows);
      if (load) loads.push({ ...load, isUncontested, ...((isRepeat || isCompared) && { rule }) });
    }
    const faultsBefore = unflushed.faults;
    const written = await unflushed.writing(() => rows.write(loads, refuse, this.lookahead));
    for (const batch of bundle) {
      const progress = this.progressOf(batch);
      const span = { start: progress.start, from: progress.rows, to: progress.rows + batch.times.length };
      // Rows that are found after a flush are there for good.
      if (!restore.plan.isDryRun && (!isRepeat || written.hasSent))
        unflushed.add(slice, progress.index, span, faultsBefore);
      progress.rows = span.to;
      if (slice.ordered) progress.start = this.lastKeyInSource(batch);
    }
    return written;
  }

  private count(batch: Batch): void {
    const points = countPoints(batch);
    this.progressOf(batch).points += points;
    this.restore.tally.moved(points, valueBytes(batch));
  }

  private lastKeyInSource(batch: Batch): RowKey {
    const key = lastKey(batch);
    const { precision } = this.restore.plan.server.properties;
    return { ...key, time: convertTime(key.time, precision, this.slice.origin.precision) ?? key.time };
  }

  private progressOf({ entity }: Batch): Progress {
    return this.progress.get(entity) as Progress;
  }
}

function passOver(): Promise<void> {
  return Promise.resolve();
}

/** So many rows of each entity. Those past them are still to be written for the first time, under the job's own rule. */
async function* firstRows(batches: AsyncIterable<Batch>, owed: Map<Entity, number>): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    const left = owed.get(batch.entity);
    if (left === undefined) continue;
    yield sliceBatch(batch, 0, Math.min(left, batch.times.length));
    if (left > batch.times.length) owed.set(batch.entity, left - batch.times.length);
    else owed.delete(batch.entity);
    if (owed.size === 0) return;
  }
}
