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
export interface TableLayout {
  /** The names of the file's tag columns. */
  readonly tags: readonly string[];
  /** False if the table was dropped or emptied. */
  hasRows: boolean;
  isSorted: boolean;
  /** The tags at which a device with null may come before one with a value. */
  readonly nullsFirst: number[];
}

/** Before any device is known. */
export function emptyLayout(tags: readonly string[]): TableLayout {
  return { tags, hasRows: false, isSorted: true, nullsFirst: [] };
}

/** Of a file that a server wrote. */
export function serverLayout(tags: readonly string[]): TableLayout {
  return { tags, hasRows: true, isSorted: true, nullsFirst: [...tags.keys()] };
}

/** Takes note of the device that follows `previous` in the index. */
export function addToLayout(layout: TableLayout, previous: DeviceId | undefined, { id, live }: StoredDevice): void {
  layout.hasRows ||= live.length > 0;
  const level = previous ? layout.tags.findIndex((_, at) => tagOf(previous, at) !== tagOf(id, at)) : -1;
  if (!previous || level === -1) return;
  const [before, after] = [tagOf(previous, level), tagOf(id, level)];
  if (before !== null) layout.isSorted &&= after !== null && after > before;
  else if (!layout.nullsFirst.includes(level)) layout.nullsFirst.push(level);
}

/** Puts an index's entries in the order of rows, for a table that has the tag columns `wanted`. */
export async function* inRowOrder(
  { tags, isSorted, nullsFirst }: TableLayout,
  entries: AsyncIterable<DeviceEntry>,
  wanted: readonly string[],
): AsyncGenerator<TaggedEntry> {
  let tagged = withTags(entries, tags, wanted);
  if (isSorted && tags.slice(0, wanted.length).every((name, at) => wanted[at] === name)) {
    for (const level of nullsFirst) tagged = withNullLast(tagged, level);
    yield* tagged;
  } else yield* (await collect(tagged)).sort((left, right) => compareDevices(left.tags, right.tags));
}

function tagOf(id: DeviceId, level: number): string | null {
  return id[level + 1] ?? null;
}

/** A device with a value in a tag that is not wanted could not be told from another, and is left out. */
async function* withTags(
  entries: AsyncIterable<DeviceEntry>,
  own: readonly string[],
  wanted: readonly string[],
): AsyncGenerator<TaggedEntry> {
  const levels = wanted.map((name) => own.indexOf(name));
  const others = [...own.keys()].filter((level) => !levels.includes(level));
  for await (const entry of entries) {
    if (others.some((level) => tagOf(entry.key, level) !== null)) continue;
    yield { tags: levels.map((level) => (level === -1 ? null : tagOf(entry.key, level))), entry };
  }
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
