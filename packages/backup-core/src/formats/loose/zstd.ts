/** Unpacks Zstandard frames that need not state their size. Throws a plain error rather than pass `most` bytes. */
export async function loadZstd(): Promise<(packed: Uint8Array, most: number) => Uint8Array> {
  const { Decompress } = await import('fzstd');
  return (packed, most) => {
    const pieces: Uint8Array[] = [];
    let length = 0;
    new Decompress((piece) => {
      length += piece.length;
      if (length > most) throw new Error('zstd data unpacks to too much');
      pieces.push(piece);
    }).push(packed, true);
    return Buffer.concat(pieces);
  };
}
