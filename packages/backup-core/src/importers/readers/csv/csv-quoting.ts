import { unescapeCsvText } from '../../../formats/csv/csv-escapes.js';
import { APOSTROPHE, BACKSLASH, byteSet, COMMA, QUOTE, ZERO } from '../../../formats/text/ascii.js';
import { sumOf } from '../../../util/collections.js';
import { damaged } from '../../../util/errors.js';
import { BARE_CELL, type CellRun } from '../../rows/cell-run.js';
import { LimitError } from '../../rows/row-limits.js';
import { excerpt, type Quoting } from '../../rows/rows.js';
import { RunCutter } from '../../rows/text-runs.js';
import { cellText } from '../../values/cell-conversion.js';
import { PLAIN_NUMBER } from '../../values/number-spellings.js';
import { BackslashCsv } from './backslash-csv.js';
import { type CsvCutter, CsvScanner, type RecordPlace } from './csv-cutter.js';
import { type CsvRecord, recordOf } from './csv-records.js';
import { QuotedCsv, USUAL_MARKS } from './quoted-csv.js';

/** All that the official tools write without quotes, besides numbers. */
const BARE = /^(?:true|false|null|root\..*|[+-]?\d[-+/:.\w ]*)$/s;
/** A lead in faults that the rest of a file will not undo. */
const DECISIVE = 50;
/** Records wait to be compared while the other reading is inside a quote. */
const MOST_UNCOMPARED = 1 << 16;

export function ambiguousQuoting(difference: string): Error {
  return damaged(
    `${difference}, and nothing in the file says which is meant`,
    "Give --dialect iotdb if IoTDB's own tools wrote the file, and otherwise --dialect standard.",
  );
}

const ESCAPED = byteSet('\\,nr');

function hasOtherEscape(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++)
    if (bytes[at] === BACKSLASH && (++at === end || !ESCAPED[bytes[at]])) return true;
  return false;
}

/** Whether a record has a backslash, two quotes around or inside a text, or a quote and an apostrophe. */
function mayDiffer(bytes: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; at++) {
    if (bytes[at] === BACKSLASH) return true;
    if (bytes[at] === QUOTE && at + 1 < end && (bytes[at + 1] === QUOTE || bytes[at + 1] === APOSTROPHE)) return true;
  }
  return false;
}

const LETTER_X = 0x78;
const CELL_ENDS = byteSet(',\r\n');

/** Finds at little cost that RFC 4180 reads a text without fault, and that nothing in it is the official tools' alone. */
async function isPlainlyStandard(pieces: AsyncIterable<Buffer>): Promise<boolean> {
  let [isInQuotes, rest] = [false, Buffer.from('\n\n')];
  for await (const piece of pieces) {
    // Each byte is judged with the two before it and the one after.
    const bytes = Buffer.concat([rest, piece]);
    if (bytes.includes(BACKSLASH)) return false;
    for (let at = bytes.indexOf(LETTER_X, 2); at >= 0; at = bytes.indexOf(LETTER_X, at + 1))
      if (bytes[at - 1] === ZERO && bytes[at - 2] === COMMA) return false;
    for (let at = bytes.indexOf(QUOTE, 2); at >= 0 && at < bytes.length - 1; at = bytes.indexOf(QUOTE, at + 1)) {
      const isPlain = isInQuotes ? CELL_ENDS[bytes[at + 1]] : CELL_ENDS[bytes[at - 1]] && bytes[at + 1] !== APOSTROPHE;
      if (!isPlain) return false;
      isInQuotes = !isInQuotes;
    }
    rest = bytes.subarray(-3);
  }
  return !isInQuotes && rest[rest.length - 1] !== QUOTE;
}

/** Counts what the official tools never write: other escapes, and text without quotes. */
class StandardQuotingSigns {
  private escapes: number = 0;
  /** By column. A word among numbers is a bad value in either dialect, so such a column counts none. */
  private readonly bareTexts: Map<number, number> = new Map();
  private readonly isValueColumn: boolean[] = [];

  add(run: CellRun, { firstCell, start, end }: RecordPlace): void {
    if (hasOtherEscape(run.text.bytes, start, end)) this.escapes++;
    for (let index = 0; index < run.cells - firstCell; index++) {
      if (run.kinds[firstCell + index] !== BARE_CELL || this.isValueColumn[index]) continue;
      const cell = cellText(run.cellAt(firstCell + index) ?? '');
      if (PLAIN_NUMBER.test(cell) || BARE.test(cell)) {
        this.isValueColumn[index] = true;
        this.bareTexts.delete(index);
      } else this.bareTexts.set(index, (this.bareTexts.get(index) ?? 0) + 1);
    }
  }

