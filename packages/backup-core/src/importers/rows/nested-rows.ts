import { damaged } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
import { cellText } from '../values/cell-conversion.js';
import { checkFieldName, RecordShapes } from './record-shapes.js';
import { checkColumnCount } from './row-limits.js';
import { type Cell, type InputField, type ReadSettings, type Row, type RowLayout, textCell } from './rows.js';

const JSON_WORD = /^(?:-?\d+(?:\.\d+)?(?:e[+-]?\d+)?|true|false)$/i;

/** A value of JSON, Avro or Parquet. */
export type Tree = Cell | Tree[] | Map<string, Tree>;

export function checkDepth(depth: number): void {
  if (depth > LIMITS.nesting) throw damaged(`the record is nested more than ${LIMITS.nesting} deep`, 'Flatten it.');
}

/** A series holds no lists, so a list is stored as its JSON. */
export function jsonOf(tree: Tree): string {
  if (tree === null) return 'null';
  if (Array.isArray(tree)) return `[${tree.map(jsonOf).join(',')}]`;
  if (tree instanceof Map) {
    return `{${Array.from(tree, ([key, value]) => `${JSON.stringify(key)}:${jsonOf(value)}`).join(',')}}`;
  }
  const text = cellText(tree);
  return JSON_WORD.test(text) && (typeof tree === 'string' || tree.type !== 'TEXT') ? text : JSON.stringify(text);
}

/** Turns records with nested fields into rows. Each record may have other fields than the last. */
export class NestedRows {
  private readonly layouts: RecordShapes<string, RowLayout>;
  private last: { readonly keys: readonly string[]; readonly layout: RowLayout } | undefined;

  constructor(file: string, settings: ReadSettings) {
    this.layouts = new RecordShapes(file, settings);
  }

  row(record: ReadonlyMap<string, Tree>, line: number): Row {
    const [keys, cells] = [[] as string[], [] as Cell[]];
    const add = (fields: ReadonlyMap<string, Tree>, prefix: string): void => {
      for (const [name, value] of fields) {
        checkFieldName(name);
        if (value instanceof Map) add(value, `${prefix}${name}\0`);
        else {
          checkColumnCount(keys.length + 1);
          keys.push(prefix + name);
          cells.push(Array.isArray(value) ? textCell(jsonOf(value)) : value);
        }
      }
    };
    add(record, '');
    return { line, layout: this.layoutFor(keys, cells), cells };
  }

  private layoutFor(keys: readonly string[], cells: readonly Cell[]): RowLayout {
    const { last } = this;
    if (last?.keys.length === keys.length && last.keys.every((key, at) => key === keys[at])) return last.layout;
    const shape = JSON.stringify(keys);
    let layout = this.layouts.get(shape);
    if (!layout) {
      layout = this.layouts.layOut(keys.map((key, at): InputField => ({ nodes: key.split('\0'), sample: cells[at] })));
      this.layouts.keep(shape, layout, keys.length);
    }
    this.last = { keys, layout };
    return layout;
  }
}
