/**
 * Counting rows by step would show regular data as uneven, since one step gets three rows and the next four, or none.
 * So each row is spread over the time that is nearer to it than to its neighbours, unless a gap lies between them.
 */

/** A space of more intervals than this is a gap. One missing row makes two. */
const LONGEST_SPACE = 1.75;
/** In steps. A smaller overlap is an error of rounding. */
const LEAST_OVERLAP = 1e-9;

/** Rows that lie close together. Times count from the start of the first step. */
export interface Cluster {
  from: number;
  to: number;
  count: number;
}

/** The usual time from one row to the next: the median of some. 0 if they are too few to tell. */
export function intervalOf(spaces: readonly number[]): number {
  return spaces.length < 2 ? 0 : spaces.toSorted((left, right) => left - right)[(spaces.length - 1) >> 1];
}

/** Counts for equal steps from 0 to `span`. */
export class Steps {
  readonly counts: number[];
  private readonly stepsPerTick: number;

  constructor(span: number, steps: number) {
    this.counts = new Array<number>(steps).fill(0);
    this.stepsPerTick = steps / Math.max(1, span);
  }

  /** What falls outside the steps is dropped. */
  spread(from: number, to: number, count: number): void {
    const { counts } = this;
    const [start, end] = [from * this.stepsPerTick, to * this.stepsPerTick];
    if (end - start < 4 * LEAST_OVERLAP) {
      counts[Math.max(0, Math.min(counts.length - 1, Math.floor(start)))] += count;
      return;
    }
    for (let step = Math.max(0, Math.floor(start)); step < Math.min(counts.length, end); step++) {
      const overlap = Math.min(step + 1, end) - Math.max(step, start);
      if (overlap > LEAST_OVERLAP) counts[step] += (count * overlap) / (end - start);
    }
  }

  /** `given` are in the order of time. */
  spreadClusters(given: readonly Cluster[], interval: number): void {
    const clusters = joined(given, interval / 2);
    const reach = (space: number): number => (space <= LONGEST_SPACE * interval ? space : interval) / 2;
    clusters.forEach(({ from, to, count }, index) => {
      const before = index === 0 ? Infinity : from - clusters[index - 1].to;
      const after = index === clusters.length - 1 ? Infinity : clusters[index + 1].from - to;
      this.spread(from - reach(before), to + reach(after), count);
    });
  }
}

/** The devices of a table may report at nearly the same moment, which is then one cluster. */
function joined(clusters: readonly Cluster[], widest: number): Cluster[] {
  const result: Cluster[] = [];
  for (const cluster of clusters) {
    const previous = result.at(-1);
    if (previous === undefined || cluster.to - previous.from >= widest) result.push(cluster);
    else result[result.length - 1] = { from: previous.from, to: cluster.to, count: previous.count + cluster.count };
  }
  return result;
}
