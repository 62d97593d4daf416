import type { Batch } from '../../model/batch.js';
import { mayBeSparse } from '../../model/cells-by-row.js';
import type { FixedColumn } from '../../model/column.js';
import { type DataType, isBytesType } from '../../model/data-type.js';
import { ByteWriter } from '../../util/bytes.js';
import type { StoredBlock } from '../format.js';
import {
  APOSTROPHE,
  BACKTICK,
  CLOSE_BRACKET,
  COMMA,
  hasAt,
  LINE_FEED,
  OPEN_BRACKET,
  SEMICOLON,
} from '../text/ascii.js';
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
import { insertPieces, rowStatements, SQL_NULL, STATEMENT_END } from './sql-statements.js';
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

/** Where the name in backticks that starts at `start` ends. A backtick in it is doubled. */
function endOfName(bytes: Buffer, start: number): number {
  let at = start;
  while (bytes[at] === BACKTICK && at !== 0) at = bytes.indexOf(BACKTICK, at + 1) + 1;
  return at;
}

/** Reads the statements that the encoder writes for the block's entity, and refuses any other. */
class BlockParser {
  private readonly builders: readonly ColumnBuilder[];
  /** The time's and then each column's. */
  private readonly allCells: readonly number[];
  private row: number = 0;

  constructor(private readonly block: StoredBlock) {
    const { entity, rows } = block;
    const types: DataType[] = ['TIMESTAMP', ...entity.columns.map(({ type }) => type)];
    this.builders = types.map((type) => builderFor(type, rows, entity.kind === 'device'));
    this.allCells = [...types.keys()];
  }

  parse(): Batch {
    const { bytes, entity, rows } = this.block;
    const { insert, carrier } = rowStatements(entity);
    const some = entity.kind === 'device' && mayBeSparse(entity) ? insertPieces(entity) : undefined;
    const cellsByName = new Map(some?.names.map((name, index) => [name.toString('latin1'), index + 1]));
    for (let at = 0; at < bytes.length; at += STATEMENT_END.length) {
      if (hasAt(bytes, at, insert)) at = this.parseInsert(at + insert.length);
      else if (hasAt(bytes, at, carrier)) at = this.parseCarrier(at + carrier.length, insert);
      else if (some && hasAt(bytes, at, some.opening))
        at = this.parseInsertOfSome(at + some.opening.length, some.closing, cellsByName);
      else throw this.strangeStatement();
      if (!hasAt(bytes, at, STATEMENT_END)) throw this.strangeStatement();
    }
    if (this.row < rows) throw damagedBlock(this.block, `is too short for ${rows} rows`);
    return finishBatch(entity, this.builders);
  }

  /** Like the other steps, returns where it stopped. */
  private parseInsert(start: number): number {
    const { bytes } = this.block;
    let at = this.parseRow(bytes, start);
    while (bytes[at] === COMMA) at = this.parseRow(bytes, at + 1);
    return at;
  }

  private parseInsertOfSome(start: number, closing: Buffer, cellsByName: ReadonlyMap<string, number>): number {
    const { bytes } = this.block;
    const cells = [0];
    let at = start;
    while (bytes[at] === COMMA) {
      const end = endOfName(bytes, at + 1);
      const cell = cellsByName.get(bytes.toString('latin1', at, end)) ?? 0;
      if (cell <= cells[cells.length - 1]) throw this.strangeStatement();
      cells.push(cell);
      at = end;
    }
    if (!hasAt(bytes, at, closing)) throw this.strangeStatement();
    return this.parseRow(bytes, at + closing.length, cells);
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

  private parseRow(bytes: Buffer, opening: number, cells: readonly number[] = this.allCells): number {
    const { block, builders } = this;
    const row = this.row++;
    if (row === block.rows) throw damagedBlock(block, `has more than its ${block.rows} rows`);
    let at = opening;
    for (const cell of cells) {
      if (bytes[at] !== (cell === 0 ? OPEN_BRACKET : COMMA)) throw damagedCell(block, row, cell);
      const start = at + 1;
      at = endOfLiteral(bytes, start);
      if (cell > 0 && at - start === SQL_NULL.length && hasAt(bytes, start, SQL_NULL)) continue;
      if (at < 0 || !builders[cell].parse(bytes, start, at, row)) throw damagedCell(block, row, cell);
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
