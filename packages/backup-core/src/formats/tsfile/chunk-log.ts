import { appendTo } from '../../util/collections.js';
import { Input, Output } from './bytes.js';
import {
  type DeviceId,
  deviceKey,
  readDeviceId,
  readType,
  type SeriesType,
  typeCode,
  writeDeviceId,
} from './layout.js';
import { readStatistics, type Statistics, writeStatistics } from './statistics.js';

export interface LoggedChunk {
  readonly kind: number;
  readonly name: string;
  readonly type: SeriesType;
  readonly offset: number;
  readonly statistics: Statistics;
}

export interface LoggedDevice {
  readonly id: DeviceId;
  /** By name. Each gives its chunks in the order of the file, so that those of one series at a time are objects. */
  readonly series: ReadonlyMap<string, () => LoggedChunk[]>;
}

/** What the index must say of one chunk group. */
export interface GroupRecord {
  /** As `deviceKey` gives it. */
  readonly key: string;
  readonly chunks: number;
  readonly bytes: Uint8Array;
}

const record = new Output();

export function describeGroup(id: DeviceId, chunks: readonly LoggedChunk[]): GroupRecord {
  writeDeviceId(record, id);
  record.varint(chunks.length);
  for (const { kind, name, type, offset, statistics } of chunks) {
    record.byte(kind);
    record.text(name);
    record.byte(typeCode(type));
    record.offset(offset);
    writeStatistics(record, type, statistics);
  }
  return { key: deviceKey(id), chunks: chunks.length, bytes: Buffer.from(record.take()) };
}

const SHEET_BYTES = 1 << 18;
/** A place is the number of a sheet times this, plus a position in the sheet. */
const SHEET_SPAN = 2 ** 32;

/** What the index must say of each chunk, kept as bytes until the file ends: under 100 for a chunk of numbers. */
export class ChunkLog {
  chunks: number = 0;
  private readonly sheets: Buffer[] = [];
  private readonly sheet: Output = new Output();
  /** For each chunk group: its device's key, the place of its record, and where its offsets count from. */
  private readonly keys: string[] = [];
  private readonly places: number[] = [];
  private readonly starts: number[] = [];

  addGroup({ key, chunks, bytes }: GroupRecord, start: number): void {
    const { sheet } = this;
    if (sheet.length >= SHEET_BYTES) this.sheets.push(Buffer.from(sheet.take()));
    this.keys.push(key);
    this.places.push(this.sheets.length * SHEET_SPAN + sheet.length);
    this.starts.push(start);
    this.chunks += chunks;
    sheet.copy(bytes);
  }

  /** In the order of the index. */
  *devices(): Generator<LoggedDevice> {
    const { keys, places, starts } = this;
    const sheets = [...this.sheets, this.sheet.written()].map((bytes) => new Input(bytes));
    const order = Uint32Array.from(keys.keys());
    order.sort((one, other) => (keys[one] === keys[other] ? one - other : keys[one] < keys[other] ? -1 : 1));
    const sheetAt = (place: number): Input => {
      const input = sheets[Math.floor(place / SHEET_SPAN)];
      input.at = place % SHEET_SPAN;
      return input;
    };
    let chunkPlaces = new Map<string, [place: number, start: number][]>();
    for (const [at, group] of order.entries()) {
      const input = sheetAt(places[group]);
      const sheetStart = places[group] - input.at;
      const id = readDeviceId(input);
      for (let left = input.varint(); left > 0; left--) {
        const place = sheetStart + input.at;
        const { name } = readChunk(input, 0);
        appendTo(chunkPlaces, name, [place, starts[group]]);
      }
      if (keys[order[at + 1]] === keys[group]) continue;
      const series = new Map<string, () => LoggedChunk[]>();
      for (const [name, own] of chunkPlaces)
        series.set(name, () => own.map(([place, start]) => readChunk(sheetAt(place), start)));
      yield { id, series };
      chunkPlaces = new Map();
    }
  }
}

function readChunk(input: Input, start: number): LoggedChunk {
  const [kind, name, type] = [input.byte(), input.name(), readType(input)];
  return { kind, name, type, offset: start + input.offset(), statistics: readStatistics(input, type) };
}
