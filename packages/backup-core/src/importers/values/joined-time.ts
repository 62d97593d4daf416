import { COLON, DOT, MINUS, SPACE, ZERO } from '../../formats/text/ascii.js';
import { isCalendarDate, writeDate } from '../../formats/text/dates.js';
import { parseDigits, writeDigits, writeInteger } from '../../formats/text/integers.js';
import type { ByteWriter } from '../../util/bytes.js';
import { type CellRun, DATE_CELL, INT32_CELL, INT64_CELL, isWritten } from '../rows/cell-run.js';
import type { RowLayout } from '../rows/rows.js';
import { cellText } from './cell-conversion.js';

/** What stands before the month, the day, the hour, the minute and the second. */
const JOINTS = [MINUS, MINUS, SPACE, COLON, COLON];
const HOUR = 2;
/** At the end of a date, where it says nothing if the time of day has a cell of its own. */
export const MIDNIGHT = /[ T]00:00(?::00(?:\.0+)?)?$/;
const LONGEST_DIGIT_DATE = 'yyyy-MM-dd'.length;

/**
 * Writes a time that stands in several cells as one text: a date or its year, month and day, and then a time of day or
 * its hour, minute and second. For a pattern of the user's, the cells are only joined with spaces.
 */
export function joinTimeCells(
  out: ByteWriter,
  run: CellRun,
  { timeCell, moreTimeCells = [] }: RowLayout,
  firstCell: number,
  hasPattern: boolean,
): ByteWriter {
  writeCell(out, run, firstCell + timeCell);
  if (out.length > LONGEST_DIGIT_DATE && !hasPattern)
    out.length -= MIDNIGHT.exec(out.bytes.toString('latin1', 0, out.length))?.[0].length ?? 0;
  const startsWithYear = out.length === 4 && parseDigits(out.bytes, 0, 4) >= 0;
  let part = startsWithYear ? 0 : HOUR;
  let length = 0;
  for (const cell of moreTimeCells) {
    const followsClock = part === HOUR + 1 && length > 2 && !hasPattern;
    if (followsClock || (part === JOINTS.length && !hasPattern)) return endClock(out, run, firstCell + cell);
    out.byte(hasPattern ? SPACE : (JOINTS[part] ?? SPACE));
    const start = out.length;
    writeCell(out, run, firstCell + cell);
    length = out.length - start;
    if (length === 1 && !hasPattern) {
      out.byte(out.bytes[start]);
      out.bytes[start] = ZERO;
    }
    part++;
  }
  const endsWithHour = part === HOUR + 1 && length > 0 && length <= 2;
  if (endsWithHour && !hasPattern) out.ascii(':00');
  return out;
}

/** Adds AM or PM, or milliseconds. */
function endClock(out: ByteWriter, run: CellRun, cell: number): ByteWriter {
  const start = out.length;
  out.byte(SPACE);
  writeCell(out, run, cell);
  const milliseconds = out.length - start <= 4 ? parseDigits(out.bytes, start + 1, out.length) : -1;
  // Only seconds have a fraction.
  if (milliseconds < 0 || out.bytes[start - 3] !== COLON || out.bytes[start - 6] !== COLON) return out;
  out.length = start;
  out.byte(DOT);
  writeDigits(out, milliseconds, 3);
  return out;
}

function writeCell(out: ByteWriter, run: CellRun, cell: number): void {
  const kind = run.kinds[cell];
  const first = run.words[2 * cell];
  const second = run.words[2 * cell + 1];
  if (isWritten(kind)) out.copy(run.text.bytes, first, second);
  else if ((kind === INT32_CELL || kind === INT64_CELL) && second === first >> 31) writeInteger(out, first);
  else if (kind === DATE_CELL && isCalendarDate(first)) writeDate(out, first);
  else out.utf8(cellText(run.cellAt(cell) ?? ''));
}
