import type { Observable } from 'rxjs';
import type { Server } from '../../iotdb/server.js';
import type { Emit, JobEvent, SummaryEvent, WarningEvent } from '../../pipeline/events.js';
import type { JobContext } from '../../pipeline/job-context.js';
import type { Origin, Slice } from '../../pipeline/source.js';
import { toSink } from '../../pipeline/to-sink.js';
import { addIfNew } from '../../util/collections.js';
import type { Warn } from '../../util/warnings.js';
import { targetOf } from '../copy.js';
import type { Checked } from '../options/check.js';
import type { CopyOptions } from '../options/options.js';
import { connect } from '../resources.js';

/** Most jobs of a round are over before their progress would mean anything. */
const SHORTEST_SHOWN_SECONDS = 3;

/** What the rounds of one copy share. Each round is several jobs, whose events pass through here. */
export class RoundContext implements JobContext {
  /** The options, with the target's connection in place of the source's. */
  readonly target: Checked<CopyOptions>;
  readonly source: Checked<CopyOptions>;
  private readonly warned: Set<string> = new Set();

  constructor(
    options: Checked<CopyOptions>,
    readonly emit: Emit,
    readonly signal: AbortSignal,
  ) {
    this.source = { ...options, signal };
    this.target = { ...this.source, ...targetOf(options) };
  }

  get warnings(): number {
    return this.warned.size;
  }

  /** Every round would say the same, so each warning is given once. */
  readonly warn: Warn = (code, message) => {
    // A snapshot's hidden values stay in the job's own folder, and a later round takes what one has left out.
    if (code !== 'HIDDEN_VALUES' && code !== 'SCHEMA_CHANGED') this.pass({ type: 'warning', code, message });
  };

  async run(job: Observable<JobEvent>): Promise<SummaryEvent> {
    let summary: SummaryEvent | undefined;
    await job.forEach((event) => {
      if (event.type === 'summary') summary = event;
      else if (event.type === 'progress' && event.seconds >= SHORTEST_SHOWN_SECONDS) this.emit(event);
      else if (event.type === 'warning' && event.difference) this.pass(event);
      else if (event.type === 'warning') this.warn(event.code, event.message);
    });
    return summary as SummaryEvent;
  }

  /** Lets `use` read a source's slices in any order, and as often as it likes. */
  async usingSlices<T>(
    source: Observable<Slice>,
    use: (origin: Origin, slices: readonly Slice[]) => Promise<T>,
  ): Promise<T> {
    const slices: Slice[] = [];
    let result: T | undefined;
    const sink = {
      write: (slice: Slice): Promise<void> => Promise.resolve(void slices.push(slice)),
      async finish(): Promise<object> {
        result = await use(slices[0].origin, slices);
        return {};
      },
      close: (): Promise<void> => Promise.resolve(),
    };
    await source.pipe(toSink(() => Promise.resolve(sink), { parallel: 1, signal: this.signal })).forEach((event) => {
      if (event.type === 'warning') this.warn(event.code, event.message);
    });
    return result as T;
  }

  async usingServer<T>(end: 'source' | 'target', use: (server: Server) => Promise<T>): Promise<T> {
    const server = await connect(this[end], this.signal, this.warn);
    return use(server).finally(() => server.close());
  }

  private pass(event: WarningEvent): void {
    const isRepeatable = event.code === 'WAITING' || event.code === 'ROUND_FAILED';
    if (addIfNew(this.warned, event.message) || isRepeatable) this.emit(event);
  }
}
