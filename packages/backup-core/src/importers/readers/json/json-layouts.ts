import { BackupError } from '../../../util/errors.js';
import { BLOB_CELL, type CellRun, NULL_CELL } from '../../rows/cell-run.js';
import { checkFieldName, RecordShapes } from '../../rows/record-shapes.js';
import type { InputField, ReadSettings, RowLayout } from '../../rows/rows.js';
import type { JsonField } from './json-fields.js';

/** Past so many, keys are taken to come and go freely. */
const FEW_SHAPES = 32;
/** The most empty cells that a row gains, for each of its own, from a layout of all fields. */
const MOST_PADDING = 32;
const HASH_MASK = 0x3fffffff;

interface Shape {
  readonly fields: readonly JsonField[];
  readonly layout: RowLayout;
}

interface Union {
  /** Undefined if the fields cannot stand in one row. */
  readonly layout: RowLayout | undefined;
  /** The cells without which a row has no time or no place. */
  readonly needed: readonly number[];
}

function isShape({ fields: known }: Shape, fields: readonly JsonField[], count: number): boolean {
  if (known.length !== count) return false;
  for (let at = 0; at < count; at++) if (known[at] !== fields[at]) return false;
  return true;
}

/**
 * Gives each record its layout. Records with the same keys share one. Where keys come and go, nearly each would need its
 * own, so they share one of all fields, with empty cells for those that they lack.
 */
export class JsonLayouts {
  private readonly shapes: RecordShapes<number, Shape>;
  private last: Shape | undefined;
  /** Those of all good records so far. */
  private all: InputField[] = [];
  private union: Union | undefined;

  constructor(
    file: string,
    settings: ReadSettings,
    /** Gives the name that a key outside any nested object stands for. */
    private readonly nameOf: (key: string) => string,
  ) {
    this.shapes = new RecordShapes(file, settings);
  }

  /** The record's cells are the run's last, and `fields` says whose they are. They may be moved. */
  of(run: CellRun, firstCell: number, fields: readonly JsonField[]): RowLayout {
    const count = run.cells - firstCell;
    if (this.last && isShape(this.last, fields, count)) return this.last.layout;
    const shared = this.shapes.size >= FEW_SHAPES ? this.spread(run, firstCell, fields) : undefined;
    if (shared) {
      this.last = undefined;
      return shared;
    }
    let hash = 0;
    for (let at = 0; at < count; at++) hash = (Math.imul(hash, 1021) + fields[at].id) & HASH_MASK;
    const known = this.shapes.get(hash);
    this.last = known && isShape(known, fields, count) ? known : this.add(run, firstCell, fields.slice(0, count), hash);
    return this.last.layout;
  }

  forgetFields(): void {
    this.shapes.clear();
    [this.last, this.all, this.union] = [undefined, [], undefined];
  }

  private add(run: CellRun, firstCell: number, fields: readonly JsonField[], hash: number): Shape {
    const described = fields.map((field, at): InputField => {
      const [key, ...inner] = field.nodes();
      const nodes = [this.nameOf(key), ...inner];
      for (const name of nodes) checkFieldName(name);
      return { nodes, sample: run.cellAt(firstCell + at) };
    });
    const layout = this.shapes.layOut(described);
    for (const [at, field] of fields.entries()) {
      if (field.place >= 0) continue;
      const { nodes, sample } = described[at];
      // The bytes of a sample would keep their whole run in memory.
      field.place = this.all.push({ nodes, sample: run.kinds[firstCell + at] === BLOB_CELL ? undefined : sample }) - 1;
      this.union = undefined;
    }
    const shape = { fields, layout };
    this.shapes.keep(hash, shape, fields.length);
    return shape;
  }

  /** Moves the cells to their places among all fields. Undefined if the record needs a layout of its own. */
  private spread(run: CellRun, firstCell: number, fields: readonly JsonField[]): RowLayout | undefined {
    const count = run.cells - firstCell;
    const width = this.all.length;
    if (width > MOST_PADDING * (count + 1)) return undefined;
    for (let at = 0; at < count; at++) if (fields[at].place < 0) return undefined;
    const { layout, needed } = (this.union ??= this.unite());
    if (!layout) return undefined;
    // The row is made behind the record's cells, since their order may be another.
    run.reserve(width);
    const { kinds, words, cells: made } = run;
    for (let cell = made; cell < made + width; cell++) kinds[cell] = NULL_CELL;
    for (let at = 0; at < count; at++) {
      const cell = made + fields[at].place;
      kinds[cell] = kinds[firstCell + at];
      words[2 * cell] = words[2 * (firstCell + at)];
      words[2 * cell + 1] = words[2 * (firstCell + at) + 1];
    }
    for (const place of needed) if (kinds[made + place] === NULL_CELL) return undefined;
    for (let at = 0; at < width; at++) {
      kinds[firstCell + at] = kinds[made + at];
      words[2 * (firstCell + at)] = words[2 * (made + at)];
      words[2 * (firstCell + at) + 1] = words[2 * (made + at) + 1];
    }
    run.cells = firstCell + width;
    return layout;
  }

  private unite(): Union {
    try {
      const layout = this.shapes.layOut(this.all);
      return { layout, needed: [layout.timeCell, ...(layout.moreTimeCells ?? []), ...(layout.keyed?.cells ?? [])] };
    } catch (error) {
      if (!(error instanceof BackupError)) throw error;
      return { layout: undefined, needed: [] };
    }
  }
}
