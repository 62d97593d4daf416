import type { Emit, ProgressEvent, SummaryEvent, WarningEvent } from '../pipeline/events.js';
import type { Outcome } from '../pipeline/sink.js';
import { addIfNew } from '../util/collections.js';
import type { DispatchListener } from './dispatcher.js';
import type { Order, WorkerReport } from './messages.js';

const OUTCOMES = [
  'receivedBytes',
  'escapes',
  'unchangedPoints',
  'existingPoints',
  'keptPoints',
  'removedPoints',
  'removedBackups',
  'newerPoints',
  'extraPoints',
  'uncopiedPoints',
  'expiredPoints',
] as const;

/** Makes the events of many shards those of one job. */
export class ShardEvents implements DispatchListener {
  /** What the last step did for all shards. */
  outcome: Outcome | undefined;
  private readonly startedMs: number = performance.now();
  private readonly warned: Set<string> = new Set();
  private readonly latest: Map<number, Pick<ProgressEvent, 'points' | 'bytes' | 'fraction'>> = new Map();
  /** By unfinished shard. An attempt repeats some of what the last one did. */
  private readonly announced: Map<number, Set<string>> = new Map();
  /** A table is done only when every shard is, since each may have a piece of it. */
  private readonly tablePoints: Map<string, number> = new Map();
  private readonly summaries: Map<number, SummaryEvent> = new Map();

  constructor(private readonly emit: Emit) {}

  /** Every shard says what holds for the whole job, and once is enough. */
  warn(warning: Omit<WarningEvent, 'type'>): void {
    if (addIfNew(this.warned, warning.message)) this.emit({ type: 'warning', ...warning });
  }

  report({ step, index, options }: Order, { progress, events }: WorkerReport): void {
    if (step !== (options.dryRun ? 'check' : 'shard')) return;
    if (progress) this.latest.set(index, progress);
    const names = this.announced.get(index) ?? new Set();
    this.announced.set(index, names);
    for (const event of events) {
      if (event.type === 'warning') this.warn(event);
      else if (!addIfNew(names, `${event.kind} ${event.name}`)) continue;
      else if (event.kind === 'device') this.emit(event);
      else this.tablePoints.set(event.name, (this.tablePoints.get(event.name) ?? 0) + event.points);
    }
  }

  finished(index: number, summary: SummaryEvent): void {
    this.summaries.set(index, summary);
    this.latest.set(index, { ...summary, fraction: 1 });
    this.announced.delete(index);
  }

  progress(count: number): void {
    const { seconds } = this;
    const shards = [...this.latest.values()];
    const [points, bytes, fraction] = [sum(shards, 'points'), sum(shards, 'bytes'), sum(shards, 'fraction') / count];
    const estimate = fraction > 0 && { fraction, secondsLeft: (seconds * (1 - fraction)) / fraction };
    this.emit({ type: 'progress', points, bytes, seconds, pointsPerSecond: points / seconds, ...estimate });
  }

  summarise(): void {
    // A folder's backup has the id of its first shard.
    const summaries = [...this.summaries].sort(([left], [right]) => left - right).map(([, summary]) => summary);
    for (const [name, points] of this.tablePoints) this.emit({ type: 'done', kind: 'table', name, points });
    const { splitsTables, ...first } = summaries[0];
    const ends = summaries.map(({ finishedEarlier }) => finishedEarlier);
    const times = summaries.flatMap(({ started, finished }) => (started && finished ? [started, finished] : [])).sort();
    const known = OUTCOMES.filter((key) => summaries.some((summary) => key in summary));
    this.emit({
      ...first,
      ...Object.fromEntries(
        (['devices', 'tables', 'points', 'bytes', ...known] as const).map((key) => [key, sum(summaries, key)]),
      ),
      ...(splitsTables && { tables: Math.max(...summaries.map(({ tables }) => tables)) }),
      ...(times.length > 0 && { started: times[0], finished: times.at(-1) }),
      finishedEarlier: ends.includes(undefined) ? undefined : ends.sort().at(-1),
      ...this.outcome,
      seconds: this.seconds,
      warnings: this.warned.size,
    });
  }

  private get seconds(): number {
    return (performance.now() - this.startedMs) / 1000;
  }
}

function sum<Key extends string>(items: readonly Partial<Record<Key, number>>[], key: Key): number {
  return items.reduce((total, item) => total + (item[key] ?? 0), 0);
}
