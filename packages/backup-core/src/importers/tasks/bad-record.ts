import type { BadRecord } from '../../pipeline/source.js';
import type { Cell } from '../rows/rows.js';
import { cellText } from '../values/cell-conversion.js';
import type { UnreadableRow } from './held-rows.js';

/** A row of a binary file is saved as CSV, which can be mended. */
export function badRecordOf({ file, run, row, fault }: UnreadableRow): BadRecord {
  const record = (name: string, header: string, text: string): BadRecord => ({
    file: name,
    line: run.lineOf(row),
    cause: fault.message,
    header: Buffer.from(header),
    text: Buffer.from(/[\r\n]$/.test(text) ? text : `${text}\n`),
  });
  const [layout, written] = [run.layouts[row], run.textOf(row)];
  if (!layout || written !== undefined)
    return record(file, (layout ?? run.faults.get(row))?.header ?? '', written ?? '');
  const quoted = (text: string): string => `"${text.replaceAll('"', '""')}"`;
  const spell = (cell: Cell): string => {
    const text = cellText(cell ?? '');
    return /[",\r\n]/.test(text) || (typeof cell === 'object' && cell?.type === 'TEXT') ? quoted(text) : text;
  };
  return record(`${file}.csv`, `${layout.names.map(quoted).join(',')}\n`, run.cellsOf(row).map(spell).join(','));
}
