import { collect, inLanes } from '../../util/async.js';
import type { Batch } from '../../model/batch.js';
import { selectCatalog } from '../../catalog/select-catalog.js';
import { mergeCatalogs } from '../../catalog/catalog.js';
import type { Entity, Extent } from '../../model/entity.js';
import { startingAt } from '../../model/row-key.js';
import type { Selection } from '../../selection/selection.js';
import { type Origin, type ReadRequest, type Slice, type Source, withStep } from '../../pipeline/source.js';
import { earlier, intersect, isAllTime, later, overlaps, type TimeRange } from '../../model/time-set.js';
import { type BlockRecord, pointsOf, snapshotExtentOf } from '../manifest.js';
import type { Backup, Entry } from './backup.js';
import { decodeBlock, holderOf, readBlocks } from './block-reader.js';
import { checkFile, checkSize } from './integrity.js';
import { doubtsAboutShares, withoutShard } from '../folder/shards.js';

const SLICE = { entities: 200, series: 2000, points: 1_000_000 };
/** A manifest up to this size is parsed once. A larger one is streamed for each pass. */
const REMEMBERED_BYTES = 12 << 20;
const CHECKS_AT_ONCE = 8;

interface Chosen extends Entry {
  /** With only the chosen columns. */
  readonly chosen: Entity;
  readonly blocks: readonly BlockRecord[];
}

export function rangeOfBlock({ first, last }: BlockRecord): TimeRange {
  return { first: BigInt(first), last: BigInt(last) };
}

export function rangeOfBlocks(blocks: readonly BlockRecord[]): TimeRange | undefined {
  if (blocks.length === 0) return undefined;
  return blocks
    .map(rangeOfBlock)
    .reduce((whole, { first, last }) => ({ first: earlier(whole.first, first), last: later(whole.last, last) }));
}

/** Checks every file, or every block, that the selection needs before it gives the first slice. */
export async function openBackupSource(
  parts: readonly Backup[],
  location: string,
  selection: Selection,
  signal: AbortSignal,
): Promise<Source> {
  for (const part of parts) {
    await part.checkCommonFiles();
    await part.chain();
  }
  const stream = async function* (): AsyncGenerator<Chosen> {
    for (const part of parts) {
      for await (const entry of part.entries(selection.wantsStructure || selection.looksAtLabels)) {
        signal.throwIfAborted();
        const chosen = choose(entry, selection);
        if (chosen) yield chosen;
      }
    }
  };
  const remembered =
    parts.reduce((sum, part) => sum + part.manifestBytes, 0) <= REMEMBERED_BYTES ? await collect(stream()) : undefined;
  const entries = (): AsyncIterable<Chosen> | Iterable<Chosen> => remembered ?? stream();
  const entities = async function* (): AsyncGenerator<Entity> {
    for await (const { chosen } of entries()) yield chosen;
  };
  const totals = { entities: 0, points: 0 };
  const checked = new Set<string>();
  await inLanes(entries(), CHECKS_AT_ONCE, (entry) => {
    signal.throwIfAborted();
    totals.entities++;
    totals.points += entry.record.extent?.points ?? pointsOf(entry.blocks);
    return checkEntry(entry, checked);
  });
  const catalog = await selectCatalog(
    mergeCatalogs(await Promise.all(parts.map((part) => part.catalog()))),
    selection,
    entities(),
  );
  const [{ header }] = parts;
  const onlyVisible = parts.some((part) => part.header.onlyVisible);
  const origin: Origin = {
    label: location,
    identity: parts.map((part) => part.header.id).join(),
    server: header.server,
    precision: header.settings.precision,
    selection: withStep(
      parts[0].store.location === location ? header.selection : withoutShard(header.selection),
      selection.record,
    ),
    startedMs: parts.map((part) => Date.parse(part.header.started)).reduce((left, right) => Math.min(left, right)),
    onlyVisible,
    allowsUnmatched: selection.allowsUnmatched,
    catalog,
    entities,
    totals,
    notices: [
      ...selection.checkMatched(),
      ...doubtsAboutShares(location, parts),
      ...(onlyVisible ? ['this backup holds only what its user was allowed to see'] : []),
    ],
  };
  const sliceOf = (group: readonly Chosen[]): Slice => ({
    origin,
    entities: group.map(({ chosen }) => chosen),
    ordered: true,
    read: (request) => readGroup(group, selection, request),
  });
  return {
    origin,
    async *slices() {
      let [group, series, points] = [[] as Chosen[], 0, 0];
      for await (const entry of entries()) {
        group.push(entry);
        series += entry.chosen.columns.length;
        points += pointsOf(entry.blocks);
        if (group.length < SLICE.entities && series < SLICE.series && points < SLICE.points) continue;
        yield sliceOf(group);
        [group, series, points] = [[], 0, 0];
      }
      if (group.length > 0) yield sliceOf(group);
    },
  };
}

