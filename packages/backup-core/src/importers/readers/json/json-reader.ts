import { runOf } from '../../rows/cell-run.js';
import { type BackupError, damaged } from '../../../util/errors.js';
import { cellText } from '../../values/cell-conversion.js';
import { interpret } from './extended-json.js';
import { JSON_HINT, JsonParser } from './json-parser.js';
import { parseTableName } from '../../rows/layout.js';
import { NestedRows, type Tree } from '../../rows/nested-rows.js';
import { unescapedCell } from '../../rows/own-files.js';
import { checkColumnCount, LimitError } from '../../rows/row-limits.js';
import { asFault, type BadRow, type InputFile, type ReadSettings, type Row, type RowReader } from '../../rows/rows.js';
import { type CutRecord, headOf, type Located, textRecordsOf, textOf } from '../../rows/text-input.js';

/** How the rows of our own JSON format begin. */
const OUR_ROW = /^\{"(?:device":"root\.|(table|table_name)":("(?:[^"\\]|\\.)*"),")/;

/** Their second field. Others' files may begin alike, but seldom go on so. */
const OUR_TIME = /^\{"\w+":"(?:[^"\\]|\\.)*","(?:[^"\\]|\\.)*":"\d{4}-\d\d-\d\dT[\d:]{8}\.(?:\d{3})+Z"/;
const OUR_ROW_LENGTH = 4096;
const LONGEST_INDENT = 64;

type Parsed = { readonly tree: Tree } | { readonly fault: BackupError };

/** Cuts the objects of JSON Lines or of one array, however they are spread over lines. */
class JsonRecords {
  isInArray: boolean = false;
  /** The indentation of the record before. After a bad one, the next that is indented alike starts afresh. */
  private indent: string = '';
  /** Since the last object. An array of other values, or of none, is one row and not a list of rows. */
  private commas: number = 0;

  readonly cut: CutRecord<Parsed> = (text, start, isLast) => {
    let end = start;
    while (text.charCodeAt(end) <= 0x20) end++;
    if (end === text.length && !isLast) return end - start > LONGEST_INDENT ? { end: end - LONGEST_INDENT } : undefined;
    if (end > start) {
      this.indent = /[ \t]*$/.exec(text.slice(Math.max(start, end - LONGEST_INDENT), end))?.[0] ?? '';
      return { end };
    }
    if (this.isInArray && text[start] === ',') {
      checkColumnCount(++this.commas);
      this.indent = '';
      return { end: start + 1 };
    }
    if (text[start] === '{') this.commas = 0;
    if (text[start] === (this.isInArray ? ']' : '[')) {
      this.isInArray = !this.isInArray;
      return { end: start + 1 };
    }
    const parser = new JsonParser(text, start);
    try {
      const tree = parser.value();
      return parser.at < text.length || isLast ? { end: parser.at, record: { tree } } : undefined;
    } catch (error) {
      if (error instanceof LimitError) throw error;
      const next = text.indexOf(`\n${this.indent}{`, start);
      if (!isLast && (next < 0 || parser.at >= text.length)) return undefined;
      if (next < 0 && text.trimEnd().endsWith(']')) this.isInArray = false;
      return { end: next < 0 ? text.length : next, record: { fault: asFault(error) } };
    }
  };
}

/** Opens JSON Lines or a JSON array of objects, plain or in MongoDB's Extended JSON. */
export async function openJson(file: InputFile, settings: ReadSettings): Promise<RowReader> {
  const head = (await headOf(file, settings.charset, OUR_ROW_LENGTH)).slice(0, OUR_ROW_LENGTH);
  const isBackupFile = OUR_TIME.test(head);
  const ours = OUR_ROW.exec(head) as (string | undefined)[] | null;
  const [, tableKey, written] = ours ?? [];
  const table = written === undefined ? undefined : parseTableName(written.slice(1, -1).replaceAll('\\"', '"'));
  const isTable = table && settings.device === undefined;
  const isOurs = !!ours && (tableKey === undefined || !!isTable);
  const own = isTable ? { ...settings, table: settings.table ?? table } : settings;
  return {
    async *runs() {
      const [records, rows] = [new JsonRecords(), new NestedRows(file.name, own)];
      const notAnObject = damaged('the record is not an object', JSON_HINT);
      let owner: string | undefined;
      const rowOf = ({ line, text, record }: Located<Parsed>): Row | BadRow => {
        try {
          if ('fault' in record) return { line, text, fault: record.fault };
          let fields = interpret(record.tree);
          if (!(fields instanceof Map)) return { line, text, fault: notAnObject };
          if (isTable && tableKey !== undefined) {
            const named = cellText((fields.get(tableKey) ?? '') as string);
            if (named !== (owner ??= named)) throw damaged(`the record is not of ${owner}, like the first`, JSON_HINT);
            fields.delete(tableKey);
          }
          if (isOurs)
            fields = new Map(
              Array.from(fields, ([key, value]) => [ourName(key, tableKey), ourCell(value, isBackupFile)]),
            );
          return rows.row(fields, line, text);
        } catch (error) {
          if (error instanceof LimitError) throw error.atLine(line);
          return { line, text, fault: asFault(error) };
        }
      };
      for await (const located of textRecordsOf(textOf(file, settings.charset), records.cut))
        yield runOf(located.map(rowOf));
      if (records.isInArray)
        throw damaged('the array is never closed', 'The file may have been cut short; fetch it again.');
    },
  };
}

function ourCell(value: Tree, isFromBackup: boolean): Tree {
  const cell = unescapedCell(value);
  const isText = typeof cell === 'object' && cell !== null && 'type' in cell && cell.type === 'TEXT';
  return isText ? { ...cell, isFromBackup } : cell;
}

/** Our rows put an underscore before a column that is named like the key that says what they belong to. */
function ourName(key: string, tableKey: string | undefined): string {
  const stem = key.replace(/^_+/, '').toLowerCase();
  return key.startsWith('_') && stem === tableKey ? key.slice(1) : key;
}
