import { BETWEEN_PAIRS, isAmbiguous, type Labels, parseLabels, WITHIN_PAIR } from '../../catalog/labels.js';
import { normalPath } from '../../model/path.js';
import { quoteText, sqlPath } from '../../sql/quoting.js';
import { appendTo } from '../../util/collections.js';
import type { Server } from '../server.js';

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
    const real = new Set(rows.map((row) => normalPath(String(row.Timeseries))));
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
    ? parseLabels(listed, (piece) => keys.find((key) => piece.startsWith(key + WITHIN_PAIR)))
    : undefined;
}
