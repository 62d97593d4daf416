/** The server lists tags and attributes as `{"k":"v","j":"w"}` with nothing escaped, so a value may look like more pairs. */

export const BETWEEN_PAIRS = '","';
export const WITHIN_PAIR = '":"';

export type Labels = Readonly<Record<string, string>>;

/** Starts a new pair at each piece for which `keyOf`, given the value so far, finds a key. */
export function parseLabels(
  listed: string,
  keyOf: (piece: string, valueSoFar: string | undefined) => string | undefined,
): Labels {
  const pairs: [string, string][] = [];
  let carried = '';
  for (const text of listed.slice(2, -2).split(BETWEEN_PAIRS)) {
    const piece = carried + text;
    const last = pairs.at(-1);
    const key = keyOf(piece, last?.[1]);
    carried = '';
    if (key !== undefined && !pairs.some(([other]) => other === key))
      pairs.push([key, piece.slice(key.length + WITHIN_PAIR.length)]);
    else if (last) last[1] += BETWEEN_PAIRS + piece;
    else carried = piece + BETWEEN_PAIRS;
  }
  // The server lists them in the order of a hash table.
  return Object.fromEntries(pairs.sort(([left], [right]) => (left < right ? -1 : 1)));
}

function firstKey(piece: string): string | undefined {
  const end = piece.indexOf(WITHIN_PAIR);
  return end === -1 ? undefined : piece.slice(0, end);
}

/** Every piece that can be a pair is taken as one. Only a server can say whether that is right. */
export function guessTags(listed: string): Labels {
  return parseLabels(listed, firstKey);
}

/** No query tells attributes apart, so a value is taken to go on while it is inside an open JSON object or array. */
export function parseAttributes(listed: string): Labels {
  const isOpen = (text: string): boolean =>
    /[{[]\s*"/.test(text) && text.split(/[{[]/).length > text.split(/[}\]]/).length;
  return parseLabels(listed, (piece, value) =>
    value !== undefined && isOpen(value) && !isOpen(listed) ? undefined : firstKey(piece),
  );
}

export function isAmbiguous(listed: string): boolean {
  return listed.indexOf(WITHIN_PAIR) !== listed.lastIndexOf(WITHIN_PAIR);
}
