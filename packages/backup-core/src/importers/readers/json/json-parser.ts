import { parseJsonString, writeJsonString } from '../../../formats/json/json-strings.js';
import {
  BACKSLASH,
  byteSet,
  CLOSE_BRACE,
  CLOSE_SQUARE,
  COLON,
  COMMA,
  LINE_FEED,
  OPEN_BRACE,
  OPEN_SQUARE,
  QUOTE,
  SPACE,
} from '../../../formats/text/ascii.js';
import { ByteWriter } from '../../../util/bytes.js';
import { type BackupError, damaged } from '../../../util/errors.js';
import { BARE_CELL, CellRun, JSON_TEXT_CELL, NULL_CELL, TEXT_CELL } from '../../rows/cell-run.js';
import { checkDepth, jsonOf } from '../../rows/nested-rows.js';
import { checkColumnCount, checkValueCount } from '../../rows/row-limits.js';
import { excerpt } from '../../rows/rows.js';
import { cellText } from '../../values/cell-conversion.js';
import { allIn, DATE_LENGTH, endOfNumber, isDigit, isWord, startsWithDate } from '../bare-words.js';
import { BytePattern } from '../byte-pattern.js';
import { JsonField } from './json-fields.js';

export const JSON_HINT = 'Mend the record, or go on without such records with --error-output.';

const END = -1;
const WORD_BYTES = byteSet('abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-');
const STRING_STOPS = byteSet('"\\\n');
const CLOCK_BYTES = byteSet('0123456789-+:.Z');
const BEFORE_CLOCK = byteSet('T ');
const HASH_FACTOR = 0x01000193;
const HASH_MASK = 0x3fffffff;

function isNotFinite(bytes: Buffer, start: number, end: number): boolean {
  return (
    isWord(bytes, start, end, 'NaN') || isWord(bytes, start, end, 'Infinity') || isWord(bytes, start, end, '-Infinity')
  );
}

/** JSON has only strings for dates and for numbers such as NaN, so these are left to the column to decide. */
function mayBeTyped(bytes: Buffer, start: number, end: number): boolean {
  if (end - start < DATE_LENGTH) return isNotFinite(bytes, start, end);
  if (!startsWithDate(bytes, start, end)) return false;
  const clock = start + DATE_LENGTH + 1;
  if (end < clock) return true;
  if (end < clock + 4 || BEFORE_CLOCK[bytes[clock - 1]] === 0 || bytes[clock + 2] !== COLON) return false;
  return isDigit(bytes[clock]) && isDigit(bytes[clock + 1]) && allIn(CLOCK_BYTES, bytes, clock + 3, end);
}

/**
 * Parses records into cells: one for each value that is not an object, with numbers as they are written. A series holds
 * no lists, so a list becomes its JSON.
 */
export class JsonParser {
  /** At the end of the last record, or at its fault. */
  at: number = 0;
  /** The line ends inside it. */
  lines: number = 0;
  /** A fault of that record which leaves its end known. Others are thrown. */
  fault: BackupError | undefined = undefined;
  /** The field of each of its cells. More may follow, from earlier records. */
  readonly fields: JsonField[] = [];
  root: JsonField = new JsonField();
  fieldCount: number = 0;
  /** Inside the last record. */
  values: number = 0;
  private run: CellRun = new CellRun();
  private bytes: Buffer = Buffer.alloc(0);
  private view: DataView = this.run.text.view;
  private limit: number = 0;
  private firstCell: number = 0;
  private objects: number = 0;
  /** The lists that are open, and the JSON of the outermost so far. */
  private lists: number = 0;
  private readonly list: ByteWriter = new ByteWriter();

  /** `bytes` are the start of the run's text. */
  record(run: CellRun, bytes: Buffer, start: number): void {
    this.run = run;
    this.bytes = bytes;
    this.view = run.text.view;
    this.limit = bytes.length;
    this.at = start;
    this.firstCell = run.cells;
    this.fault = undefined;
    this.lines = this.values = this.lists = 0;
    this.value(this.root, 0);
  }

  forgetFields(): void {
    this.root = new JsonField();
    this.fieldCount = this.fields.length = 0;
  }