  /** Who escapes a comma may be following the tools by hand, and leave out quotes. */
  count(hasEscapedComma: boolean): number {
    return this.escapes + (hasEscapedComma ? 0 : sumOf(this.bareTexts.values(), (count) => count));
  }
}

class Reading {
  faults: number = 0;
  /** Sound records that the other reading may take differently, until they have been compared. */
  records: CsvRecord[] = [];
  lastLine: number = 0;
  /** What ended this reading. One long text in the other dialect can look like too many cells in this one. */
  failure: LimitError | undefined;
  private width: number | undefined;
  private readonly runs: RunCutter;

  constructor(
    cutter: CsvCutter,
    private readonly signs?: StandardQuotingSigns,
  ) {
    this.runs = new RunCutter(
      new CsvScanner(cutter, (run, record) => {
        this.add(run, record, cutter);
        run.cells = record.firstCell;
      }),
    );
  }

  push(piece: Buffer, isLast: boolean): void {
    try {
      const runs = this.runs.push(piece, isLast);
      while (!runs.next().done);
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      this.failure = error;
    }
  }

  private add(run: CellRun, record: RecordPlace, cutter: CsvCutter): void {
    const [isHeader, cells] = [this.width === undefined, run.cells - record.firstCell];
    this.lastLine = record.line;
    this.width ??= cells;
    if (isHeader) return;
    if (cutter.fault || cells !== this.width) {
      this.faults++;
      return;
    }
    this.signs?.add(run, record);
    if (this.records.length < MOST_UNCOMPARED && mayDiffer(run.text.bytes, record.start, record.end))
      this.records.push(recordOf(run, record, cutter));
  }
}

/**
 * Tells the official tools' CSV from RFC 4180 by reading it both ways: the reading with fewer faults is right.
 * If they are level and some text differs, the bytes cannot say. Doubled quotes decide for RFC 4180 only if `leansStandard`.
 */
export async function detectQuoting(read: () => AsyncIterable<Buffer>, leansStandard: boolean): Promise<Quoting> {
  if (await isPlainlyStandard(read())) return 'standard';
  const signs = new StandardQuotingSigns();
  const iotdb = new Reading(new BackslashCsv(), signs);
  const standard = new Reading(new QuotedCsv(USUAL_MARKS));
  const found = { difference: '', hasBlobs: false, hasEscapedComma: false, provesStandard: false };
  const lead = (): number => standard.faults - iotdb.faults - signs.count(found.hasEscapedComma);
  const isDecided = (): boolean => !!(iotdb.failure ?? standard.failure) || Math.abs(lead()) >= DECISIVE;
  const push = (piece: Buffer, isLast: boolean): void => {
    iotdb.push(piece, isLast);
    standard.push(piece, isLast);
    found.hasBlobs ||= piece.includes(',0x');
    for (const { line, ours, theirs } of differences(iotdb.records, standard.records)) {
      found.hasEscapedComma ||= ours.includes('\\,');
      found.provesStandard ||= leansStandard && (theirs.includes('""') || theirs.startsWith("'"));
      found.difference ||= `line ${line}: a text is ${excerpt(theirs)} in IoTDB's CSV but ${excerpt(ours)} in RFC 4180`;
    }
    const compared = Math.min(iotdb.lastLine, standard.lastLine);
    for (const reading of [iotdb, standard]) reading.records = reading.records.filter(({ line }) => line > compared);
  };
  for await (const piece of read()) {
    push(piece, false);
    if (isDecided()) break;
  }
  if (!isDecided()) push(Buffer.alloc(0), true);
  if (iotdb.failure) return 'standard';
  if (standard.failure) return 'iotdb';
  if (lead() !== 0) return lead() > 0 ? 'iotdb' : 'standard';
  if (found.provesStandard) return 'standard';
  if (found.difference) throw ambiguousQuoting(found.difference);
  return found.hasBlobs ? 'iotdb' : 'standard';
}

function* differences(
  iotdb: readonly CsvRecord[],
  standard: readonly CsvRecord[],
): Generator<{ line: number; ours: string; theirs: string }> {
  const byLine = new Map(standard.map(({ line, cells }) => [line, cells]));
  for (const { line, cells } of iotdb) {
    for (const [index, cell] of byLine.get(line)?.entries() ?? []) {
      const ours = cell.startsWith("'") ? unescapeCsvText(Buffer.from(cell)).toString() : cell;
      if (ours !== cells[index]) yield { line, ours, theirs: cells[index] };
    }
  }
}
