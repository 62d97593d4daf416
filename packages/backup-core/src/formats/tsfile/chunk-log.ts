import { Input, Output } from './bytes.js';
import { type DeviceId, deviceKey, readDeviceId, readType, type SeriesType, typeCode, writeDeviceId } from './layout.js';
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
  /** In the order of the file. */
  readonly chunks: readonly LoggedChunk[];
}

const SHEET_BYTES = 1 << 18;

/** What the index must say of each chunk, kept as bytes until the file ends: under 100 for a chunk of numbers. */
export class ChunkLog {
  chunks: number = 0;
  private readonly sheets: Buffer[] = [];
  private readonly sheet: Output = new Output();
  /** For each chunk group: its device's key, and where its record starts, as if all sheets had one size. */
  private readonly keys: string[] = [];
  private readonly places: number[] = [];

  addGroup(id: DeviceId, chunks: readonly LoggedChunk[]): void {
    const { sheet } = this;
    if (sheet.length >= SHEET_BYTES) this.sheets.push(sheet.drain());
    this.keys.push(deviceKey(id));
    this.places.push(this.sheets.length * SHEET_BYTES + sheet.length);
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
    let chunks: LoggedChunk[] = [];
    for (const [at, group] of order.entries()) {
      const input = sheets[Math.floor(places[group] / SHEET_BYTES)];
      input.at = places[group] % SHEET_BYTES;
      const id = readDeviceId(input);
      for (let left = input.varint(); left > 0; left--) {
        const [kind, name, type] = [input.byte(), input.name(), readType(input)];
        chunks.push({ kind, name, type, offset: input.offset(), statistics: readStatistics(input, type) });
      }
      if (keys[order[at + 1]] === keys[group]) continue;
      yield { id, chunks };
      chunks = [];
    }
  }
}
