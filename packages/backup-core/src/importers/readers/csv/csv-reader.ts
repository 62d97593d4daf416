import { Readable } from 'node:stream';
import { unescapeCsvText } from '../../../formats/csv/csv-escapes.js';
import { damaged } from '../../../util/errors.js';
import { runAnnouncing } from '../../rows/cell-run.js';
import { fieldOfHeader, layoutOf } from '../../rows/layout.js';
import {
  excerpt,
  type InputField,
  type InputFile,
  type Quoting,
  type ReadSettings,
  type RowReader,
} from '../../rows/rows.js';
import { headOf, LONGEST_HEAD, utf8Of } from '../../rows/text-input.js';
import { runsOfText } from '../../rows/text-runs.js';
import { isMissingWord } from '../../values/number-spellings.js';
import { BackslashCsv } from './backslash-csv.js';
import { CsvScanner } from './csv-cutter.js';
import { type CsvHeader, findHeader } from './csv-header.js';
import { detectQuoting } from './csv-quoting.js';
import { firstRecords } from './csv-records.js';
import { CsvRows, type CsvTable } from './csv-rows.js';
import { isInfluxCsv, openInfluxCsv } from './influx-csv.js';
import { QuotedCsv } from './quoted-csv.js';

const SERIES_HEADER = /^Time,(?:root\.|Device,)/;

/** Opens CSV or TSV from any source. */
export async function openCsv(file: InputFile, settings: ReadSettings): Promise<RowReader> {
  const text = await headOf(file, settings.charset, LONGEST_HEAD);
  if (text.trim() === '') {
    // IoTDB's tools always write a header; others write an empty file for an empty result.
    if (settings.quoting === 'iotdb') throw damaged('the file is empty', 'Remove it, or fetch it again.');
    settings.notify('the file is empty');
    return { runs: () => Readable.from([]) };
  }
  if (isInfluxCsv(text, settings)) return openInfluxCsv(file, settings);
  const head = Buffer.from(text);
  const found = settings.quoting === 'iotdb' ? undefined : findHeader(head, settings);
  const header = found && (await quotingOf(file, found, settings)) === 'standard' ? found : undefined;
  const table = header ? standardTable(header, file.name, settings) : backslashTable(head, file.name, settings);
  if ((table.headerLine?.length ?? 0) > LONGEST_HEAD) {
    throw damaged(`the header is longer than ${LONGEST_HEAD >> 20} MiB`, 'Check that the file has its line ends.');
  }
  return {
    isExport: !header || SERIES_HEADER.test(table.headerLine ?? ''),
    async *runs() {
      yield runAnnouncing(table.layout);
      const cutter = header ? new QuotedCsv(header.marks) : new BackslashCsv();
      yield* runsOfText(utf8Of(file, settings.charset), new CsvScanner(cutter, new CsvRows(table, settings).take));
    },
  };
}

function isTyped({ names }: CsvHeader): boolean {
  return names.some((name) => fieldOfHeader(name).type);
}

/** Whether it is one of our plain files of devices. The official tools write `Time,Device`, and leave a path bare. */
function isOurPlainFile({ record, firstRows }: CsvHeader, { table, tables = [] }: ReadSettings): boolean {
  const first = firstRows.at(0);
  const hasOurHeader = record?.line === 1 && record.cells[0] === 'time' && record.cells[1] === 'device';
  const hasQuotedPath = first !== undefined && first.quoted[1] && first.cells[1].startsWith('root.');
  return hasOurHeader && hasQuotedPath && !table && tables.length === 0;
}

/** Nothing in our plain file of a table marks it, so the user's flags for one must. */
function mayBeOurTable({ record }: CsvHeader, { table, quoting }: ReadSettings): boolean {
  return table !== undefined && quoting === 'standard' && record?.line === 1 && record.quoted.includes(false);
}

async function quotingOf(file: InputFile, header: CsvHeader, settings: ReadSettings): Promise<Quoting> {
  const { marks, record } = header;
  if (!record || settings.quoting || settings.quote || settings.escape || settings.header) return 'standard';
  if (isOurPlainFile(header, settings)) return 'standard';
  const isPlain = record.line === 1 && marks.delimiter === ',' && !record.quoted[0];
  const mayBeTable =
    settings.device === undefined && settings.seriesColumn === undefined && record.cells.includes('time');
  if (!isPlain || !(SERIES_HEADER.test(record.text) || mayBeTable)) return 'standard';
  // The official tools end every record with CRLF, and have stopped writing types.
  return detectQuoting(() => utf8Of(file, settings.charset), !record.text.endsWith('\r\n') || isTyped(header));
}

function backslashTable(head: Buffer, file: string, settings: ReadSettings): CsvTable {
  const header = firstRecords(head, new BackslashCsv(), 1).at(0);
  if (!header || header.fault)
    throw damaged(`line ${header?.line ?? 1}: ${header?.fault ?? 'there is no header'}`, 'Mend the header.');
  const layout = { ...layoutOf(header.cells.map(fieldOfHeader), file, settings, 'exact'), header: header.text };
  return { layout, firstLine: header.line + 1, headerLine: header.text };
}

function standardTable(header: CsvHeader, file: string, settings: ReadSettings): CsvTable {
  const { marks, titles, record, unitRows, firstRows } = header;
  const text = record?.text ?? '';
  const top = record ?? firstRows[0];
  if (titles > 0)
    settings.notify(
      `the ${record ? 'header' : 'first row'} is on line ${top.line}; what stands above it was passed over`,
    );
  for (const row of unitRows)
    settings.notify(`line ${row.line}, ${excerpt(row.text.trim())}, was passed over as units`);
  const isOurs = isOurPlainFile(header, settings);
  const isOfSeries = isOurs || /^Time."?root\./.test(text) || SERIES_HEADER.test(text);
  const isOurTable = mayBeOurTable(header, settings);
  const mayBeOurs =
    isOurs ||
    isOurTable ||
    /^Time."?root\./.test(text) ||
    isTyped(header) ||
    (!!settings.table && /^time\b/.test(text));
  // Such a time has quotes, and then a row of texts has no bare value.
  const quotesTimes = isOurTable && firstRows.length > 0 && firstRows[0].cells[0].includes(marks.delimiter);
  const fields = header.names.map((name, cell): InputField => {
    const field = fieldOfHeader(mayBeOurs ? unescapeCsvText(Buffer.from(name)).toString() : name);
    // IoTDB's own headers leave nothing to guess.
    if (isOfSeries || field.type) return field;
    const rows = firstRows.filter(({ cells, fault }) => !fault && cells.length >= header.names.length);
    const unit = unitRows
      .at(0)
      ?.cells.at(cell)
      ?.replace(/[[\]()]/g, '')
      .trim();
    return { ...field, unit, sample: rows.find(({ cells }) => !isMissingWord(cells[cell].trim()))?.cells[cell] };
  });
  const layout = layoutOf(fields, file, settings, marks.delimiter === ';' ? 'by-hand-comma' : 'by-hand');
  return {
    layout: { ...layout, header: text },
    firstLine: record ? (unitRows.at(-1) ?? record).line + 1 : top.line,
    headerLine: record?.text,
    byHand: {
      isPadded: top.cells.some((cell, index) => !top.quoted[index] && cell !== cell.trim()),
      delimiter: isOurs || SERIES_HEADER.test(text) ? undefined : Buffer.from(marks.delimiter),
      quotesSayNothing: header.isLogger,
      quotesEveryText: isOurs || quotesTimes,
      mayBeOurs,
    },
  };
}
