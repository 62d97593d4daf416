import { collect } from '../../model/async.js';
import { compareDevices, type DeviceKey } from '../../model/device-order.js';
import { SortedQueue } from '../../model/sorted-queue.js';
import type { DeviceEntry } from './index-reader.js';
import type { DeviceId } from './layout.js';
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

/** Gives each device of several ordered lists once, with its entries in the order of the lists. */
export async function* uniteDevices(
  lists: readonly AsyncIterator<TaggedEntry>[],
): AsyncGenerator<{ tags: DeviceKey; entries: { list: number; entry: DeviceEntry }[] }> {
  const heads = new SortedQueue<TaggedEntry & { list: number }>(
    (left, right) => compareDevices(left.tags, right.tags) || left.list - right.list,
  );
  const advance = async (list: number): Promise<void> => {
    const next = await lists[list].next();
    if (!next.done) heads.add({ tags: next.value.tags, entry: next.value.entry, list });
  };
  for (const list of lists.keys()) await advance(list);
  while (heads.least) {
    const { tags } = heads.least;
    const entries: { list: number; entry: DeviceEntry }[] = [];
    for (let head = heads.take(); head; head = isDevice(heads.least, tags) ? heads.take() : undefined) {
      entries.push(head);
      await advance(head.list);
    }
    yield { tags, entries };
  }
}

function isDevice(entry: TaggedEntry | undefined, tags: DeviceKey): boolean {
  return entry !== undefined && compareDevices(entry.tags, tags) === 0;
}
