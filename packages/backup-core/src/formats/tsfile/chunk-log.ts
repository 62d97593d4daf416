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

const SHEET_BYTES = 1 << 18;
/** A place is the number of a sheet times this, plus a position in the sheet. */
const SHEET_SPAN = 2 ** 32;

/** What the index must say of each chunk, kept as bytes until the file ends: under 100 for a chunk of numbers. */
export class ChunkLog {
  chunks: number = 0;
  private readonly sheets: Buffer[] = [];
  private readonly sheet: Output = new Output();
  /** For each chunk group: its device's key, and the place of its record. */
  private readonly keys: string[] = [];
  private readonly places: number[] = [];

  addGroup(id: DeviceId, chunks: readonly LoggedChunk[]): void {
    const { sheet } = this;
    if (sheet.length >= SHEET_BYTES) this.sheets.push(Buffer.from(sheet.take()));
    this.keys.push(deviceKey(id));
    this.places.push(this.sheets.length * SHEET_SPAN + sheet.length);
    this.chunks += chunks.length;
    writeDeviceId(sheet, id);
    sheet.varint(chunks.length);
    for (const { kind, name, type, offset, statistics } of chunks) {
      sheet.byte(kind);
      sheet.text(name);
      sheet.byte(typeCode(type));
      sheet.offset(offset);
      writeStatistics(sheet, type, statistics);
    }
  }

  /** In the order of the index. */
  *devices(): Generator<LoggedDevice> {
    const { keys, places } = this;
    const sheets = [...this.sheets, this.sheet.written()].map((bytes) => new Input(bytes));
    const order = Uint32Array.from(keys.keys());
    order.sort((one, other) => (keys[one] === keys[other] ? one - other : keys[one] < keys[other] ? -1 : 1));
    const sheetAt = (place: number): Input => {
      const input = sheets[Math.floor(place / SHEET_SPAN)];
      input.at = place % SHEET_SPAN;
      return input;
    };
    let chunkPlaces = new Map<string, number[]>();
    for (const [at, group] of order.entries()) {
      const input = sheetAt(places[group]);
      const sheetStart = places[group] - input.at;
      const id = readDeviceId(input);
      for (let left = input.varint(); left > 0; left--) {
        const place = sheetStart + input.at;
        const { name } = readChunk(input);
        appendTo(chunkPlaces, name, place);
      }
      if (keys[order[at + 1]] === keys[group]) continue;
      const series = new Map<string, () => LoggedChunk[]>();
      for (const [name, own] of chunkPlaces) series.set(name, () => own.map((place) => readChunk(sheetAt(place))));
      yield { id, series };
      chunkPlaces = new Map();
    }
  }
}

function readChunk(input: Input): LoggedChunk {
  const [kind, name, type] = [input.byte(), input.name(), readType(input)];
  return { kind, name, type, offset: input.offset(), statistics: readStatistics(input, type) };
}
