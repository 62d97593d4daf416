const FIRST_INTERVAL_MS = 500;
const LONGEST_INTERVAL_MS = 30_000;

/** Runs `save` now and then, never twice at once: often in a short job, and every hundredth of a long one. */
export class Saver {
  private readonly startedMs: number = performance.now();
  private timer: NodeJS.Timeout | undefined;
  private saving: Promise<void> = Promise.resolve();
  private failure: { readonly error: unknown } | undefined;
  private isStopped: boolean = false;

  constructor(private readonly save: () => Promise<void>) {
    this.schedule();
  }

  /** Throws what a save in the background threw. */
  check(): void {
    if (this.failure) throw this.failure.error;
  }

  /** Saves once more, after any save that is under way. */
  async now(): Promise<void> {
    this.saving = this.saving
      .then(() => (this.failure ? undefined : this.save()))
      .catch((error: unknown) => void (this.failure = { error }));
    await this.saving;
    this.check();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    await this.saving;
  }

  private schedule(): void {
    if (this.isStopped) return;
    const interval = Math.min(
      LONGEST_INTERVAL_MS,
      Math.max(FIRST_INTERVAL_MS, (performance.now() - this.startedMs) / 100),
    );
    this.timer = setTimeout(
      () =>
        void this.now().then(
          () => this.schedule(),
          () => undefined,
        ),
      interval,
    );
  }
}
