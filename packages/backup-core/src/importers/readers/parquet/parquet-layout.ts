import type { ColumnMetaData, RowGroup, SchemaTree } from 'hyparquet';
import { getMaxRepetitionLevel } from 'hyparquet/src/schema.js';
import { damaged } from '../../../util/errors.js';
import { shareEventLoop } from '../../../util/event-loop.js';
import { LIMITS } from '../../../util/limits.js';
import { checkDepth } from '../../rows/nested-rows.js';
import { checkColumnCount } from '../../rows/row-limits.js';
import type { ParquetMetadata } from './parquet-metadata.js';

/** Lists become objects, some rows at a time, and a few rows may have nearly all the values. */
const MOST_LISTED_VALUES = 4 * LIMITS.blockCells;

export function columnsOf(group: RowGroup): ColumnMetaData[] {
  return group.columns.map((chunk) => {
    if (!chunk.meta_data) throw new Error('a column is not described');
    return chunk.meta_data;
  });
}

/** Where a column's pages lie in the file. */
export function byteRangeOf(column: ColumnMetaData): [start: number, end: number] {
  const start = Number(column.dictionary_page_offset ?? 0) || Number(column.data_page_offset);
  return [start, start + Number(column.total_compressed_size)];
}

/** For each column that holds values, the way to it from the root of the schema. */
export function pathsOf(node: SchemaTree): SchemaTree[][] {
  checkDepth(node.path.length - 1);
  if (node.children.length === 0) return [[node]];
  return node.children.flatMap(pathsOf).map((path) => [node, ...path]);
}

/** Throws a plain error unless the row groups agree with the schema and with each other. */
export async function checkLayout(footer: ParquetMetadata, paths: readonly SchemaTree[][]): Promise<void> {
  const { schema, num_rows: statedRows } = footer.file;
  checkColumnCount(paths.length);
  if (paths[0][0].count !== schema.length) throw new Error('its schema has parts left over');
  const [starts, ends]: number[][] = [[], []];
  let rows = 0;
  for (const group of footer.rowGroups()) {
    const columns = columnsOf(group);
    checkColumns(columns, paths);
    rows += Number(group.num_rows);
    for (const [start, end] of columns.map(byteRangeOf)) {
      if (end === start) continue;
      starts.push(start);
      ends.push(end);
    }
    await shareEventLoop();
  }
  // Some early writers left the total at zero.
  if (rows !== Number(statedRows) && statedRows !== 0n) throw new Error('its row groups do not add up');
  if (!areApart(starts, ends)) throw new Error('two columns lie in the same place');
}

function areApart(starts: readonly number[], ends: readonly number[]): boolean {
  if (!starts.every((start, at) => start >= 0 && ends[at] > start)) return false;
  const [firsts, lasts] = [Float64Array.from(starts).sort(), Float64Array.from(ends).sort()];
  return firsts.every((start, at) => at === 0 || start >= lasts[at - 1]);
}

function checkColumns(columns: readonly ColumnMetaData[], paths: readonly SchemaTree[][]): void {
  if (columns.length !== paths.length) throw new Error('a row group has not as many columns as the schema');
  for (const [at, column] of columns.entries()) {
    const { path, element } = paths[at][paths[at].length - 1];
    if (column.path_in_schema.join('\0') !== path.join('\0') || column.type !== element.type) {
      throw new Error('a column differs from the schema');
    }
    if (getMaxRepetitionLevel(paths[at]) > 0 && column.num_values > MOST_LISTED_VALUES) {
      throw damaged(
        `the lists of a column have more than ${MOST_LISTED_VALUES} values in one row group`,
        'Write the file with smaller row groups.',
      );
    }
  }
}
