import type { Batch } from '../model/batch.js';
import type { Entity } from '../model/entity.js';
import { mergeByTime } from '../model/merge.js';
import { deepestOverlap } from '../model/overlaps.js';
import { type Overrides, type Part, UNKNOWN_ORDER_HINT } from './part.js';
import { readByColumns } from './read-by-columns.js';
import { KEPT_BYTES } from './stored-device.js';

/** Past this many series that overlap in time, their readers would not fit in memory side by side. */
const MOST_OPEN_SERIES = 12_000;
/** A page that cannot be kept whole is decoded again for the rest. Past this many times, sorting costs less. */
const MOST_DECODINGS = 2;

/** The rows of parts that overlap in time, listed oldest first, read in the way that suits their width and number. */
export function readParts(
  entity: Entity,
  parts: readonly Part[],
  overrides: Overrides,
  signal: AbortSignal,
): AsyncGenerator<Batch> {
  const depth = parts.length === 1 ? 1 : deepestOverlap(parts);
  // However many files overlap, they take the memory of two.
  const share = Math.min(1, 2 / depth);
  const hasManySeries = depth > 2 && depth * entity.columns.length > MOST_OPEN_SERIES;
  const hasLargePages = parts.some(({ pageBytes }) => pageBytes > MOST_DECODINGS * KEPT_BYTES * share);
  if (hasManySeries || hasLargePages) return readByColumns(entity, parts, overrides, signal);
  if (parts.length === 1) return readPart(entity, parts[0], share);
  return mergeByTime(
    parts.map((part) => ({ ...part, name: part.file.name, batches: readPart(entity, part, share) })),
    { overrides: (later, before) => overrides(later.file, before.file), hint: UNKNOWN_ORDER_HINT },
  );
}

async function* readPart(entity: Entity, part: Part, share: number): AsyncGenerator<Batch> {
  yield* part.read(entity, await part.load(), share);
}
