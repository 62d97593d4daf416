import { PLUS } from '../../../formats/text/ascii.js';
import { DecimalScanner } from '../../../formats/text/decimal-scanner.js';
import { parseInt64 } from '../../../formats/text/integers.js';
import { parseDouble } from '../../../formats/text/parse-floats.js';
import { parseIsoTime } from '../../../model/iso-time.js';
import { timeZone } from '../../../model/time-zone.js';
import {
  BARE_CELL,
  type CellRun,
  DOUBLE_CELL,
  instantKind,
  INT32_CELL,
  INT64_CELL,
  isWritten,
  NULL_CELL,
  TEXT_CELL,
} from '../../rows/cell-run.js';
import { base64Bytes, cellText } from '../../values/cell-conversion.js';
import { ClockShapes } from '../../values/clock-shapes.js';
import { PLAIN_NUMBER } from '../../values/number-spellings.js';
import { TimeReader } from '../../values/time-reader.js';
import { TimeSlot } from '../../values/time-words.js';
import { startsWithDate } from '../bare-words.js';

/** Turns the cell that one of MongoDB's wrappers holds into what it stands for. False if it is malformed. */
export type Unwrap = (run: CellRun, cell: number) => boolean;

const UTC = timeZone('Z');
const MILLISECONDS = instantKind('ms', false);
const decimals = new DecimalScanner();
const time = new TimeSlot();
let dates: ClockShapes | undefined;

function textAt(run: CellRun, cell: number): string {
  return cellText(run.cellAt(cell) ?? '');
}

function become(run: CellRun, cell: number, kind: number): true {
  run.kinds[cell] = kind;
  return true;
}

function asText(run: CellRun, cell: number): boolean {
  return isWritten(run.kinds[cell]) && become(run, cell, TEXT_CELL);
}

function asLong(run: CellRun, cell: number): boolean {
  const { kinds, words, text } = run;
  if (kinds[cell] === INT32_CELL || kinds[cell] === INT64_CELL) return become(run, cell, INT64_CELL);
  if (!isWritten(kinds[cell]) || text.bytes[words[2 * cell]] === PLUS) return false;
  return parseInt64(text.bytes, words[2 * cell], words[2 * cell + 1], words, cell) && become(run, cell, INT64_CELL);
}

function asInt(run: CellRun, cell: number): boolean {
  return asLong(run, cell) && run.words[2 * cell + 1] === run.words[2 * cell] >> 31 && become(run, cell, INT32_CELL);
}

function asDouble(run: CellRun, cell: number): boolean {
  const { kinds, words, text, doubles } = run;
  if (!isWritten(kinds[cell])) return false;
  return parseDouble(text.bytes, words[2 * cell], words[2 * cell + 1], doubles, cell) && become(run, cell, DOUBLE_CELL);
}

function asDecimal(run: CellRun, cell: number): boolean {
  const { kinds, words, text } = run;
  if (!isWritten(kinds[cell])) return false;
  const isUsual = decimals.scan(text.bytes, words[2 * cell], words[2 * cell + 1]);
  return (isUsual || PLAIN_NUMBER.test(textAt(run, cell))) && become(run, cell, BARE_CELL);
}

function asDate(run: CellRun, cell: number): boolean {
  if (asLong(run, cell)) return become(run, cell, MILLISECONDS);
  const { kinds, words, text } = run;
  const start = words[2 * cell];
  const end = words[2 * cell + 1];
  if (!isWritten(kinds[cell]) || !startsWithDate(text.bytes, start, end)) return false;
  dates ??= new ClockShapes(new TimeReader({ precision: 'ms', zone: UTC }));
  if (dates.read(text.bytes, start, end, time)) {
    words[2 * cell] = time.words[0];
    words[2 * cell + 1] = time.words[1];
    return become(run, cell, MILLISECONDS);
  }
  const nanos = parseIsoTime(textAt(run, cell), UTC);
  if (nanos !== undefined) run.setCell(cell, { type: 'INSTANT', nanos });
  return nanos !== undefined;
}

function asBinary(run: CellRun, cell: number): boolean {
  const value = isWritten(run.kinds[cell]) ? base64Bytes(textAt(run, cell)) : undefined;
  if (value) run.setCell(cell, { type: 'BLOB', value });
  return value !== undefined;
}

/** The wrappers of MongoDB Extended JSON, by key. */
export const WRAPPERS: ReadonlyMap<string, Unwrap> = new Map<string, Unwrap>([
  ['$oid', asText],
  ['$uuid', asText],
  ['$symbol', asText],
  ['$undefined', (run, cell) => become(run, cell, NULL_CELL)],
  ['$numberDecimal', asDecimal],
  ['$numberDouble', asDouble],
  ['$numberInt', asInt],
  ['$numberLong', asLong],
  ['$date', asDate],
  ['$binary', asBinary],
]);
