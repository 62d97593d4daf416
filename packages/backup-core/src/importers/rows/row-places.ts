import { ByteWriter } from '../../util/bytes.js';
import { cellText } from '../values/cell-conversion.js';
import { type CellRun, INT32_CELL, INT64_CELL, isWritten } from './cell-run.js';
import type { CellGroup, KeyedGroups, RowLayout } from './rows.js';

const HASH_FACTOR = 0x01000193;
/** A Map is fastest with small integers. */
const HASH_MASK = 0x3fffffff;
/** Bytes that UTF-8 never has. */
const END_OF_CELL = 0xff;
const START_OF_INTEGER = 0xfe;

export function hashOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], HASH_FACTOR);
  return hash & HASH_MASK;
}

interface KeyedPlace<Place> {
  /** Where its key stands among the known ones. */
  readonly start: number;
  readonly length: number;
  readonly place: Place;
  /** Another with the same hash. */
  readonly other: KeyedPlace<Place> | undefined;
  /** The one that followed it last time. Files mostly name their devices and series in one order. */
  next: KeyedPlace<Place> | undefined;
}

/** Makes what a pass over a file needs for the rows of one layout, device and series. */
export type MakePlace<Place> = (layout: RowLayout, keyedGroups: readonly CellGroup[]) => Place;

/** Finds where the cells of each row go, making no object once it has met that place. */
export class RowPlaces<Place> {
  private readonly byLayout: WeakMap<RowLayout, Place | KeyedPlaces<Place>> = new WeakMap();
  private layout: RowLayout | undefined;
  private current: Place | KeyedPlaces<Place> | undefined;

  constructor(private readonly make: MakePlace<Place>) {}

  of(run: CellRun, layout: RowLayout, firstCell: number): Place {
    if (layout !== this.layout) this.turnTo(layout);
    return layout.keyed ? (this.current as KeyedPlaces<Place>).of(run, firstCell) : (this.current as Place);
  }

  private turnTo(layout: RowLayout): void {
    this.current = this.byLayout.get(layout);
    if (this.current === undefined) {
      const { keyed } = layout;
      this.layout = undefined;
      this.current = keyed ? new KeyedPlaces(keyed, (groups) => this.make(layout, groups)) : this.make(layout, []);
      this.byLayout.set(layout, this.current);
    }
    this.layout = layout;
  }
}

class KeyedPlaces<Place> {
  private readonly byHash: Map<number, KeyedPlace<Place>> = new Map();
  private readonly known: ByteWriter = new ByteWriter();
  private readonly joined: ByteWriter = new ByteWriter();
  private last: KeyedPlace<Place> | undefined;
  /** Where its key stood, if that was one cell of text. */
  private lastRun: CellRun | undefined;
  private lastStart: number = 0;
  private lastEnd: number = 0;

  constructor(
    private readonly keyed: KeyedGroups,
    private readonly make: (groups: readonly CellGroup[]) => Place,
  ) {}

  of(run: CellRun, firstCell: number): Place {
    const { cells } = this.keyed;
    const cell = firstCell + cells[0];
    const isInPlace = cells.length === 1 && isWritten(run.kinds[cell]);
    if (!isInPlace) this.join(run, firstCell);
    const { bytes } = isInPlace ? run.text : this.joined;
    const start = isInPlace ? run.words[2 * cell] : 0;
    const end = isInPlace ? run.words[2 * cell + 1] : this.joined.length;
    // The cells of a dictionary share their text.
    if (isInPlace && this.last && start === this.lastStart && end === this.lastEnd && run === this.lastRun)
      return this.last.place;
    let found = this.last?.next;
    if (!found || !this.hasKey(found, bytes, start, end)) {
      const hash = hashOf(bytes, start, end);
      found = this.byHash.get(hash);
      while (found && !this.hasKey(found, bytes, start, end)) found = found.other;
      found ??= this.add(run, firstCell, bytes.subarray(start, end), hash);
      if (this.last) this.last.next = found;
    }
    this.last = found;
    this.lastRun = isInPlace ? run : undefined;
    this.lastStart = start;
    this.lastEnd = end;
    return found.place;
  }

  private join(run: CellRun, firstCell: number): void {
    const joined = this.joined.clear();
    const { kinds, words } = run;
    for (const place of this.keyed.cells) {
      const cell = firstCell + place;
      if (isWritten(kinds[cell])) joined.copy(run.text.bytes, words[2 * cell], words[2 * cell + 1]);
      else if (kinds[cell] === INT32_CELL || kinds[cell] === INT64_CELL) {
        joined.byte(START_OF_INTEGER);
        joined.int(words[2 * cell]);
        joined.int(words[2 * cell + 1]);
      } else joined.utf8(cellText(run.cellAt(cell) ?? ''));
      joined.byte(END_OF_CELL);
    }
  }

  private hasKey(place: KeyedPlace<Place>, bytes: Buffer, start: number, end: number): boolean {
    if (place.length !== end - start) return false;
    const known = this.known.bytes;
    // Names differ most at their ends.
    for (let at = place.length - 1; at >= 0; at--) if (known[place.start + at] !== bytes[start + at]) return false;
    return true;
  }

  private add(run: CellRun, firstCell: number, key: Buffer, hash: number): KeyedPlace<Place> {
    const texts = this.keyed.cells.map((cell) => cellText(run.cellAt(firstCell + cell) ?? '').trim());
    const place = this.make(this.keyed.groupsOf(texts));
    const added = {
      start: this.known.length,
      length: key.length,
      place,
      other: this.byHash.get(hash),
      next: undefined,
    };
    this.known.copy(key);
    this.byHash.set(hash, added);
    return added;
  }
}
