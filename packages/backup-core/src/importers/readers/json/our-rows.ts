import { HEX_MARK } from '../../../formats/interchange/escapes.js';
import { hasAt } from '../../../formats/text/ascii.js';
import { parseHex } from '../../../formats/text/hex.js';
import { damaged } from '../../../util/errors.js';
import { BACKUP_TEXT_CELL, type CellRun, isWritten, JSON_TEXT_CELL } from '../../rows/cell-run.js';
import { BytePattern } from '../byte-pattern.js';
import type { JsonField } from './json-fields.js';
import { JSON_HINT } from './json-parser.js';

/** Undoes what our own JSON format does to a row. */
export class OurRows {
  /** The table that the first row names. */
  private owner: { readonly name: string; readonly pattern: BytePattern } | undefined;

  /** `tableKey` is the key that names the table, unless the rows are a device's. */
  constructor(
    private readonly tableKey: string | undefined,
    private readonly isFromBackup: boolean,
  ) {}

  /** A column that is named like the key of the table has gained an underscore. */
  nameOf(key: string): string {
    const stem = key.replace(/^_+/, '').toLowerCase();
    return key.startsWith('_') && stem === this.tableKey ? key.slice(1) : key;
  }

  /** The row's cells are the run's last, and `fields` says whose they are. */
  adapt(run: CellRun, firstCell: number, fields: JsonField[]): void {
    if (this.tableKey !== undefined) this.removeTable(run, firstCell, fields);
    const { kinds, words, text } = run;
    for (let cell = firstCell; cell < run.cells; cell++) {
      if (kinds[cell] !== JSON_TEXT_CELL) continue;
      if (this.isFromBackup) kinds[cell] = BACKUP_TEXT_CELL;
      const start = words[2 * cell];
      const end = words[2 * cell + 1];
      if (end - start < HEX_MARK.length || !hasAt(text.bytes, start, HEX_MARK)) continue;
      words[2 * cell] = text.length;
      if (!parseHex(text, text.bytes, start + HEX_MARK.length, end))
        throw damaged('escaped text is not hexadecimal', JSON_HINT);
      words[2 * cell + 1] = text.length;
    }
  }

  private removeTable(run: CellRun, firstCell: number, fields: JsonField[]): void {
    const { kinds, words, text } = run;
    const count = run.cells - firstCell;
    let at = 0;
    while (at < count && (fields[at].name !== this.tableKey || fields[at].parent?.parent)) at++;
    const isNamed = at < count && isWritten(kinds[firstCell + at]);
    const start = isNamed ? words[2 * (firstCell + at)] : 0;
    const end = isNamed ? words[2 * (firstCell + at) + 1] : 0;
    this.owner ??= { name: text.bytes.toString('utf8', start, end), pattern: new BytePattern(text.bytes, start, end) };
    const { name, pattern } = this.owner;
    if (!isNamed || pattern.length !== end - start || !pattern.isAt(text.view, start, end))
      throw damaged(`the record is not of ${name}, like the first`, JSON_HINT);
    run.cells--;
    for (let cell = firstCell + at; cell < run.cells; cell++) {
      fields[cell - firstCell] = fields[cell - firstCell + 1];
      kinds[cell] = kinds[cell + 1];
      words[2 * cell] = words[2 * cell + 2];
      words[2 * cell + 1] = words[2 * cell + 3];
    }
  }
}
