const MOST_PIECES = 1 << 16;

/** Joins many short pieces of text. With `+=`, each would cost far more memory than its characters. */
export class TextJoiner {
  private joined: string = '';
  private pieces: string[] = [];

  add(piece: string): void {
    this.pieces.push(piece);
    if (this.pieces.length === MOST_PIECES) this.joined = this.take('');
  }

  /** All pieces and the last. It is then empty again. */
  take(last: string): string {
    const text = this.joined + this.pieces.join('') + last;
    [this.joined, this.pieces] = ['', []];
    return text;
  }
}

/** Like `replaceAll`, which takes far more memory than the text where there are millions of matches. */
export function replaceEach(text: string, search: string, replacement: string): string {
  if (text.length < MOST_PIECES) return text.replaceAll(search, replacement);
  const result = new TextJoiner();
  let from = 0;
  for (let at = text.indexOf(search); at >= 0; at = text.indexOf(search, from)) {
    result.add(text.slice(from, at) + replacement);
    from = at + search.length;
  }
  return result.take(text.slice(from));
}
