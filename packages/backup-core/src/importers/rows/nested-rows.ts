import { damaged } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
import { cellText } from '../values/cell-conversion.js';
import { layoutOf } from './layout.js';
import { checkColumnCount } from './row-limits.js';
import { type Cell, type InputField, type ReadSettings, type Row, type RowLayout, textCell } from './rows.js';
import { timeColumnOf } from './time-column.js';

const MOST_LAYOUTS = 1000;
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
  private readonly layouts: Map<string, RowLayout> = new Map();
  private keptKeys: number = 0;
  private last: { readonly keys: readonly string[]; readonly layout: RowLayout } | undefined;

  constructor(
    private readonly file: string,
    private settings: ReadSettings,
  ) {}

  row(record: ReadonlyMap<string, Tree>, line: number): Row {
    const [keys, cells] = [[] as string[], [] as Cell[]];
    const add = (fields: ReadonlyMap<string, Tree>, prefix: string): void => {
      for (const [name, value] of fields) {
        if (name.includes('\0')) throw damaged('the name of a field holds a NUL', 'Rename it.');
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
      const fields = keys.map((key, at): InputField => {
        const cell = cells[at];
        return { nodes: key.split('\0'), sample: cell };
      });
      layout = layoutOf(fields, this.file, this.settings, 'exact');
      // A later record that lacks its time must not fall back on another field.
      this.settings = { ...this.settings, timeColumn: timeColumnOf(layout) };
      this.keptKeys += keys.length;
      if (this.layouts.size === MOST_LAYOUTS || this.keptKeys > LIMITS.columns) {
        this.layouts.clear();
        this.keptKeys = keys.length;
      }
      this.layouts.set(shape, layout);
    }
    this.last = { keys, layout };
    return layout;
  }
}
