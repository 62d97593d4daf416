/** Bytes that a text is likely to have again, such as a key or the head of an insert. They are compared four at a time. */
export class BytePattern {
  readonly length: number;
  private readonly words: number[] = [];
  /** Those after the last whole word. */
  private readonly rest: number[] = [];

  constructor(bytes: Buffer, start: number = 0, end: number = bytes.length) {
    this.length = end - start;
    let at = start;
    for (; at + 4 <= end; at += 4) this.words.push(bytes.readInt32LE(at));
    for (; at < end; at++) this.rest.push(bytes[at]);
  }

  /** `limit` is where the text in `view` ends. */
  isAt(view: DataView, start: number, limit: number): boolean {
    const { words, rest } = this;
    if (start + this.length > limit) return false;
    let at = start;
    for (let index = 0; index < words.length; index++, at += 4) {
      if (view.getInt32(at, true) !== words[index]) return false;
    }
    for (let index = 0; index < rest.length; index++) if (view.getUint8(at + index) !== rest[index]) return false;
    return true;
  }
}
