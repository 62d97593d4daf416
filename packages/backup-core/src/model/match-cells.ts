import { type Batch, lowerBound, sliceBatch } from './batch.js';
import { type Column, fixedColumn } from './column.js';
import { DeviceStream } from './device-stream.js';
import { countEqual } from './equal-cells.js';
import { columnsAt } from './join.js';

/** What other rows have in the place of a value. A null counts as `lacking`, whatever they have. */
export const MATCH = { lacking: 0, same: 1, different: 2 } as const;

type Rows = AsyncIterable<Batch> | Iterable<Batch>;

export interface MatchedRows {
  readonly rows: Batch;
  /** 1 where the other rows have one of the same time. */
  readonly hasRow: Uint8Array;
  /** For each column but a tag or an attribute: a `MATCH` for each row. */
  readonly cells: readonly (Uint8Array | undefined)[];
}

/** Sets the rows of one device against other rows of it, which have the same columns. Reads both to their ends. */
export async function* matchCells(own: Rows, other: Rows): AsyncGenerator<MatchedRows> {
  const theirs = (async function* (): AsyncGenerator<Batch, undefined> {
    yield* other;
  })();
  try {
    let next = (await theirs.next()).value;
    for await (const rows of own) {
      const { length } = rows.times;
      const cells = rows.entity.columns.map(({ role }) => (role ? undefined : new Uint8Array(length)));
      const matched = { rows, hasRow: new Uint8Array(length), cells };
      const last = rows.times[length - 1];
      while (next && next.times[0] <= last) {
        const end = lowerBound(next.times, last + 1n);
        mark(matched, sliceBatch(next, 0, end));
        next = end < next.times.length ? sliceBatch(next, end) : (await theirs.next()).value;
      }
      yield matched;
    }
    while (next) next = (await theirs.next()).value;
  } finally {
    await theirs.return(undefined);
  }
}

/** As `matchCells`, for the devices of a table. Both sides have them in the order of their tags. */
export async function* matchDevices(
  own: AsyncIterable<Batch>,
  other: AsyncIterable<Batch>,
): AsyncGenerator<MatchedRows> {
  const streams: DeviceStream[] = [];
  try {
    for (const rows of [own, other]) streams.push(await DeviceStream.open(rows));
    const [ours, theirs] = streams;
    while (ours.next) {
      const isThere = (await theirs.seek(ours.next.key)) !== undefined;
      yield* matchCells(ours.take(), isThere ? theirs.take() : []);
    }
  } finally {
    for (const stream of streams) await stream.close();
  }
}

function mark({ rows, hasRow, cells }: MatchedRows, other: Batch): void {
  const start = lowerBound(rows.times, other.times[0]);
  const times = rows.times.subarray(start, lowerBound(rows.times, other.times[other.times.length - 1] + 1n));
  if (times.length === 0) return;
  const withPresence = [...other.columns, fixedColumn('BOOLEAN', other.times.length)];
  const columns = columnsAt({ ...other, columns: withPresence }, times);
  const { nulls: absent } = columns[columns.length - 1];
  for (let row = 0; row < times.length; row++) hasRow[start + row] = absent?.[row] ? 0 : 1;
  for (const [index, marks] of cells.entries())
    if (marks) markColumn(marks.subarray(start, start + times.length), rows.columns[index], start, columns[index]);
}

function markColumn(marks: Uint8Array, own: Column, start: number, other: Column): void {
  for (let row = 0; row < marks.length; row++) {
    if (own.nulls?.[start + row] || other.nulls?.[row]) continue;
    const end = row + countEqual(own, start + row, other, row, marks.length - row);
    if (end === row) marks[row] = MATCH.different;
    for (let at = row; at < end; at++) if (!other.nulls?.[at]) marks[at] = MATCH.same;
    row = Math.max(row, end - 1);
  }
}
