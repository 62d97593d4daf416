import { formatPath, parsePath } from '../../model/path.js';
import { quoteText, sqlPath } from '../../sql/quoting.js';
import { appendTo } from '../../util/collections.js';
import type { Server } from '../server.js';

/** The server lists tags and attributes as `{"k":"v","j":"w"}` with nothing escaped, so a value may look like more pairs. */

const BETWEEN_PAIRS = '","';
const WITHIN_PAIR = '":"';

export type Labels = Readonly<Record<string, string>>;

/** Starts a new pair at each piece for which `keyOf`, given the value so far, finds a key. */
function parse(listed: string, keyOf: (piece: string, valueSoFar: string | undefined) => string | undefined): Labels {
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

/** Every piece that can be a pair is taken as one. `settleTags` corrects that. */
export function guessTags(listed: string): Labels {
  return parse(listed, firstKey);
}

/** No query tells attributes apart, so a value is taken to go on while it is inside an open JSON object or array. */
export function parseAttributes(listed: string): Labels {
  const isOpen = (text: string): boolean =>
    /[{[]\s*"/.test(text) && text.split(/[{[]/).length > text.split(/[}\]]/).length;
  return parse(listed, (piece, value) =>
    value !== undefined && isOpen(value) && !isOpen(listed) ? undefined : firstKey(piece),
  );
}

export function isAmbiguous(listed: string): boolean {
  return listed.indexOf(WITHIN_PAIR) !== listed.lastIndexOf(WITHIN_PAIR);
}

export interface TaggedSeries {
  readonly path: string;
  readonly listed: string;
  readonly details: { tags?: Labels };
}

/** Checks the guessed tags of all tagged series under a pattern, with one count for each key, and mends wrong guesses. */
export async function settleTags(server: Server, pattern: string, tagged: readonly TaggedSeries[]): Promise<void> {
  const holders = new Map<string, TaggedSeries[]>();
  for (const series of tagged) {
    for (const key of Object.keys(series.details.tags ?? {})) {
      appendTo(holders, key, series);
    }
  }
  const misread = new Set<TaggedSeries>();
  for (const [key, guessed] of holders) {
    if (!guessed.some((series) => isAmbiguous(series.listed))) continue;
    if ((await countTagged(server, pattern, key)) === guessed.length) continue;
    const rows = key === '' ? [] : await server.list(`show timeseries ${pattern} ${hasTag(key)}`);
    const real = new Set(rows.map((row) => formatPath(parsePath(String(row.Timeseries)))));
    for (const series of guessed) if (!real.has(series.path)) misread.add(series);
  }
  for (const series of misread) series.details.tags = (await askTags(server, series)) ?? series.details.tags;
}

function hasTag(key: string): string {
  return `where tags(${quoteText(key)}) contains ''`;
}

async function countTagged(server: Server, pattern: string, key: string): Promise<number> {
  if (key === '') return 0;
  const [row] = await server.list(`count timeseries ${pattern} ${hasTag(key)}`);
  return Number(Object.values(row)[0]);
}

/** Undefined if the series has lost its tags meanwhile. */
async function askTags(server: Server, { path, listed }: TaggedSeries): Promise<Labels | undefined> {
  const keys: string[] = [];
  for (const piece of listed.slice(2, -2).split(BETWEEN_PAIRS)) {
    for (let end = -1; (end = piece.indexOf(WITHIN_PAIR, end + 1)) !== -1;) {
      if (await countTagged(server, sqlPath(path), piece.slice(0, end))) keys.push(piece.slice(0, end));
    }
  }
  return keys.length > 0
    ? parse(listed, (piece) => keys.find((key) => piece.startsWith(key + WITHIN_PAIR)))
    : undefined;
}
