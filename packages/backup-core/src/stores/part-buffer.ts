/** Bytes that wait until there are enough of them for a part. */
export class PartBuffer {
  length: number = 0;
  private readonly pieces: Uint8Array[] = [];

  add(bytes: Uint8Array): void {
    this.pieces.push(bytes);
    this.length += bytes.length;
  }

  /** Removes the first `length` bytes, or all. They are copied only if they lie in several pieces. */
  take(length: number = this.length): Buffer {
    let count = 0;
    let gathered = 0;
    while (gathered < length) gathered += this.pieces[count++].length;
    const taken = this.pieces.splice(0, count);
    if (gathered > length) this.pieces.unshift(taken[count - 1].subarray(length - gathered));
    this.length -= length;
    return count === 1 ? Buffer.from(taken[0].buffer, taken[0].byteOffset, length) : Buffer.concat(taken, length);
  }
}
