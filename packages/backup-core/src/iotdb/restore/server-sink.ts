import { early } from '../../model/async.js';
import { type Batch, batchBytes, countPoints, sliceBatch } from '../../model/batch.js';
import { convertBatch } from '../../model/convert-precision.js';
import { type Entity, entityKey } from '../../model/entity.js';
import { BackupError, hasCode } from '../../model/errors.js';
import { convertTime } from '../../model/precision.js';
import { pause } from '../../model/retry.js';
import { lastKey, restoreKey, storeKey } from '../../model/row-key.js';
import type { Checkpoint, ErrorOutput, Outcome, Sink, SinkContext } from '../../model/sink.js';
import type { Slice, Start } from '../../model/slice.js';
import { earlier, later, type TimeRange } from '../../model/time-set.js';
import { bundlesOf } from './bundles.js';
import { type IfExists, sortAndMerge } from './conflicts.js';
import { type Doubts, Ledger, type Receipt, type Stretch } from './ledger.js';
import type { RestorePlan } from './plan.js';
import { CONFLICT_HINT, type Load, type Refuse, RowWriter, stopAtRefusal } from './row-writer.js';
import type { Landing } from './target-schema.js';

/** Rows are written again this often at most, once all else is stored. */
const MOST_LAST_REPAIRS = 8;

/** How far one entity of a slice has come. */
interface Track {
  readonly index: number;
  readonly key: string;
  readonly landing: Landing;
  start: Start;
  rows: number;
  points: number;
}

/** The rows of an entity that come in no order, perhaps from several slices. */
interface Scattered {
  readonly entity: Entity;
  written?: TimeRange;
  points: number;
}

export class ServerSink implements Sink {
  private readonly writer: RowWriter;
  /** Apart, so that what is written again is not counted again. */
  private readonly rewriter: RowWriter;
  private readonly ledger: Ledger;
  private readonly rule: IfExists;
  private readonly scattered: Map<string, Scattered> = new Map();
  /** The last write of each name that more than one slice may have. */
  private readonly turns: Map<string, Promise<unknown>> = new Map();
  private readonly unordered: Slice[] = [];
  private readonly numbers: WeakMap<Slice, number> = new WeakMap();
  private slices: number = 0;
  private isRepairing: boolean = false;

  constructor(
    private readonly plan: RestorePlan,
    private readonly context: SinkContext,
    private readonly checkpoint: Checkpoint | undefined,
    private readonly errorOutput: ErrorOutput | undefined,
  ) {
    this.writer = new RowWriter(plan.server);
    this.rewriter = new RowWriter(plan.server);
    this.ledger = new Ledger(checkpoint);
    // The points that a broken run stored after its last mark cannot be told from anyone else's.
    this.rule = plan.rule === 'fail' && checkpoint?.isResumed ? 'check' : plan.rule;
    plan.server.onLinkLost = () => this.ledger.linkLost();
  }

  write(slice: Slice): Promise<void> {
    this.numbers.set(slice, ++this.slices);
    if (!slice.ordered) this.unordered.push(slice);
    const shared = slice.entities.filter(({ kind }) => !slice.ordered || kind !== 'device').map(({ name }) => name);
    const done = Promise.all(shared.flatMap((name) => this.turns.get(name) ?? [])).then(() => this.writeSlice(slice));
    for (const name of shared) this.turns.set(name, done);
    return done;
  }

  async finish(): Promise<Outcome> {
    const { server, origin, catalog, schema } = this.plan;
    const { existingPoints, keptPoints } = this.writer;
    await this.repairAll();
    for (const { entity, points } of this.scattered.values()) this.context.tally.entityDone(entity, points);
    origin.notices.push(...schema.notices());
    if (this.writer.needsFlush || this.rewriter.needsFlush) {
      await server.execute('flush').catch((error: unknown) => {
        if (!hasCode(error, 'ACCESS')) throw error;
        origin.notices.push('until the server next flushes, some RLE or TS_2DIFF floats read back a last bit off');
      });
    }
    await catalog.afterData();
    await this.repairAll();
    await this.checkpoint?.finish();
    await this.errorOutput?.finish();
    return { existingPoints, keptPoints };
  }

  async close(): Promise<void> {
    this.plan.server.close();
    await Promise.all([this.checkpoint?.close(), this.errorOutput?.close()]);
  }

  private keyOf(slice: Slice, entity: Entity): string {
    return slice.ordered ? entityKey(entity) : `slice ${this.numbers.get(slice) ?? 0} ${entityKey(entity)}`;
  }

