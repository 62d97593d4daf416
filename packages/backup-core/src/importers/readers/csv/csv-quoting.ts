import { damaged } from '../../../util/errors.js';
import { unescapeCsvText } from '../../../formats/csv/csv-escapes.js';
import { PLAIN_NUMBER } from '../../values/number-spellings.js';
import { type CsvRecord, quotedCsv } from './quoted-csv.js';
import { LimitError } from '../../rows/row-limits.js';
import { excerpt, type Quoting } from '../../rows/rows.js';
import { type CutRecord, type Located, RecordCutter } from '../../rows/text-input.js';
import { backslashCsv } from './backslash-csv.js';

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

function hasOtherEscape(text: string): boolean {
  for (let at = text.indexOf('\\'); at >= 0; at = text.indexOf('\\', at + 2)) {
    if (at + 1 === text.length || !'\\,nr'.includes(text[at + 1])) return true;
  }
  return false;
}

/** Counts what the official tools never write: other escapes, and text without quotes. */
class StandardQuotingSigns {
  private escapes: number = 0;
  /** By column. A word among numbers is a bad value in either dialect, so such a column counts none. */
  private readonly bareTexts: Map<number, number> = new Map();
  private readonly valueColumns: Set<number> = new Set();

  readonly add = ({ text, record: { cells, quoted } }: Located<CsvRecord>): void => {
    if (hasOtherEscape(text)) this.escapes++;
    cells.forEach((cell, index) => {
      if (quoted[index] === true || cell === '' || this.valueColumns.has(index)) return;
      if (PLAIN_NUMBER.test(cell) || BARE.test(cell)) {
        this.valueColumns.add(index);
        this.bareTexts.delete(index);
      } else this.bareTexts.set(index, (this.bareTexts.get(index) ?? 0) + 1);
    });
  };

  get count(): number {
    return [...this.bareTexts.values()].reduce((sum, count) => sum + count, this.escapes);
  }
}

class Reading {
  faults: number = 0;
  /** Sound records that the other reading may take differently, until they have been compared. */
  records: Located<CsvRecord>[] = [];
  lastLine: number = 0;
  /** What ended this reading. One long text in the other dialect can look like too many cells in this one. */
  failure: LimitError | undefined;
  private width: number | undefined;
  private readonly cutter: RecordCutter<CsvRecord>;

  constructor(
    cut: CutRecord<CsvRecord>,
    private readonly inspect?: (located: Located<CsvRecord>) => void,
  ) {
    this.cutter = new RecordCutter(cut);
  }

  push(piece: string, isLast: boolean): void {
    try {
      for (const run of this.cutter.push(piece, isLast)) {
        this.add(run);
        if (this.records.length > MOST_UNCOMPARED) this.records.length = MOST_UNCOMPARED;
      }
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      this.failure = error;
    }
  }

  private add(run: readonly Located<CsvRecord>[]): void {
    for (const located of run) {
      const { cells, fault } = located.record;
      const isHeader = this.width === undefined;
      this.lastLine = located.line;
      this.width ??= cells.length;
      if (isHeader || (cells.length === 1 && cells[0] === '')) continue;
      if (fault || cells.length !== this.width) {
        this.faults++;
        continue;
      }
      this.inspect?.(located);
      if (/""|"'|\\/.test(located.text)) this.records.push(located);
    }
  }
}

/**
 * Tells the official tools' CSV from RFC 4180 by reading it both ways: the reading with fewer faults is right.
 * If they are level and some text differs, the bytes cannot say. Doubled quotes decide for RFC 4180 only if `leansStandard`.
 */
export async function detectQuoting(pieces: AsyncIterable<string>, leansStandard: boolean): Promise<Quoting> {
  const signs = new StandardQuotingSigns();
  const iotdb = new Reading(backslashCsv, signs.add);
  const standard = new Reading(quotedCsv({ delimiter: ',', quote: '"', escape: '"' }));
  const found = { difference: '', hasBlobs: false, provesStandard: false };
  const lead = (): number => standard.faults - iotdb.faults - signs.count;
  const isDecided = (): boolean => !!(iotdb.failure ?? standard.failure) || Math.abs(lead()) >= DECISIVE;
  const push = (piece: string, isLast: boolean): void => {
    iotdb.push(piece, isLast);
    standard.push(piece, isLast);
    found.hasBlobs ||= piece.includes(',0x');
    for (const { line, ours, theirs } of differences(iotdb.records, standard.records)) {
      found.provesStandard ||= leansStandard && (theirs.includes('""') || theirs.startsWith("'"));
      found.difference ||= `line ${line}: a text is ${excerpt(theirs)} in IoTDB's CSV but ${excerpt(ours)} in RFC 4180`;
    }
    const compared = Math.min(iotdb.lastLine, standard.lastLine);
    for (const reading of [iotdb, standard]) reading.records = reading.records.filter(({ line }) => line > compared);
  };
  for await (const piece of pieces) {
    push(piece, false);
    if (isDecided()) break;
  }
  if (!isDecided()) push('', true);
  if (iotdb.failure) return 'standard';
  if (standard.failure) return 'iotdb';
  if (lead() !== 0) return lead() > 0 ? 'iotdb' : 'standard';
  if (found.provesStandard) return 'standard';
  if (found.difference) throw ambiguousQuoting(found.difference);
  return found.hasBlobs ? 'iotdb' : 'standard';
}

function* differences(
  iotdb: readonly Located<CsvRecord>[],
  standard: readonly Located<CsvRecord>[],
): Generator<{ line: number; ours: string; theirs: string }> {
  const byLine = new Map(standard.map(({ line, record }) => [line, record.cells]));
  for (const { line, record } of iotdb) {
    for (const [index, cell] of byLine.get(line)?.entries() ?? []) {
      const ours = cell.startsWith("'") ? unescapeCsvText(Buffer.from(cell)).toString() : cell;
      if (ours !== record.cells[index]) yield { line, ours, theirs: record.cells[index] };
    }
  }
}
