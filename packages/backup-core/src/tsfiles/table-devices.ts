import { allDone, chunksOf, collect } from '../util/async.js';
import { compareDevices, type DeviceKey } from '../model/device-order.js';
import { SortedQueue } from '../util/sorted-queue.js';
import type { DeviceEntry } from '../formats/tsfile/index-reader.js';
import type { DeviceId } from '../formats/tsfile/layout.js';
import type { StoredDevice } from './stored-device.js';

export interface TaggedEntry {
  readonly tags: DeviceKey;
  readonly entry: DeviceEntry;
}

/** How one file lists a table's devices. A server sorts them with null first, where our rows have null last. */
export class TableLayout {
  /** False if the table was dropped or emptied. */
  hasRows: boolean = false;
  private isSorted: boolean = true;
  /** The tags at which a device with null comes before one with a value. */
  private readonly nullsFirst: Set<number> = new Set();
  private previous: DeviceId | undefined;

  /** `tags` names the file's tag columns. */
  constructor(readonly tags: readonly string[]) {}

  /** Takes note of the next device of the index. */
  add({ id, live }: StoredDevice): void {
    const { previous } = this;
    this.previous = id;
    this.hasRows ||= live.length > 0;
    if (!previous) return;
    const level = this.tags.findIndex((_, at) => tagOf(previous, at) !== tagOf(id, at));
    if (level === -1) return;
    const [before, after] = [tagOf(previous, level), tagOf(id, level)];
    if (before === null) this.nullsFirst.add(level);
    else if (after === null || after < before) this.isSorted = false;
  }

  /** Puts the index's entries in the order of rows, for a table that has the tag columns `wanted`. */
  async *inOrder(entries: AsyncIterable<DeviceEntry>, wanted: readonly string[]): AsyncGenerator<TaggedEntry> {
    const levels = wanted.map((name) => this.tags.indexOf(name));
    let tagged = withTags(entries, levels);
    if (this.isSorted && this.tags.every((name, at) => wanted[at] === name)) {
      for (const level of this.nullsFirst) tagged = withNullLast(tagged, level);
      yield* tagged;
    } else yield* (await collect(tagged)).sort((left, right) => compareDevices(left.tags, right.tags));
  }
}

function tagOf(id: DeviceId, level: number): string | null {
  return id[level + 1] ?? null;
}

async function* withTags(entries: AsyncIterable<DeviceEntry>, levels: readonly number[]): AsyncGenerator<TaggedEntry> {
  for await (const entry of entries)
    yield { tags: levels.map((level) => (level === -1 ? null : tagOf(entry.key, level))), entry };
}

/** Holds back the devices that lack a tag, until those that agree with them in all the tags before it have passed. */
async function* withNullLast(entries: AsyncIterable<TaggedEntry>, level: number): AsyncGenerator<TaggedEntry> {
  const held: TaggedEntry[] = [];
  for await (const next of entries) {
    if (held.at(0)?.tags.some((tag, at) => at < level && tag !== next.tags[at])) yield* held.splice(0);
    if (next.tags[level] === null) held.push(next);
    else yield next;
  }
  yield* held;
}

/** An entry, and the number of the list that it comes from. */
interface Head extends TaggedEntry {
  readonly list: number;
}

/** Gives each device of several ordered lists once, with its entries in the order of the lists. */
export async function* uniteDevices(
  lists: readonly AsyncIterator<TaggedEntry>[],
  listsAtOnce: number,
): AsyncGenerator<{ tags: DeviceKey; entries: Head[] }> {
  const heads = new SortedQueue<Head>((left, right) => compareDevices(left.tags, right.tags));
  const advance = async (numbers: readonly number[]): Promise<void> => {
    for (const some of chunksOf(numbers, listsAtOnce)) {
      const results = await allDone(some.map((list) => lists[list].next()));
      results.forEach((next, at) => {
        if (!next.done) heads.add({ tags: next.value.tags, entry: next.value.entry, list: some[at] });
      });
    }
  };
  await advance([...lists.keys()]);
  while (heads.least) {
    const { tags } = heads.least;
    const entries: Head[] = [];
    // More than one round is needed only if an index names a device twice.
    while (isDevice(heads.least, tags)) {
      const known = entries.length;
      while (isDevice(heads.least, tags)) entries.push(heads.take() as Head);
      await advance(entries.slice(known).map(({ list }) => list));
    }
    yield { tags, entries: entries.sort((left, right) => left.list - right.list) };
  }
}

function isDevice(entry: TaggedEntry | undefined, tags: DeviceKey): boolean {
  return entry !== undefined && compareDevices(entry.tags, tags) === 0;
}
