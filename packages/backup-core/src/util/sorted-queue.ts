/** Gives its items back least first. For some thousands at the most. */
export class SortedQueue<T> {
  /** The least last. */
  private readonly items: T[] = [];

  constructor(private readonly compare: (left: T, right: T) => number) {}

  get least(): T | undefined {
    return this.items.at(-1);
  }

  add(item: T): void {
    let [start, end] = [0, this.items.length];
    while (start < end) {
      const middle = (start + end) >>> 1;
      if (this.compare(this.items[middle], item) >= 0) start = middle + 1;
      else end = middle;
    }
    this.items.splice(start, 0, item);
  }

  take(): T | undefined {
    return this.items.pop();
  }
}