  private async writeSlice(slice: Slice): Promise<void> {
    const { tally } = this.context;
    // A mark for something that the target no longer has is void.
    const marks = slice.entities.map((entity) =>
      this.plan.schema.has(entity) ? this.checkpoint?.get(this.keyOf(slice, entity)) : undefined,
    );
    const starts = marks.map((mark): Start => (mark?.done ? 'skip' : mark?.after && restoreKey(mark.after)));
    marks.forEach((mark, index) => {
      if (mark) tally.resumed(slice.entities[index], mark.points, slice.ordered && mark.done === true);
    });
    const tracks = await this.track(slice, starts);
    for (const track of tracks.values()) track.points = marks[track.index]?.points ?? 0;
    const { errorOutput } = this;
    const refuse: Refuse = errorOutput ? ({ rows, cause }) => errorOutput.rows(rows, cause) : stopAtRefusal;
    await this.pour(slice, this.read(slice, starts, errorOutput?.record.bind(errorOutput)), tracks, false, refuse);
    for (const [entity, { index, key, start, rows, points }] of tracks) {
      if (!slice.ordered) this.scatteredOf(entity).points += points;
      if (starts[index] === 'skip') continue;
      if (slice.ordered) tally.entityDone(entity, points);
      this.ledger.add([{ slice, index, key, start, from: rows, to: rows, mark: { points, done: true } }]);
    }
  }

  private async repairAll(): Promise<void> {
    const { server } = this.plan;
    for (let round = 0; ; round++) {
      await server.ping();
      const waitMs = this.ledger.repairInMs;
      if (waitMs === undefined) return;
      if (round === MOST_LAST_REPAIRS) {
        throw new BackupError('CONNECTION', `connections to ${server.address} keep breaking, so rows may be lost`, {
          hint: 'The same command with --resume finishes the job.',
        });
      }
      await pause(waitMs, this.context.signal);
      await this.repair();
    }
  }

  private async repair(): Promise<void> {
    this.isRepairing = true;
    await this.ledger.repair(async (doubts) => {
      for (const [slice, ofSlice] of doubts) if (slice.ordered) await this.writeAgain(slice, ofSlice);
      await this.writeUnorderedAgain(doubts);
    });
    this.isRepairing = false;
  }

  /** A later slice may have replaced values of one that is written again, so it follows once more. */
  private async writeUnorderedAgain(doubts: Doubts): Promise<void> {
    const touched = new Set<string>();
    for (const slice of this.unordered) {
      const stretches = new Map<number, Stretch>();
      slice.entities.forEach((entity, index) => {
        if (doubts.get(slice)?.has(index)) touched.add(entityKey(entity));
        if (touched.has(entityKey(entity))) stretches.set(index, { start: undefined, from: 0, to: Infinity });
      });
      if (stretches.size > 0) await this.writeAgain(slice, stretches);
    }
  }

  /** Writes once more what a restart of the server may have lost. Whatever was refused has been dealt with. */
  private async writeAgain(slice: Slice, stretches: ReadonlyMap<number, Stretch>): Promise<void> {
    const starts = slice.entities.map((_, index): Start =>
      stretches.has(index) ? stretches.get(index)?.start : 'skip',
    );
    const tracks = await this.track(slice, starts);
    for (const track of tracks.values()) track.rows = stretches.get(track.index)?.from ?? 0;
    const owed = new Map([...stretches].map(([index, { from, to }]) => [slice.entities[index], to - from]));
    const batches = async function* (all: AsyncIterable<Batch>): AsyncGenerator<Batch> {
      for await (const batch of all) {
        const left = owed.get(batch.entity);
        if (left === undefined) continue;
        // Rows past the stretch are still to be written for the first time, under the job's own rule.
        yield sliceBatch(batch, 0, Math.min(left, batch.times.length));
        if (left > batch.times.length) owed.set(batch.entity, left - batch.times.length);
        else if (owed.delete(batch.entity) && owed.size === 0) return;
      }
    };
    const passOver = (): Promise<void> => Promise.resolve();
    await this.pour(
      slice,
      batches(this.read(slice, starts, passOver)),
      tracks,
      true,
      this.errorOutput ? passOver : stopAtRefusal,
    );
  }

  private async track(slice: Slice, starts: readonly Start[]): Promise<Map<Entity, Track>> {
    const passOver = this.errorOutput && ((): Promise<void> => Promise.resolve());
    const landings = await this.plan.schema.prepare(
      slice.entities,
      (wanted) => this.read(slice, wanted, passOver),
      !slice.ordered,
    );
    return new Map(
      slice.entities.map((entity, index) => [
        entity,
        { index, key: this.keyOf(slice, entity), landing: landings[index], start: starts[index], rows: 0, points: 0 },
      ]),
    );
  }

