const MOST_PIECES = 1 << 16;

/** Like `replaceAll`, which takes far more memory than the text where there are millions of matches. */
export function replaceEach(text: string, search: string, replacement: string): string {
  if (text.length < MOST_PIECES) return text.replaceAll(search, replacement);
  // With `+=` for each, the pieces would cost far more memory than their characters.
  let joined = '';
  let pieces: string[] = [];
  let from = 0;
  for (let at = text.indexOf(search); at >= 0; at = text.indexOf(search, from)) {
    pieces.push(text.slice(from, at) + replacement);
    from = at + search.length;
    if (pieces.length < MOST_PIECES) continue;
    joined += pieces.join('');
    pieces = [];
  }
  return joined + pieces.join('') + text.slice(from);
}
