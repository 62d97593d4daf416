import type { Batch } from '../../model/batch.js';
import { mayBeSparse } from '../../model/cells-by-row.js';
import type { FixedColumn } from '../../model/column.js';
import { type DataType, isBytesType } from '../../model/data-type.js';
import type { Precision } from '../../model/precision.js';
import type { FormatSettings, StoredBlock } from '../format.js';
import { unescapeColumn } from '../interchange/escapes.js';
import { COMMA, hasAt, QUOTE } from '../text/ascii.js';
import {
  bytesBuilder,
  type CellParser,
  type ColumnBuilder,
  fixedBuilder,
  plainParser,
} from '../text/column-builder.js';
import { parseInt32 } from '../text/integers.js';
import { checkTextBlock, damagedBlock, damagedCell, finishBatch } from '../text/text-block.js';
import { cellPrefixes, JSON_NULL, ROW_END } from './json-layout.js';
import { endOfJsonString, parseBase64, parseJsonString } from './json-strings.js';
import { isoTimeParser } from './json-times.js';

function fixedParser(column: FixedColumn, precision: Precision): CellParser {
  const parsePlain = plainParser(column);
  const parseInside: CellParser = (bytes, start, end, row) => parsePlain(bytes, start + 1, end - 1, row);
  const either =
    (parseQuoted: CellParser, parseBare: CellParser): CellParser =>
    (bytes, start, end, row) =>
      bytes[start] === QUOTE ? parseQuoted(bytes, start, end, row) : parseBare(bytes, start, end, row);
  switch (column.type) {
    case 'TIMESTAMP':
      return either(isoTimeParser(column, precision), parsePlain);
    case 'DATE':
      return either(parseInside, (bytes, start, end, row) => parseInt32(bytes, start, end, column.values, row));
    case 'FLOAT':
    case 'DOUBLE':
      return either(parseInside, parsePlain);
    default:
      return parsePlain;
  }
}

function builderFor(type: DataType, rows: number, precision: Precision): ColumnBuilder {
  if (isBytesType(type)) return bytesBuilder(type, rows, type === 'BLOB' ? parseBase64 : parseJsonString);
  return fixedBuilder(type, rows, (column) => fixedParser(column, precision));
}

/** Reads rows just as the encoder lays them out: the keys in order, with no spaces. Only a wide device may lack some. */
export function decodeJson(block: StoredBlock, { precision }: FormatSettings): Batch {
  checkTextBlock(block);
  const { bytes, entity, rows } = block;
  const prefixes = cellPrefixes(entity);
  const types: DataType[] = ['TIMESTAMP', ...entity.columns.map(({ type }) => type)];
  const builders = types.map((type) => builderFor(type, rows, precision));
  const size = bytes.length;
  const closingBrace = ROW_END[0];
  const cellsByKey = mayBeSparse(entity)
    ? new Map(prefixes.map((prefix, cell) => [prefix.toString('latin1'), cell]))
    : undefined;
  let at = 0;
  for (let row = 0; row < rows; row++) {
    for (let cell = 0; cell < builders.length; cell++) {
      if (!hasAt(bytes, at, prefixes[cell])) {
        if (!cellsByKey || cell === 0) throw damagedCell(block, row, cell);
        if (bytes[at] === closingBrace) break;
        const later = cellsByKey.get(bytes.toString('latin1', at, endOfJsonString(bytes, at + 1) + 1)) ?? 0;
        if (later < cell) throw damagedCell(block, row, cell);
        cell = later;
      }
      const start = (at += prefixes[cell].length);
      if (bytes[at] === QUOTE) at = endOfJsonString(bytes, at);
      else while (at < size && bytes[at] !== COMMA && bytes[at] !== closingBrace) at++;
      if (cell > 0 && at - start === JSON_NULL.length && hasAt(bytes, start, JSON_NULL)) continue;
      if (at >= size || !builders[cell].parse(bytes, start, at, row)) throw damagedCell(block, row, cell);
    }
    if (!hasAt(bytes, at, ROW_END)) throw damagedBlock(block, `has no end to its row ${row + 1}`);
    at += ROW_END.length;
  }
  if (at !== size) throw damagedBlock(block, `has more than its ${rows} rows`);
  const batch = finishBatch(entity, builders);
  const columns = batch.columns.map((column) =>
    column.type === 'TEXT' || column.type === 'STRING' ? unescapeColumn(column) : column,
  );
  return { ...batch, columns };
}