  private async *read(
    slice: Slice,
    starts: readonly Start[],
    setAside: ErrorOutput['record'] | undefined,
  ): AsyncGenerator<Batch> {
    const { signal } = this.context;
    if (starts.every((start) => start === 'skip')) return;
    for await (const batch of slice.read({ signal, starts, setAside })) {
      signal.throwIfAborted();
      yield convertBatch(batch, slice.origin.precision, this.plan.server.properties.precision);
    }
  }

  /** The next bundle is read while the server stores the last. */
  private async pour(
    slice: Slice,
    batches: AsyncIterable<Batch>,
    tracks: ReadonlyMap<Entity, Track>,
    isRepeat: boolean,
    refuse: Refuse,
  ): Promise<void> {
    let storing: Promise<void> | undefined;
    try {
      for await (const bundle of bundlesOf(batches)) {
        await storing;
        storing = early(this.store(slice, bundle, tracks, isRepeat, refuse));
      }
    } finally {
      await storing;
    }
    for (const { landing } of tracks.values()) if (landing.pending?.isPending) await landing.pending.create();
  }

  private async store(
    slice: Slice,
    bundle: readonly Batch[],
    tracks: ReadonlyMap<Entity, Track>,
    isRepeat: boolean,
    refuse: Refuse,
  ): Promise<void> {
    const trackOf = (batch: Batch): Track => tracks.get(batch.entity) as Track;
    const loads: Load[] = [];
    for (const batch of bundle) {
      const { landing } = trackOf(batch);
      const rule = isRepeat && this.rule !== 'overwrite' ? 'keep' : this.rule;
      if (slice.ordered) loads.push({ batch, landing, rule: landing.mayHoldRows ? rule : 'overwrite' });
      else loads.push(...(await this.scatteredLoad(slice, batch, landing, rule, refuse)));
    }
    const { ledger, rewriter } = this;
    const [lossesBefore, foundBefore] = [ledger.losses, rewriter.existingPoints + rewriter.keptPoints];
    await (isRepeat ? rewriter : this.writer).write(loads, refuse);
    const receipts = bundle.map((batch): Receipt => {
      const track = trackOf(batch);
      const { index, key, start, rows: from } = track;
      const points = countPoints(batch);
      track.rows += batch.times.length;
      track.points += points;
      if (!isRepeat) this.context.tally.moved(points, batchBytes(batch));
      if (!slice.ordered) return { slice, index, key, start, from, to: track.rows, mark: undefined };
      const after = lastKey(batch);
      track.start = {
        ...after,
        time: convertTime(after.time, this.plan.server.properties.precision, slice.origin.precision) ?? after.time,
      };
      return {
        slice,
        index,
        key,
        start,
        from,
        to: track.rows,
        mark: isRepeat ? undefined : { points: track.points, after: storeKey(track.start) },
      };
    });
    const found = rewriter.existingPoints + rewriter.keptPoints - foundBefore;
    // Rows in doubt that turn out to be there have outlived the doubt.
    if (isRepeat && found === bundle.reduce((sum, batch) => sum + countPoints(batch), 0)) return;
    ledger.add(receipts, lossesBefore);
    // Repairing as the job goes lets the checkpoint move on. Rows in no order must wait for the end.
    if (ledger.repairInMs === 0 && !this.isRepairing && this.unordered.length === 0) await this.repair();
  }

  /** Rows in no order may meet rows that this run wrote before. */
  private async scatteredLoad(
    slice: Slice,
    batch: Batch,
    landing: Landing,
    rule: IfExists,
    refuse: Refuse,
  ): Promise<Load[]> {
    const { toWrite, refusal } = sortAndMerge(batch, slice.supersedes ? 'overwrite' : rule);
    if (refusal) await refuse(refusal, CONFLICT_HINT);
    if (!toWrite) return [];
    const scattered = this.scatteredOf(batch.entity);
    const { written } = scattered;
    const range = { first: toWrite.times.reduce(earlier), last: toWrite.times.reduce(later) };
    scattered.written = {
      first: earlier(range.first, written?.first ?? range.first),
      last: later(range.last, written?.last ?? range.last),
    };
    const meetsOwn =
      written !== undefined && !slice.supersedes && range.first <= written.last && range.last >= written.first;
    if (landing.mayHoldRows) return [{ batch: toWrite, landing, rule }];
    return [{ batch: toWrite, landing, rule: !meetsOwn ? 'overwrite' : rule === 'fail' ? 'check' : rule }];
  }

  private scatteredOf(entity: Entity): Scattered {
    const scattered = this.scattered.get(entityKey(entity)) ?? { entity, points: 0 };
    this.scattered.set(entityKey(entity), scattered);
    return scattered;
  }
}
