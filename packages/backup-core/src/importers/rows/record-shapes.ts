import { damaged } from '../../util/errors.js';
import { LIMITS } from '../../util/limits.js';
import { layoutOf } from './layout.js';
import type { InputField, ReadSettings, RowLayout } from './rows.js';
import { timeColumnOf } from './time-column.js';

const MOST_SHAPES = 1000;

export function checkFieldName(name: string): void {
  if (name.includes('\0')) throw damaged('the name of a field holds a NUL', 'Rename it.');
}

/** Lays out the records of a file, which may differ in their fields, and keeps a bounded number of their shapes. */
export class RecordShapes<Key, Shape> {
  private readonly shapes: Map<Key, Shape> = new Map();
  private keptFields: number = 0;

  constructor(
    private readonly file: string,
    private settings: ReadSettings,
  ) {}

  get size(): number {
    return this.shapes.size;
  }

  layOut(fields: readonly InputField[]): RowLayout {
    const layout = layoutOf(fields, this.file, this.settings, 'exact');
    // A later record that lacks its time must not fall back on another field.
    this.settings = { ...this.settings, timeColumn: timeColumnOf(layout) };
    return layout;
  }

  get(key: Key): Shape | undefined {
    return this.shapes.get(key);
  }

  keep(key: Key, shape: Shape, fieldCount: number): void {
    if (this.shapes.size === MOST_SHAPES || this.keptFields + fieldCount > LIMITS.columns) this.clear();
    this.keptFields += fieldCount;
    this.shapes.set(key, shape);
  }

  clear(): void {
    this.shapes.clear();
    this.keptFields = 0;
  }
}
