import { BackupError, hasCode, messageOf, systemCodeOf } from '../../util/errors.js';
import { Backoff, retrying, type RetryPolicy, WaitNotice } from '../../util/retry.js';
import type { Warn } from '../../util/warnings.js';

const PATIENCE_MS = 120_000;
/** A server that has never answered is more likely mistyped than restarting. */
const FIRST_CONTACT_PATIENCE_MS = 3_000;
const STALL_MS = 60_000;
const GRACE_MS = 3_000;

export interface LinkOptions {
  /** Ends retries and long requests. Short ones still go through, so that an interrupted job can tidy up. */
  readonly signal?: AbortSignal | undefined;
  /** How long a fault is retried. */
  readonly patienceMs?: number;
  /** How long a connection may be silent before it counts as dropped. */
  readonly stallMs?: number;
  /** Is told when the job has to wait for the store. */
  readonly warn?: Warn | undefined;
}

/** Requests to a remote store. An attempt that throws a CONNECTION error is made again. */
export class Link {
  readonly stallMs: number;
  readonly signal: AbortSignal | undefined;
  private reached: boolean = false;
  /** What each running request does on an interrupt. One listener on the signal serves them all. */
  private readonly running: Set<() => void> = new Set();
  private readonly interrupt = (): void => this.running.forEach((startGrace) => startGrace());
  /** The clean-up that follows a lost server should not wait as long again at each step. */
  private readonly giveUp = (error: unknown): never => {
    if (hasCode(error, 'CONNECTION')) this.reached = false;
    throw error;
  };

  private readonly notice: WaitNotice;

  constructor(private readonly options: LinkOptions) {
    this.notice = new WaitNotice(options.warn);
    this.stallMs = options.stallMs ?? STALL_MS;
    this.signal = options.signal;
    options.signal?.addEventListener('abort', this.interrupt);
  }

  /** `isRepeat` says that an earlier attempt may have taken effect, its answer being lost. */
  async call<T>(attempt: (signal: AbortSignal, isRepeat: boolean) => Promise<T>): Promise<T> {
    let attempts = 0;
    const result = await retrying(this.policy(), async () => {
      const { signal, release } = this.watch();
      return attempt(signal, attempts++ > 0).finally(release);
    }).catch(this.giveUp);
    this.reached = true;
    return result;
  }

  /** The bytes from `start` on. After a fault, `open` is asked for the rest. */
  async *download(
    start: number,
    open: (offset: number, signal: AbortSignal) => AsyncIterable<Buffer>,
  ): AsyncGenerator<Buffer> {
    const backoff = new Backoff(this.policy());
    for (let offset = start; ;) {
      const { signal, release } = this.watch();
      try {
        for await (const chunk of open(offset, signal)) {
          offset += chunk.length;
          this.reached = true;
          backoff.progressed();
          yield chunk;
        }
        return;
      } catch (error) {
        await backoff.pauseAfter(error).catch(this.giveUp);
      } finally {
        release();
      }
    }
  }

  close(): void {
    this.options.signal?.removeEventListener('abort', this.interrupt);
  }

  private policy(): RetryPolicy {
    const { signal, patienceMs = PATIENCE_MS } = this.options;
    const patience = (): number => (this.reached ? patienceMs : Math.min(patienceMs, FIRST_CONTACT_PATIENCE_MS));
    return {
      signal,
      notice: this.notice,
      isPassing: (error) => hasCode(error, 'CONNECTION'),
      get patienceMs() {
        return patience();
      },
    };
  }

  /** A signal for one request, which fires a short while after the job is interrupted. */
  private watch(): { signal: AbortSignal; release: () => void } {
    const request = new AbortController();
    let grace: NodeJS.Timeout | undefined;
    const startGrace = (): void => {
      grace = setTimeout(() => request.abort(), GRACE_MS);
    };
    if (this.options.signal?.aborted) startGrace();
    else this.running.add(startGrace);
    return {
      signal: request.signal,
      release: () => {
        clearTimeout(grace);
        this.running.delete(startGrace);
      },
    };
  }
}

export function unreachable(place: string, cause: unknown): BackupError {
  const reason = firstLine(messageOf(cause)) || (systemCodeOf(cause) ?? 'no answer');
  return new BackupError('CONNECTION', `cannot reach ${place}: ${reason}`, {
    hint: 'Check the address, and that the store is running.',
    cause,
  });
}

/** Of a server's message, what fits in one of ours. */
export function firstLine(message: string): string {
  return message.split('\n', 1)[0].slice(0, 300);
}