  private value(field: JsonField, depth: number): void {
    checkDepth(depth);
    checkValueCount(this.values++);
    const next = this.peek();
    if (next === OPEN_BRACE) {
      this.object(field, depth);
      return;
    }
    const cell = this.run.cells;
    if (next === OPEN_SQUARE) this.array(field, depth);
    else {
      if (next === QUOTE) this.string();
      else this.word();
      if (this.lists > 0) this.addToList(cell);
    }
    // Comparing costs less than storing, and the last record mostly had the same.
    if (this.fields[cell - this.firstCell] !== field) this.fields[cell - this.firstCell] = field;
  }

  private object(parent: JsonField, depth: number): void {
    const number = this.objects++;
    const firstCell = this.run.cells;
    const listLength = this.list.length;
    let last: JsonField | undefined;
    let wrapper: JsonField | undefined;
    let keys = 0;
    this.pass(OPEN_BRACE);
    for (let next = this.peek(); next !== CLOSE_BRACE; next = this.peek()) {
      if (keys++ > 0) {
        if (next !== COMMA) throw this.expected('a comma or }');
        this.pass(COMMA);
        next = this.peek();
      }
      if (next !== QUOTE) throw this.expected('a name in double quotes');
      let field = last === undefined ? parent.first : last.next;
      if (field?.key?.isAt(this.view, this.at, this.limit)) this.at += field.key.length;
      else {
        field = this.findField(parent);
        if (last === undefined) parent.first = field;
        else last.next = field;
      }
      if (field.lastObject === number) this.fault ??= damaged(`the record has ${excerpt(field.name)} twice`, JSON_HINT);
      field.lastObject = number;
      if (this.lists > 0) this.list.utf8(JSON.stringify(field.name));
      if (this.peek() !== COLON) throw this.expected('a colon');
      this.pass(COLON);
      this.value(field, depth + 1);
      if (field.unwrap !== undefined) wrapper = field;
      last = field;
    }
    this.pass(CLOSE_BRACE);
    if (wrapper === undefined) return;
    if (keys > 1 && (keys > 2 || parent.byName?.get('$type')?.lastObject !== number)) return;
    this.unwrap(wrapper, parent, firstCell);
    if (this.lists === 0) return;
    this.list.length = listLength;
    this.list.utf8(jsonOf(this.run.cellAt(firstCell)));
  }

  /** Leaves one cell in the place of the wrapper's. */
  private unwrap(wrapper: JsonField, parent: JsonField, firstCell: number): void {
    const { run, fields } = this;
    let cell = firstCell;
    for (; cell < run.cells; cell++) {
      const field = fields[cell - this.firstCell];
      if (field === wrapper || (field.parent === wrapper && field.name === 'base64')) break;
    }
    if (cell === run.cells) run.add(NULL_CELL, 0, 0);
    if (!wrapper.unwrap?.(run, cell))
      this.fault ??= damaged(`${excerpt(cellText(run.cellAt(cell) ?? ''))} is not a ${wrapper.name}`, JSON_HINT);
    run.cells = firstCell;
    run.add(run.kinds[cell], run.words[2 * cell], run.words[2 * cell + 1]);
    fields[firstCell - this.firstCell] = parent;
  }

  private findField(parent: JsonField): JsonField {
    const { bytes, at: start, run } = this;
    const hasEscapes = this.passString();
    let hash = 0;
    for (let at = start; at < this.at; at++) hash = Math.imul(hash ^ bytes[at], HASH_FACTOR);
    hash &= HASH_MASK;
    const known = parent.byHash?.get(hash);
    if (known?.key?.isAt(this.view, start, this.limit)) return known;
    const name = hasEscapes
      ? run.text.written(this.unescape(start)).toString()
      : bytes.toString('utf8', start + 1, this.at - 1);
    let field = parent.byName?.get(name);
    if (!field) {
      // A record of too many keys is refused before all of them are in memory.
      checkColumnCount(run.cells - this.firstCell);
      field = new JsonField(++this.fieldCount, name, parent);
      field.key = new BytePattern(bytes, start, this.at);
      (parent.byName ??= new Map()).set(name, field);
      (parent.byHash ??= new Map()).set(hash, field);
    }
    return field;
  }

