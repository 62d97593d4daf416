import { crc32 } from 'node:zlib';
import { entityKey, type Table } from '../../model/entity.js';
import type { Selection } from '../../selection/selection.js';
import { chunksOf } from '../../util/async.js';
import { countBelow } from '../../util/collections.js';
import type { BackupPart } from '../read/backup-part.js';
import { TablePieces } from '../read/table-pieces.js';
import type { Backup } from '../read/backup.js';
import { chosenEntries, type ChosenEntry } from '../read/chosen-entries.js';
import { type Both, mapBoth } from '../../util/both.js';

/** Columns, files and blocks of the entries that wait for their counterparts. Each takes a few hundred bytes. */
const MOST_WAITING_WEIGHT = 250_000;
const ENTRY_WEIGHT = 3;
const MOST_OPEN_PARTS = 64;

/** A device, or a table with its roster. */
export interface Stored extends ChosenEntry {
  readonly roster?: ChosenEntry | undefined;
}

export type Pair = Both<Stored | undefined>;

type Side = keyof Pair;

/**
 * Each chosen device and table of two backups, with its counterpart if it has one. Backups list them in nearly the same
 * order, so few wait and one pass does. If too many would wait, the rest are left for further passes.
 */
export async function* pairEntries(
  backups: Both<Backup>,
  selection: Selection,
  signal: AbortSignal,
  mostWaitingWeight: number = MOST_WAITING_WEIGHT,
): AsyncGenerator<Pair> {
  const isShardedAlike = backups.from.parts.length === backups.to.parts.length;
  const pairing = new Pairing(mostWaitingWeight);
  do {
    yield* pairing.pass(mapBoth(backups, (backup) => storedIn(backup, isShardedAlike, selection, signal)));
  } while (!pairing.isFinished);
}

/** Shards that are read by turns give nearly the order that the whole would have had. */
async function* storedIn(
  { parts }: Backup,
  isShardByShard: boolean,
  selection: Selection,
  signal: AbortSignal,
): AsyncGenerator<Stored> {
  const tables = new TablePieces(parts);
  const wholeIn = (part: BackupPart): AsyncGenerator<ChosenEntry> =>
    chosenEntries({ entries: (withDetails) => tables.keepFrom(part.entries(withDetails)) }, selection, signal);
  for (const some of chunksOf(parts, isShardByShard ? 1 : MOST_OPEN_PARTS)) {
    const open = new Set(some.map((part) => withRosters(wholeIn(part))));
    try {
      while (open.size > 0) {
        for (const stream of open) {
          const next = await stream.next();
          if (next.done) open.delete(stream);
          else yield next.value;
        }
      }
    } finally {
      for (const stream of open) await stream.return(undefined);
    }
  }
  yield* withRosters(chosenEntries({ entries: () => tables.joined() }, selection, signal));
}

/** Joins each table with its roster. */
export async function* withRosters(entries: AsyncIterable<ChosenEntry>): AsyncGenerator<Stored> {
  const alone = new Map<string, ChosenEntry>();
  for await (const entry of entries) {
    const { kind, name } = entry.entity;
    const other = kind === 'device' ? undefined : alone.get(name);
    if (kind === 'device') yield entry;
    else if (!other) alone.set(name, entry);
    else {
      alone.delete(name);
      yield kind === 'table' ? { ...entry, roster: other } : { ...other, roster: entry };
    }
  }
  for (const entry of alone.values()) yield entry.entity.kind === 'table' ? entry : tableOfRoster(entry);
}

function tableOfRoster(roster: ChosenEntry): Stored {
  const [entity, chosen] = [roster.entity, roster.chosen].map((each): Table => ({ ...(each as Table), kind: 'table' }));
  return { ...roster, entity, chosen, record: { ...roster.record, blocks: [] }, blocks: [], roster };
}

interface Waiting {
  readonly stored: Stored;
  readonly place: number;
  readonly weight: number;
}

/** What lasts from one pass to the next is a few bytes for each entry. */
class Pairing {
  isFinished: boolean = false;
  /** By an entry's place in its stream. */
  private readonly isPaired: Both<boolean[]> = { from: [], to: [] };
  /** After the first pass: the sorted checksums of all names, which show at once that most lone entries are alone. */
  private names: Both<Uint32Array> | undefined;

  constructor(private readonly mostWeight: number) {}

  async *pass(streams: Both<AsyncGenerator<Stored>>): AsyncGenerator<Pair> {
    const waiting = mapBoth(streams, () => new Map<string, Waiting>());
    const names = mapBoth(streams, (): number[] => []);
    const hasEnded = { from: false, to: false };
    let weight = 0;
    // Once an entry is passed over, none may begin to wait: it might wait for that one, and be taken for a lone one.
    let isFull = false;
    try {
      for (let side: Side = 'from'; !hasEnded.from || !hasEnded.to;) {
        const other: Side = side === 'from' ? 'to' : 'from';
        const next = await streams[side].next();
        if (next.done) {
          hasEnded[side] = true;
          side = other;
          continue;
        }
        const stored = next.value;
        const key = entityKey(stored.entity);
        const place = names[side].push(crc32(key)) - 1;
        if (!this.names) this.isPaired[side].push(false);
        if (this.isPaired[side][place]) continue;
        const match = waiting[other].get(key);
        if (match) {
          waiting[other].delete(key);
          weight -= match.weight;
          this.isPaired[other][match.place] = true;
        }
        if (match ?? this.surelyLacks(other, names[side][place], hasEnded[other] && !isFull)) {
          this.isPaired[side][place] = true;
          // This side is behind, and so is read again.
          yield pairOf(side, stored, match?.stored);
          continue;
        }
        isFull ||= weight > this.mostWeight;
        if (!isFull) {
          waiting[side].set(key, { stored, place, weight: weightOf(stored) });
          weight += weightOf(stored);
        }
        if (!hasEnded[other]) side = other;
      }
    } finally {
      await Promise.all([streams.from.return(undefined), streams.to.return(undefined)]);
    }
    for (const side of ['from', 'to'] as const) {
      for (const { stored, place } of waiting[side].values()) {
        this.isPaired[side][place] = true;
        yield pairOf(side, stored, undefined);
      }
    }
    this.names ??= mapBoth(names, (list) => Uint32Array.from(list).sort());
    this.isFinished = !isFull;
  }

  private surelyLacks(side: Side, checksum: number, isWhollySeen: boolean): boolean {
    return isWhollySeen || (this.names !== undefined && !hasSorted(this.names[side], checksum));
  }
}

function pairOf(side: Side, own: Stored, other: Stored | undefined): Pair {
  return side === 'from' ? { from: own, to: other } : { from: other, to: own };
}

export function weightOf({ record }: Stored): number {
  return ENTRY_WEIGHT + record.columns.length + record.files.length + record.blocks.length;
}

function hasSorted(sorted: Uint32Array, value: number): boolean {
  return sorted[countBelow(sorted, value)] === value;
}
