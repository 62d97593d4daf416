import { Readable } from 'node:stream';
import { DOT } from '../../../formats/text/ascii.js';
import { DecimalScanner } from '../../../formats/text/decimal-scanner.js';
import { BackupError, someOf, usage } from '../../../util/errors.js';
import { BARE_CELL, type CellRun, DOUBLE_CELL } from '../../rows/cell-run.js';
import type { InputFile, ReadSettings, RowReader } from '../../rows/rows.js';
import { openCsv } from '../csv/csv-reader.js';
import { cellsOfSheet } from './sheet-cells.js';
import { SHEET_DELIMITER, SheetText } from './sheet-text.js';
import { readWorkbook, type Sheet, type Workbook } from './workbook.js';

const SHEETS_NAMED = 20;
const LONGEST_GROUPED = '-123.456'.length;
const scanner = new DecimalScanner();

/** Opens one sheet of an Excel workbook as the CSV that it would be saved as. Its lines are the sheet's rows. */
export async function openWorkbook(file: InputFile, settings: ReadSettings): Promise<RowReader> {
  const workbook = await readWorkbook(file);
  const sheet =
    settings.sheet === undefined ? await soleSheet(workbook, settings) : sheetNamed(workbook, settings.sheet);
  if (sheet?.part === undefined) {
    settings.notify('the file is empty');
    return { runs: () => Readable.from([]) };
  }
  const text = new SheetText(workbook, sheet.part, settings.notify);
  const withRows = (message: string): string =>
    message.replace(/(?<=\bline )\d+/, (line) => String(text.rowOfLine(Number(line))));
  const reader = await openCsv(
    { ...file, chunks: () => text.chunks() },
    {
      ...settings,
      charset: undefined,
      quoting: 'standard',
      delimiter: SHEET_DELIMITER,
      quote: undefined,
      escape: undefined,
      notify: (remark) => settings.notify(withRows(remark)),
    },
  ).catch((error: unknown) => {
    if (!(error instanceof BackupError)) throw error;
    throw new BackupError(error.code, withRows(error.message), { hint: error.hint, cause: error });
  });
  return {
    async *runs(typeOf) {
      for await (const run of reader.runs(typeOf)) {
        run.renumber((line) => text.rowOfLine(line));
        settleDecimalPoints(run);
        yield run;
      }
    },
  };
}

/** In CSV, `1.234` is a thousand and more beside decimal commas. A stored number never is. */
function settleDecimalPoints(run: CellRun): void {
  for (let cell = 0; cell < run.cells; cell++) {
    const start = run.words[2 * cell];
    const end = run.words[2 * cell + 1];
    if (run.kinds[cell] !== BARE_CELL || end - start > LONGEST_GROUPED || run.text.bytes[end - 4] !== DOT) continue;
    if (!scanner.scan(run.text.bytes, start, end) || scanner.places !== 3) continue;
    run.kinds[cell] = DOUBLE_CELL;
    run.doubles[cell] = scanner.value;
  }
}

function namesOf(sheets: readonly Sheet[]): string {
  const names = sheets.map(({ name, isHidden }) => JSON.stringify(name) + (isHidden ? ' (hidden)' : ''));
  return someOf(names, SHEETS_NAMED);
}

/** A name comes before a number, since sheets are often named after years or days. */
function sheetNamed({ sheets }: Workbook, wanted: string): Sheet {
  const named = sheets.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  const sheet = named ?? (/^[1-9]\d*$/.test(wanted) ? sheets.at(Number(wanted) - 1) : undefined);
  if (sheet) return sheet;
  throw usage(
    `there is no sheet ${wanted} among ${namesOf(sheets)}`,
    'Give --sheet one of these names, or its number from 1.',
  );
}

/** The one sheet that shows any data. Undefined if none has any. */
async function soleSheet(workbook: Workbook, { notify }: ReadSettings): Promise<Sheet | undefined> {
  const filled: Sheet[] = [];
  for (const sheet of workbook.sheets) if (await hasCells(workbook, sheet)) filled.push(sheet);
  const shown = filled.filter(({ isHidden }) => !isHidden);
  if (filled.length <= 1) return filled.at(0);
  if (shown.length !== 1) {
    throw usage(
      `the sheets ${namesOf(filled)} have data`,
      'Import one at a time: give --sheet its name, or its number from 1.',
    );
  }
  notify(`${namesOf(filled.filter(({ isHidden }) => isHidden))} was left out; --sheet imports a hidden sheet`);
  return shown[0];
}

async function hasCells({ zip }: Workbook, { part }: Sheet): Promise<boolean> {
  if (part !== undefined) for await (const cells of cellsOfSheet(zip, part)) return cells.length > 0;
  return false;
}
