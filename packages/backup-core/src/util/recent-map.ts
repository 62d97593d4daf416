/** Keeps the entries that were last set or asked for: at least `most` of them, and at most twice that. */
export class RecentMap<Key, Value> {
  private recent: Map<Key, Value> = new Map();
  private older: Map<Key, Value> = new Map();

  constructor(private readonly most: number) {}

  get(key: Key): Value | undefined {
    if (!this.recent.has(key) && this.older.has(key)) this.set(key, this.older.get(key) as Value);
    return this.recent.get(key);
  }

  set(key: Key, value: Value): void {
    if (this.recent.size >= this.most) {
      this.older = this.recent;
      this.recent = new Map();
    }
    this.recent.set(key, value);
  }
}
