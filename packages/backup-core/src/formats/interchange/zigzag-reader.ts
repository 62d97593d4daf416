import { ByteReader } from '../../util/bytes.js';

/** Reads the signed varints of Avro and Parquet as two words, since a bigint for each would cost too much. */
export class ZigzagReader extends ByteReader {
  /** The high word of the number last read. */
  high: number = 0;

  /** Four bytes, the lowest first. */
  word(): number {
    return this.view.getInt32(this.skip(4), true);
  }

  /** Returns the low word. */
  zigzagLong(): number {
    const { bytes } = this;
    let { at } = this;
    let low = 0;
    let high = 0;
    for (let shift = 0, byte = 128; byte > 127; shift += 7) {
      if (at === bytes.length) throw this.errorFor('too few bytes');
      byte = bytes[at++];
      if (shift < 32) low |= (byte & 127) << shift;
      if (shift < 28) continue;
      if (shift === 63 && byte > 1) throw this.errorFor('a number out of range');
      high |= shift === 28 ? (byte & 127) >> 4 : (byte & 127) << (shift - 32);
    }
    this.at = at;
    const sign = (low << 31) >> 31;
    this.high = (high >>> 1) ^ sign;
    return ((low >>> 1) | (high << 31)) ^ sign;
  }

  zigzagInt(): number {
    const value = this.zigzagLong();
    if (this.high !== value >> 31) throw this.errorFor('a number out of range');
    return value;
  }

  /** A byte that is 0 or 1. */
  flag(): number {
    const flag = this.byte();
    if (flag > 1) throw this.errorFor('a boolean that is neither true nor false');
    return flag;
  }
}
