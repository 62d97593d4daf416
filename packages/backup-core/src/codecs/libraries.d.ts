// These two libraries ship no types.

declare module 'snappyjs' {
  const snappy: { compress(plain: Buffer): Buffer; uncompress(packed: Buffer): Buffer };
  export = snappy;
}

declare module 'lz4js' {
  const lz4: {
    compressBound(plainLength: number): number;
    /** Returns the bytes written, or 0 if it found no match. */
    compressBlock(plain: Uint8Array, packed: Uint8Array, start: number, length: number, hashes: Uint32Array): number;
    decompressBlock(packed: Uint8Array, plain: Uint8Array, start: number, length: number, at: number): number;
  };
  export = lz4;
}
