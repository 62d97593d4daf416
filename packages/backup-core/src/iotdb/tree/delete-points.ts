import type { Device } from '../../model/entity.js';
import type { TimeRange } from '../../model/time-set.js';
import { formatNode } from '../../model/path.js';
import { quoteNode, sqlPath } from '../../sql/quoting.js';
import { chunksOf } from '../../util/async.js';
import type { Server } from '../server.js';

/** A statement locks its region against writers and readers, and each path can take 20 ms. */
const PATHS_A_STATEMENT = 10;

export interface DeletedSeries {
  readonly device: string;
  /** Undefined for all that it has, and so for the sources of its logical views too. */
  readonly series: readonly string[] | undefined;
}

/**
 * Whether deleting from a series touches it and no other. For points in memory, the server takes its name as a regular
 * expression: `a.b` also deletes from `a b`, `a+b` from nothing, and `a(` fails.
 */
export function deletesExactly({ columns }: Device, series: string): boolean {
  if (!isTakenAsPattern(series)) return true;
  if (isTakenAsPattern(series.replace(/[.*]/g, ''))) return false;
  // Any name that begins and ends alike is taken to match.
  const pieces = formatNode(series).split(/[.*]/);
  const [start, end] = [pieces[0], pieces[pieces.length - 1]];
  const mayMatch = (name: string): boolean =>
    (series.includes('*') || Array.from(name).length === Array.from(series).length) &&
    formatNode(name).startsWith(start) &&
    formatNode(name).endsWith(end);
  return !columns.some(({ name }) => name !== series && mayMatch(name));
}

export function isTakenAsPattern(series: string): boolean {
  return /[.*\\^$|?+()[{]/.test(series);
}

export async function deletePoints(
  server: Server,
  deleted: readonly DeletedSeries[],
  { first, last }: TimeRange,
): Promise<void> {
  const whole = deleted.filter(({ series }) => !series).map(({ device }) => `${sqlPath(device)}.*`);
  const named = deleted.flatMap(({ device, series = [] }) =>
    series.map((name) => `${sqlPath(device)}.${quoteNode(name)}`),
  );
  for (const paths of chunksOf([...whole, ...named], PATHS_A_STATEMENT))
    await server.execute(`delete from ${paths.join()} where time >= ${first} and time <= ${last}`);
}
