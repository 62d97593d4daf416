/** Marks a promise as looked after, for work that starts early and is awaited later, or never. */
export function awaitedLater<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => undefined);
  return promise;
}

/** Runs `work` on each item, `lanes` at a time, pulling an item only when a lane is free. Stops at the first failure. */
export async function inLanes<T>(
  items: Iterable<T> | AsyncIterable<T>,
  lanes: number,
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  const shared = (async function* (): AsyncGenerator<T> {
    yield* items;
  })();
  const lane = async (): Promise<void> => {
    for await (const item of shared) await work(item);
  };
  await allDone(Array.from({ length: lanes }, lane));
}

/** As `Promise.all`, but leaves nothing running when it fails. */
export async function allDone<T>(promises: readonly Promise<T>[]): Promise<T[]> {
  try {
    return await Promise.all(promises);
  } catch (error) {
    await Promise.allSettled(promises);
    throw error;
  }
}

export async function collect<T>(items: AsyncIterable<T> | Iterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** Pulls every item, for the checks that reading makes. */
export async function drain(iterable: AsyncIterable<unknown>): Promise<void> {
  const items = iterable[Symbol.asyncIterator]();

  let next = await items.next();
  while (!next.done) next = await items.next();
}

/** As `map`, in order, with work begun ahead of the reader while what has been begun weighs no more than `budget`. */
export async function* mapAhead<T, R>(
  items: AsyncIterable<T> | Iterable<T>,
  work: (item: T) => Promise<R>,
  budget: number,
  weigh: (item: T) => number,
): AsyncGenerator<R> {
  const begun: { readonly result: Promise<R>; readonly weight: number }[] = [];
  let held = 0;
  try {
    for await (const item of items) {
      const weight = weigh(item);
      begun.push({ result: awaitedLater(work(item)), weight });
      for (held += weight; held > budget; begun.shift()) {
        held -= begun[0].weight;
        yield await begun[0].result;
      }
    }
    for (; begun.length > 0; begun.shift()) yield await begun[0].result;
  } finally {
    await Promise.allSettled(begun.map(({ result }) => result));
  }
}

export function chunksOf<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

/** Lets so many callers in at a time, first come first served. */
export class Gate {
  private readonly waiting: (() => void)[] = [];

  constructor(private free: number) {}

  async pass<T>(work: () => Promise<T>): Promise<T> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.free++;
    }
  }
}

/** Starts pulling `items` at once, and stays ahead of its reader by at most `budget`, as `weigh` counts. */
export class ReadAhead<T> implements AsyncIterable<T> {
  private readonly queue: T[] = [];
  private readonly pumping: Promise<void>;
  private held: number = 0;
  private state: 'running' | 'ended' | 'stopped' = 'running';
  private wake: (() => void) | undefined;

  constructor(
    items: AsyncIterable<T>,
    private readonly budget: number,
    private readonly weigh: (item: T) => number,
  ) {
    this.pumping = awaitedLater(this.pump(items));
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T> {
    try {
      while (this.queue.length > 0 || this.state === 'running') {
        const item = this.queue.shift();
        if (item === undefined) {
          await this.changed();
          continue;
        }
        this.held -= this.weigh(item);
        this.wake?.();
        yield item;
      }
      await this.pumping;
    } finally {
      await this.stop();
    }
  }

  /** Ends the pulling, and waits until `items` has cleaned up. */
  async stop(): Promise<void> {
    this.state = 'stopped';
    this.wake?.();
    await this.pumping.catch(() => undefined);
  }

  private async pump(items: AsyncIterable<T>): Promise<void> {
    try {
      for await (const item of items) {
        this.queue.push(item);
        this.held += this.weigh(item);
        this.wake?.();
        while (this.held >= this.budget && this.state === 'running') await this.changed();
        if (this.state !== 'running') return;
      }
    } finally {
      this.state = 'ended';
      this.wake?.();
    }
  }

  // The queue is never both empty and full, so one side at most is waiting.
  private changed(): Promise<void> {
    return new Promise((resolve) => (this.wake = resolve));
  }
}

/** Starts `work` at the first call, and gives every call its outcome. */
export function once<T>(work: () => Promise<T>): () => Promise<T> {
  let outcome: Promise<T> | undefined;
  return () => (outcome ??= work());
}