  private array(field: JsonField, depth: number): void {
    const { run, list } = this;
    const cell = run.cells;
    if (this.lists++ === 0) list.clear();
    this.pass(OPEN_SQUARE);
    for (let items = 0; this.peek() !== CLOSE_SQUARE; items++) {
      if (items > 0) {
        if (this.peek() !== COMMA) throw this.expected('a comma or ]');
        this.pass(COMMA);
      }
      this.value(field, depth + 1);
      run.cells = cell;
    }
    this.pass(CLOSE_SQUARE);
    const start = run.text.length;
    if (--this.lists === 0) run.text.copy(list.bytes, 0, list.length);
    run.add(TEXT_CELL, start, run.text.length);
  }

  private addToList(cell: number): void {
    const { list, run } = this;
    const { bytes } = run.text;
    const start = run.words[2 * cell];
    const end = run.words[2 * cell + 1];
    const isQuoted = this.bytes[this.at - 1] === QUOTE;
    if (isQuoted || isNotFinite(bytes, start, end)) writeJsonString(list, bytes, start, end);
    else list.copy(bytes, start, end);
  }

  private string(): void {
    const { run } = this;
    const opening = this.at;
    const hasEscapes = this.passString();
    const start = hasEscapes ? this.unescape(opening) : opening + 1;
    const end = hasEscapes ? run.text.length : this.at - 1;
    run.add(mayBeTyped(run.text.bytes, start, end) ? BARE_CELL : JSON_TEXT_CELL, start, end);
  }

  /** Says whether the string has escapes. */
  private passString(): boolean {
    const { bytes, limit } = this;
    let hasEscapes = false;
    for (let at = this.at + 1; ; at += 2) {
      while (at < limit && STRING_STOPS[bytes[at]] === 0) at++;
      if (at >= limit || bytes[at] === LINE_FEED) {
        this.at = Math.min(at, limit);
        throw this.expected('a closing quote');
      }
      if (bytes[at] !== BACKSLASH) {
        this.at = at + 1;
        return hasEscapes;
      }
      hasEscapes = true;
    }
  }

  /** Adds the string that was just passed to the run's text, and says where. */
  private unescape(opening: number): number {
    const { text } = this.run;
    const start = text.length;
    if (parseJsonString(text, this.bytes, opening, this.at)) return start;
    const written = this.bytes.toString('utf8', opening + 1, this.at - 1);
    throw damaged(`the string ${excerpt(written)} has a wrong escape`, JSON_HINT);
  }

  private word(): void {
    const { bytes, limit, at: start } = this;
    const numberEnd = start < limit ? endOfNumber(bytes, start, limit) : start;
    let end = numberEnd;
    while (end < limit && WORD_BYTES[bytes[end]] !== 0) end++;
    let kind = BARE_CELL;
    if (end === start || end > numberEnd) {
      if (isWord(bytes, start, end, 'null')) kind = NULL_CELL;
      else if (
        !isWord(bytes, start, end, 'true') &&
        !isWord(bytes, start, end, 'false') &&
        !isNotFinite(bytes, start, end)
      ) {
        if (end === limit) this.at = limit;
        throw this.expected('a value');
      }
    }
    this.run.add(kind, start, end);
    this.at = end;
  }

  private pass(mark: number): void {
    this.at++;
    if (this.lists > 0) this.list.byte(mark);
  }

  /** The next byte that is no space. */
  private peek(): number {
    const byte = this.at < this.limit ? this.bytes[this.at] : END;
    return byte > SPACE ? byte : this.passSpaces();
  }

  private passSpaces(): number {
    const { bytes, limit } = this;
    let { at } = this;
    for (; at < limit && bytes[at] <= SPACE; at++) if (bytes[at] === LINE_FEED) this.lines++;
    this.at = at;
    return at < limit ? bytes[at] : END;
  }

  private expected(what: string): BackupError {
    const { bytes, at, limit } = this;
    const found = at < limit ? excerpt(bytes.toString('utf8', at, at + 48).slice(0, 12)) : 'the end of the file';
    return damaged(`the JSON should have ${what}, but has ${found}`, JSON_HINT);
  }
}
