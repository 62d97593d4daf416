import { runOf } from '../../rows/cell-run.js';
import { Readable } from 'node:stream';
import { damaged } from '../../../util/errors.js';
import { unescapeCsvText } from '../../../formats/csv/csv-escapes.js';
import { backslashCsv } from './backslash-csv.js';
import { detectQuoting } from './csv-quoting.js';
import { type CsvHeader, findHeader, namesInHeader, isBlank } from './csv-header.js';
import { fieldOfHeader, layoutOf } from '../../rows/layout.js';
import { type CsvRecord, quotedCsv } from './quoted-csv.js';
import {
  type BadRow,
  type Cell,
  type InputFile,
  type RowLayout,
  type Quoting,
  type ReadSettings,
  type Row,
  type RowReader,
  type Spelling,
  textCell,
} from '../../rows/rows.js';
import {
  type CutRecord,
  headOf,
  type Located,
  LONGEST_HEAD,
  recordsIn,
  textRecordsOf,
  textOf,
} from '../../rows/text-input.js';

const SERIES_HEADER = /^Time,(?:root\.|Device,)/;
const MEND_HINT = 'Mend the line, or go on without such lines with --error-output.';

interface CsvPlan {
  readonly cut: CutRecord<CsvRecord>;
  readonly header: Located<CsvRecord>;
  readonly layout: RowLayout;
  readonly cellsOf: (record: CsvRecord) => Cell[];
}

/** Opens CSV or TSV from any source. */
export async function openCsv(file: InputFile, settings: ReadSettings): Promise<RowReader> {
  const head = await headOf(file, settings.charset, LONGEST_HEAD);
  if (head.trim() === '') {
    // IoTDB's tools always write a header; others write an empty file for an empty result.
    if (settings.quoting === 'iotdb') throw damaged('the file is empty', 'Remove it, or fetch it again.');
    settings.notify('the file is empty');
    return { runs: () => Readable.from([]) };
  }
  const found = settings.quoting === 'iotdb' ? undefined : findHeader(head, settings);
  const isStandard = found && (await quotingOf(file, found, settings)) === 'standard';
  const plan = isStandard ? standardPlan(found, file.name, settings) : backslashPlan(head, file.name, settings);
  if (plan.header.text.length > LONGEST_HEAD) {
    throw damaged(`the header is longer than ${LONGEST_HEAD >> 20} MiB`, 'Check that the file has its line ends.');
  }
  return {
    isExport: !isStandard || SERIES_HEADER.test(plan.header.text),
    async *runs() {
      yield runOf([], plan.layout);
      for await (const records of textRecordsOf(textOf(file, settings.charset), plan.cut)) {
        const rows: (Row | BadRow)[] = [];
        for (const located of records) if (isData(located, plan, settings)) rows.push(rowOf(located, plan, settings));
        yield runOf(rows);
      }
    },
  };
}

function isTyped(header: CsvHeader): boolean {
  return header.record.cells.some((cell) => fieldOfHeader(cell).type);
}

async function quotingOf(file: InputFile, header: CsvHeader, settings: ReadSettings): Promise<Quoting> {
  const { text, line, marks, record } = header;
  const isPlain = line === 1 && marks.delimiter === ',' && !settings.quote && !settings.escape && !record.quoted[0];
  const mayBeTable = settings.device === undefined && record.cells.includes('time');
  if (settings.quoting || !isPlain || !(SERIES_HEADER.test(text) || mayBeTable)) return 'standard';
  // The official tools end every record with CRLF, and have stopped writing types.
  return detectQuoting(textOf(file, settings.charset), !text.endsWith('\r\n') || isTyped(header));
}

function layoutFor(
  names: string[],
  header: string,
  file: string,
  settings: ReadSettings,
  spelling: Spelling,
): RowLayout {
  return { ...layoutOf(names.map(fieldOfHeader), file, settings, spelling), header };
}

function backslashPlan(head: string, file: string, settings: ReadSettings): CsvPlan {
  const lines = recordsIn(head, backslashCsv);
  const header = lines.find(({ record }) => !isBlank(record)) ?? lines[0];
  if (header.record.fault) throw damaged(`line ${header.line}: ${header.record.fault}`, 'Mend the header.');
  return {
    cut: backslashCsv,
    header,
    layout: layoutFor([...header.record.cells], header.text, file, settings, 'exact'),
    cellsOf: ({ cells, quoted }) => cells.map((cell, index) => (quoted[index] ? textCell(cell) : cell || null)),
  };
}

function standardPlan(header: CsvHeader, file: string, settings: ReadSettings): CsvPlan {
  const { marks, titles, text, record } = header;
  if (titles > 0) settings.notify(`the header is on line ${header.line}; what stands above it was passed over`);
  // Only in a file of ours are all texts quoted, and does an apostrophe escape a formula.
  const mayBeOurs = /^Time."?root\./.test(text) || isTyped(header) || (!!settings.table && /^time\b/.test(text));
  const isPadded = record.cells.some((cell, index) => !record.quoted[index] && cell !== cell.trim());
  const needsQuotes = (cell: string): boolean => cell.includes(marks.delimiter) && !SERIES_HEADER.test(text);
  const quotedCell = (cell: string): Cell => {
    if (mayBeOurs && cell.startsWith("'")) return { type: 'TEXT', value: unescapeCsvText(Buffer.from(cell)) };
    return needsQuotes(cell) ? cell : textCell(cell);
  };
  return {
    cut: quotedCsv(marks),
    header,
    layout: layoutFor(
      namesInHeader(record.cells).map((name) => (mayBeOurs ? unescapeCsvText(Buffer.from(name)).toString() : name)),
      text,
      file,
      settings,
      marks.delimiter === ';' ? 'by-hand-comma' : 'by-hand',
    ),
    cellsOf: ({ cells, quoted }) => {
      // Quotes mark text only if the writer left something bare.
      const quotesTell = quoted.length > 0 && cells.some((cell, index) => !quoted[index] && cell !== '');
      return cells.map((cell, index) => {
        if (quotesTell && quoted[index]) return quotedCell(cell);
        return (isPadded && !quoted[index] ? cell.trim() : cell) || null;
      });
    },
  };
}

function isData(
  { line, text, record }: Located<CsvRecord>,
  { header, layout }: CsvPlan,
  settings: ReadSettings,
): boolean {
  if (line <= header.line || isBlank(record) || text === header.text) return false;
  if (!text.startsWith('#') || layout.timeCell !== 0 || layout.spelling === 'exact') return true;
  settings.notify('lines that start with # were passed over as comments');
  return false;
}

function rowOf({ line, text, record }: Located<CsvRecord>, plan: CsvPlan, settings: ReadSettings): Row | BadRow {
  const { layout } = plan;
  const { cells } = record;
  const width = layout.names.length;
  const fits = cells.length === width || (cells.length > width && cells.slice(width).every((cell) => !cell.trim()));
  const fault = record.fault ?? (fits ? undefined : `the row has ${cells.length} cells and the header ${width}`);
  if (fault) return { line, text, header: layout.header, fault: damaged(fault, MEND_HINT) };
  if (settings.endsLines && !text.endsWith('\n')) {
    return { line, text, header: layout.header, fault: damaged('the last line was cut short', MEND_HINT) };
  }
  if (layout.spelling === 'exact' && !/[\r\n]/.test(text.slice(-1))) {
    settings.notify(`line ${line} has no line end, so the file may have been cut short`);
  }
  return { line, text, layout, cells: plan.cellsOf(record) };
}
