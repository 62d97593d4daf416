import type { ColumnMetaData, FileMetaData, RowGroup, SchemaTree } from 'hyparquet';
import { getMaxRepetitionLevel } from 'hyparquet/src/schema.js';
import { damaged } from '../../../util/errors.js';
import { LIMITS } from '../../../util/limits.js';
import { checkDepth } from '../../rows/nested-rows.js';
import { checkColumnCount } from '../../rows/row-limits.js';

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
export function checkLayout(metadata: FileMetaData, paths: readonly SchemaTree[][]): void {
  checkColumnCount(paths.length);
  if (paths[0][0].count !== metadata.schema.length) throw new Error('its schema has parts left over');
  const groups = metadata.row_groups;
  const rows = groups.reduce((sum, group) => sum + Number(group.num_rows), 0);
  // Some early writers left the total at zero.
  if (rows !== Number(metadata.num_rows) && metadata.num_rows !== 0n) throw new Error('its row groups do not add up');
  for (const group of groups) checkColumns(columnsOf(group), paths);
  const ranges = groups.flatMap(columnsOf).map(byteRangeOf);
  let reached = 0;
  for (const [start, end] of ranges.sort((left, right) => left[0] - right[0])) {
    if (end === start) continue;
    if (!(start >= reached && end > start)) throw new Error('two columns lie in the same place');
    reached = end;
  }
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
