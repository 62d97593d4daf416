import type { Batch } from '../../model/batch.js';
import type { FixedColumn } from '../../model/column.js';
import { type DataType, isBytesType } from '../../model/data-type.js';
import { ByteWriter } from '../../util/bytes.js';
import type { StoredBlock } from '../format.js';
import { APOSTROPHE, CLOSE_BRACKET, COMMA, hasAt, LINE_FEED, OPEN_BRACKET, SEMICOLON } from '../text/ascii.js';
import {
  bytesBuilder,
  type BytesParser,
  type CellParser,
  type ColumnBuilder,
  fixedBuilder,
  plainParser,
} from '../text/column-builder.js';
import { parseInt32 } from '../text/integers.js';
import { checkTextBlock, damagedBlock, damagedCell, finishBatch } from '../text/text-block.js';
import { rowStatements, SQL_NULL, STATEMENT_END } from './sql-statements.js';
import { endOfSqlString, parseBinary, parseEscapedString, parseSqlString, parseUnicodeString } from './sql-text.js';

const QUOTED_NAN = Buffer.from("'NaN'");

const parseTableText: BytesParser = (out, bytes, start, end) =>
  parseSqlString(out, bytes, start, end) ||
  parseBinary(out, bytes, start, end) ||
  parseUnicodeString(out, bytes, start, end);

function fixedParser(column: FixedColumn): CellParser {
  const parse = plainParser(column);
  if (column.type === 'DATE') {
    return (bytes, start, end, row) =>
      bytes[start] === APOSTROPHE
        ? parse(bytes, start + 1, end - 1, row)
        : parseInt32(bytes, start, end, column.values, row);
  }
  if (column.type !== 'FLOAT' && column.type !== 'DOUBLE') return parse;
  return (bytes, start, end, row) =>
    parse(bytes, start, end, row) || (hasAt(bytes, start, QUOTED_NAN) && parse(bytes, start + 1, end - 1, row));
}

function builderFor(type: DataType, rows: number, isTree: boolean): ColumnBuilder {
  if (!isBytesType(type)) return fixedBuilder(type, rows, fixedParser);
  return bytesBuilder(type, rows, type === 'BLOB' ? parseBinary : isTree ? parseEscapedString : parseTableText);
}

/** Where the literal that starts at `start` ends; or -1. */
function endOfLiteral(bytes: Buffer, start: number): number {
  const size = bytes.length;
  for (let at = start; at < size; at++) {
    const byte = bytes[at];
    if (byte === COMMA || byte === CLOSE_BRACKET) return at;
    if (byte === APOSTROPHE) return endOfSqlString(bytes, at);
  }
  return -1;
}

/** Reads the statements that the encoder writes for the block's entity, and refuses any other. */
class BlockParser {
  private readonly builders: readonly ColumnBuilder[];
  private row: number = 0;

  constructor(private readonly block: StoredBlock) {
    const { entity, rows } = block;
    const types: DataType[] = ['TIMESTAMP', ...entity.columns.map(({ type }) => type)];
    this.builders = types.map((type) => builderFor(type, rows, entity.kind === 'device'));
  }

  parse(): Batch {
    const { bytes, entity, rows } = this.block;
    const { insert, carrier } = rowStatements(entity);
    for (let at = 0; at < bytes.length; at += STATEMENT_END.length) {
      if (hasAt(bytes, at, insert)) at = this.parseInsert(at + insert.length);
      else if (hasAt(bytes, at, carrier)) at = this.parseCarrier(at + carrier.length, insert);
      else throw this.strangeStatement();
      if (!hasAt(bytes, at, STATEMENT_END)) throw this.strangeStatement();
    }
    if (this.row < rows) throw damagedBlock(this.block, `is too short for ${rows} rows`);
    return finishBatch(entity, this.builders, rows);
  }

  /** Like the other steps, returns where it stopped. */
  private parseInsert(start: number): number {
    const { bytes } = this.block;
    let at = this.parseRow(bytes, start);
    while (bytes[at] === COMMA) at = this.parseRow(bytes, at + 1);
    return at;
  }

  private parseCarrier(start: number, insert: Buffer): number {
    const { bytes } = this.block;
    const end = endOfSqlString(bytes, start);
    if (end < 0) throw this.strangeStatement();
    const exact = new ByteWriter(end - start);
    parseSqlString(exact, bytes, start, end);
    if (this.parseRow(exact.written(), 0) !== exact.length) throw this.strangeStatement();
    // An insert on the same line is for the CLI, and holds no more than the carrier did.
    const hasInsert = bytes[end] === SEMICOLON && hasAt(bytes, end + 1, insert);
    return hasInsert ? bytes.indexOf(LINE_FEED, end) - 1 : end;
  }

  private parseRow(bytes: Buffer, opening: number): number {
    const { block, builders } = this;
    const row = this.row++;
    if (row === block.rows) throw damagedBlock(block, `has more than its ${block.rows} rows`);
    let at = opening;
    for (let cell = 0; cell < builders.length; cell++) {
      if (bytes[at] !== (cell === 0 ? OPEN_BRACKET : COMMA)) throw damagedCell(block, row, cell);
      const start = at + 1;
      at = endOfLiteral(bytes, start);
      if (cell > 0 && at - start === SQL_NULL.length && hasAt(bytes, start, SQL_NULL)) builders[cell].setNull(row);
      else if (at < 0 || !builders[cell].parse(bytes, start, at, row)) throw damagedCell(block, row, cell);
    }
    if (bytes[at] !== CLOSE_BRACKET) throw damagedCell(block, row, builders.length - 1);
    return at + 1;
  }

  private strangeStatement(): Error {
    return damagedBlock(this.block, `has something other than its own inserts after ${this.row} rows`);
  }
}

export function decodeSql(block: StoredBlock): Batch {
  checkTextBlock(block);
  return new BlockParser(block).parse();
}
