import { guessTags, parseAttributes } from '../../catalog/labels.js';
import { type BytesColumn, bytesOf, sameCell } from '../../model/column.js';
import { isDataType } from '../../model/data-type.js';
import type { ColumnSchema, SeriesDetails } from '../../model/entity.js';
import { normalPath, parsePath, splitSeriesPath } from '../../model/path.js';
import type { PathPattern, SeriesPattern } from '../../selection/pattern.js';
import type { Selection } from '../../selection/selection.js';
import { refused } from '../../util/errors.js';
import type { Server } from '../server.js';
import type { ResultPage } from '../session.js';
import type { Declarations } from './declarations.js';
import { settleTags, type TaggedSeries } from './labels.js';

export const MOST_LISTINGS = 3;
const COLUMNS = [
  'Timeseries',
  'DataType',
  'ViewType',
  'Encoding',
  'Compression',
  'Alias',
  'Tags',
  'Attributes',
  'Deadband',
  'DeadbandParameters',
];

export interface SeriesQuery {
  readonly wanted: (device: string) => boolean;
  /** Whether to read aliases, tags and attributes. */
  readonly labelled: boolean;
  /** Whether to hold the listing against the server's count of series. */
  readonly counted?: boolean;
}

/** Takes the series of one listing as they come. Those of one device may come in several runs. */
export interface SeriesCollector {
  add(device: string, columns: ColumnSchema[]): void;
}

/** The server's count of the series that `listDevices` would look at. */
export async function countSeries(server: Server, patterns: readonly PathPattern[]): Promise<number> {
  let count = 0;
  for (const pattern of patterns) count += await countOf(server, `timeseries ${seriesPattern(pattern)}`);
  return count;
}

/** Patterns for the devices in which these may match a series. Most name devices, and find no series to list those for. */
export async function devicesWithSeries(server: Server, patterns: readonly SeriesPattern[]): Promise<PathPattern[]> {
  const found = new Map<string, PathPattern>();
  for (const { series, devices } of patterns) {
    if (found.has(devices.text)) continue;
    if ((await countOf(server, `timeseries ${series.toSql()[0]}`)) > 0) found.set(devices.text, devices);
  }
  return [...found.values()];
}

/** Together they match every device of which a selection takes something. */
export async function devicePatternsOf(server: Server, { paths, seriesPaths }: Selection): Promise<PathPattern[]> {
  return [...paths, ...(await devicesWithSeries(server, seriesPaths))];
}

export async function countOf(server: Server, what: string): Promise<number> {
  const [row] = await server.list(`count ${what}`);
  return Number(Object.values(row)[0]);
}

function seriesPattern(pattern: PathPattern): string {
  const [devices] = pattern.toSql();
  return devices.endsWith('.**') ? devices : `${devices}.*`;
}

/** Reads a listing's text column. Most cells repeat the one above, and then give the same string again. */
export function textReader(page: ResultPage, name: string): (row: number) => string | undefined {
  const column = page.columns[page.names.indexOf(name)] as BytesColumn | undefined;
  if (!column) return () => undefined;
  const bytes = bytesOf(column.bytes);
  let [lastRow, lastText] = [-1, ''];
  return (row) => {
    if (column.nulls?.[row]) return undefined;
    if (lastRow === -1 || !sameCell(column, lastRow, column, row))
      [lastRow, lastText] = [row, bytes.toString('utf8', column.offsets[row], column.offsets[row + 1])];
    return lastText;
  };
}

/** A listing can end early without an error, so one that is short of the server's count is asked for again, into a new collector. */
export async function listSeries<Collector extends SeriesCollector>(
  server: Server,
  pattern: PathPattern,
  query: SeriesQuery,
  shared: Declarations,
  newCollector: () => Collector,
): Promise<Collector> {
  const sql = seriesPattern(pattern);
  // With a condition, the server counts one by one, and does not answer from a tally that may have drifted.
  const recount = `${sql} where timeseries contains 'root'`;
  const counts = new Set<number>();
  let before = query.counted ? await countOf(server, `timeseries ${sql}`) : 0;
  for (let listings = 1; ; listings++) {
    const { collector, rows, tagged } = await server.run(async (session) => {
      const own = newCollector();
      return { collector: own, ...(await readListing(session.query(`show timeseries ${sql}`), query, shared, own)) };
    });
    if (query.labelled) await settleTags(server, sql, tagged);
    if (rows >= before) return collector;
    const after = await countOf(server, `timeseries ${recount}`);
    if (rows >= after) return collector;
    before = after;
    counts.add(after);
    if (listings < MOST_LISTINGS) continue;
    // Series come and go, which explains it. The listing at the end of the job names any that were missed.
    if (counts.size > 1) return collector;
    throw refused(
      `the server counts ${after} series in ${pattern.text}, and lists only ${rows}`,
      'Check with "show regions" that every schema region is running, and try again.',
    );
  }
}

async function readListing(
  pages: AsyncIterable<ResultPage>,
  query: SeriesQuery,
  shared: Declarations,
  collector: SeriesCollector,
): Promise<{ rows: number; tagged: TaggedSeries[] }> {
  let rows = 0;
  let [spelling, device, isWanted] = ['', '', false];
  let run: ColumnSchema[] = [];
  const tagged: TaggedSeries[] = [];
  for await (const page of pages) {
    rows += page.times.length;
    const [pathAt, typeAt, viewAt, encodingAt, compressorAt, aliasAt, tagsAt, attributesAt, deadbandAt, parametersAt] =
      COLUMNS.map((name) => textReader(page, name));
    for (let row = 0; row < page.times.length; row++) {
      const path = pathAt(row) ?? '';
      const [spelt, name] = splitSeriesPath(path);
      if (spelt !== spelling) {
        if (run.length > 0) collector.add(device, run);
        [spelling, device, run] = [spelt, normalPath(spelt), []];
        isWanted = query.wanted(device);
      }
      if (!isWanted || viewAt(row) === 'VIEW') continue;
      const type = typeAt(row) ?? '';
      if (!isDataType(type))
        throw refused(
          `${path} has the type ${type}, which this tool cannot carry`,
          'Leave its device out with --exclude.',
        );
      let column = shared.column(name, type, encodingAt(row), compressorAt(row));
      const [alias, tags, attributes, deadband] = [aliasAt(row), tagsAt(row), attributesAt(row), deadbandAt(row)];
      if (deadband ?? (query.labelled && (alias ?? tags ?? attributes))) {
        const details: SeriesDetails = {
          ...column.details,
          ...(alias && { alias: parsePath(alias)[0] }),
          ...(tags && { tags: guessTags(tags) }),
          ...(attributes && { attributes: parseAttributes(attributes) }),
          ...(deadband && { deadband: { deadband, ...parseParameters(parametersAt(row)) } }),
        };
        column = { name: column.name, type, details };
        if (tags) tagged.push({ path: normalPath(path), listed: tags, details });
      }
      run.push(column);
    }
  }
  if (run.length > 0) collector.add(device, run);
  return { rows, tagged };
}

/** Reads `{compdev=2, compmintime=1}`. */
function parseParameters(listed: string = ''): Record<string, string> {
  return Object.fromEntries([...listed.matchAll(/(\w+)=([^,}]*)/g)].map(([, key, value]) => [key, value]));
}
