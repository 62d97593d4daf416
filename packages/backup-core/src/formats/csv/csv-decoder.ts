import type { Batch } from '../../model/batch.js';
import type { Int32Column, Int64Column } from '../../model/column.js';
import { type DataType, isBytesType } from '../../model/data-type.js';
import { parseIsoTime } from '../../model/iso-time.js';
import { convertTime, type Precision } from '../../model/precision.js';
import { timeZone } from '../../model/time-zone.js';
import type { FormatSettings, StoredBlock } from '../format.js';
import { APOSTROPHE, hasAt } from '../text/ascii.js';
import {
  bytesBuilder,
  type BytesParser,
  type CellParser,
  type ColumnBuilder,
  fixedBuilder,
  plainParser,
} from '../text/column-builder.js';
import { parseHex } from '../text/hex.js';
import { parseInt32 } from '../text/integers.js';
import { endOfQuoted, writeUnquoted } from '../text/quoted.js';
import { checkTextBlock, damagedBlock, damagedCell, finishBatch } from '../text/text-block.js';
import { type CsvSyntax, csvSyntax } from './csv-dialect.js';
import { BLOB_BYTE_PREFIX, ODD_DATE_PREFIX, unescapeCsvText } from './csv-escapes.js';

const UTC = timeZone('Z');

/** Parses a DATE cell, which may be in its escape. */
function csvDateParser(column: Int32Column): CellParser {
  const parseDate = plainParser(column);
  return (bytes, start, end, row) =>
    hasAt(bytes, start, ODD_DATE_PREFIX)
      ? parseInt32(bytes, start + ODD_DATE_PREFIX.length, end, column.values, row)
      : parseDate(bytes, start, end, row);
}

function timeParser(column: Int64Column, { quote, isoTimes }: CsvSyntax, precision: Precision): CellParser {
  const parseNumber = plainParser(column);
  const parseIso: CellParser = (bytes, start, end, row) => {
    const text = bytes.toString('latin1', start, end);
    const nanos = text.endsWith('Z') ? parseIsoTime(text, UTC) : undefined;
    const time = nanos === undefined ? undefined : convertTime(nanos, 'ns', precision);
    if (time !== undefined) column.values[row] = time;
    return time !== undefined;
  };
  return (bytes, start, end, row) => {
    const margin = bytes[start] === quote ? 1 : 0;
    return (
      parseNumber(bytes, start + margin, end - margin, row) ||
      (isoTimes && parseIso(bytes, start + margin, end - margin, row))
    );
  };
}

function textParser({ quote, escape }: CsvSyntax): BytesParser {
  return (out, bytes, start, end) => {
    if (bytes[start] !== quote) return false;
    const first = out.length;
    writeUnquoted(out, bytes, start, end, escape);
    if (out.length > first && out.bytes[first] === APOSTROPHE) {
      const text = unescapeCsvText(out.bytes.subarray(first, out.length));
      out.length = first;
      out.copy(text);
    }
    return true;
  };
}

function blobParser({ quote }: CsvSyntax): BytesParser {
  return (out, bytes, start, end) =>
    bytes[start] === quote ? end - start === 2 : parseHex(out, bytes, start, end, BLOB_BYTE_PREFIX);
}

function builderFor(type: DataType, rows: number, syntax: CsvSyntax, precision: Precision): ColumnBuilder {
  if (isBytesType(type)) return bytesBuilder(type, rows, type === 'BLOB' ? blobParser(syntax) : textParser(syntax));
  return fixedBuilder(type, rows, (column) => {
    if (column.type === 'DATE') return csvDateParser(column);
    return column.type === 'TIMESTAMP' ? timeParser(column, syntax, precision) : plainParser(column);
  });
}

export function decodeCsv(block: StoredBlock, settings: FormatSettings): Batch {
  checkTextBlock(block);
  const { bytes, entity, rows } = block;
  const syntax = csvSyntax(settings.csv);
  const { delimiter, quote, escape, lineEnd } = syntax;
  const types: DataType[] = ['TIMESTAMP', ...entity.columns.map(({ type }) => type)];
  const builders = types.map((type) => builderFor(type, rows, syntax, settings.precision));
  const size = bytes.length;
  const last = builders.length - 1;
  let at = 0;
  for (let row = 0; row < rows; row++) {
    for (let cell = 0; cell < builders.length; cell++) {
      if (cell > 0) for (; cell < last && bytes[at] === delimiter; cell++) at++;
      const isLast = cell === last;
      const stop = isLast ? lineEnd[0] : delimiter;
      const start = at;
      if (bytes[at] === quote) at = endOfQuoted(bytes, at, quote, escape);
      else while (at < size && bytes[at] !== stop) at++;
      if (bytes[at] !== stop || (isLast && !hasAt(bytes, at, lineEnd))) throw damagedCell(block, row, cell);
      const isNull = at === start && cell > 0;
      if (!isNull && !builders[cell].parse(bytes, start, at, row)) throw damagedCell(block, row, cell);
      at += isLast ? lineEnd.length : 1;
    }
  }
  if (at !== size) throw damagedBlock(block, `has more than its ${rows} rows`);
  return finishBatch(entity, builders);
}