/** An entry with its chosen columns, blocks and extent. Undefined if it is not chosen. */
export function choose(entry: Entry, selection: Selection): Chosen | undefined {
  const { record, entity } = entry;
  const narrowed = selection.entity(entity);
  if (!narrowed) return undefined;
  if (record.extent)
    return { ...entry, chosen: { ...narrowed, extent: snapshotExtentOf(record) }, blocks: record.blocks };
  const isWhole = entity.kind === 'roster' || isAllTime(selection.times);
  const blocks = isWhole
    ? record.blocks
    : record.blocks.filter((block) => overlaps(selection.times, rangeOfBlock(block)));
  const range = entity.kind === 'roster' ? undefined : rangeOfBlocks(blocks);
  const times = range ? intersect(selection.times, [range]) : [];
  if (times.length === 0) return { ...entry, chosen: narrowed, blocks };
  const grain = isWhole && narrowed.columns.length === entity.columns.length ? record.grain : undefined;
  const extent: Extent = { first: times[0].first, last: times[times.length - 1].last, points: pointsOf(blocks), grain };
  return { ...entry, chosen: { ...narrowed, extent }, blocks };
}

async function checkEntry(entry: Chosen, checked: Set<string>): Promise<void> {
  const { backup, record, blocks } = entry;
  const isWhole = blocks.length === record.blocks.length;
  for (const [index, file] of record.files.entries()) {
    const { store, header } = await holderOf(backup, file);
    if (!isWhole) {
      if (blocks.some((block) => block.file === index)) checkSize(store, file, await store.size(file.name));
    } else if (header.format !== 'TSFILE' || checked.size < checked.add(`${header.id} ${file.name}`).size) {
      await checkFile(store, file);
    }
  }
  if (!isWhole) for (const reading = readBlocks([{ entry, blocks }]); !(await reading.next()).done;);
}

async function* readGroup(
  group: readonly Chosen[],
  selection: Selection,
  { starts, signal }: ReadRequest,
): AsyncGenerator<Batch> {
  const decodeAll = async function* (
    entries: readonly { entry: Chosen; blocks: readonly BlockRecord[] }[],
  ): AsyncGenerator<Batch> {
    for await (const raw of readBlocks(entries)) {
      signal.throwIfAborted();
      const batch = selection.rows(await decodeBlock(raw), raw.entry.chosen);
      if (batch) yield batch;
    }
  };
  for (const [index, entry] of group.entries()) {
    const after = starts?.[index];
    if (typeof after !== 'object') continue;
    const blocks = entry.blocks.filter((block) => after.tags !== undefined || BigInt(block.last) >= after.time);
    yield* startingAt(decodeAll([{ entry, blocks }]), after);
  }
  yield* decodeAll(group.flatMap((entry, index) => (starts?.[index] ? [] : [{ entry, blocks: entry.blocks }])));
}
