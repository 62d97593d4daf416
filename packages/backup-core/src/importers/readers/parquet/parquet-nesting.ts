import type { SchemaTree } from 'hyparquet';
import { isListLike, isMapLike } from 'hyparquet/src/schema.js';
import { TEXT_CELL } from '../../rows/cell-run.js';
import type { Tree } from '../../rows/nested-rows.js';
import { cellText } from '../../values/cell-conversion.js';
import type { LeveledValues } from './parquet-cursor.js';
import { variantOf } from './parquet-variant.js';

/** Gives the value of the next row. */
type ReadTree = () => Tree;

interface Leaf extends LeveledValues {
  at: number;
}

/** The levels of a value that is there, and is the next of its list. */
interface Levels {
  readonly definition: number;
  readonly repetition: number;
}

export function isList(node: SchemaTree): boolean {
  return node.element.repetition_type === 'REPEATED' || isListLike(node);
}

/** Whether the names of its fields are data, and so differ from row to row. */
export function hasOpenFields(node: SchemaTree): boolean {
  return isMapLike(node) || isVariant(node);
}

function isVariant({ element }: SchemaTree): boolean {
  return element.logical_type?.type === 'VARIANT';
}

/** Puts lists, maps and objects together from the columns below a node, which is in no list itself. */
export class Assembler {
  readonly next: ReadTree;
  private readonly leaves: readonly Leaf[];
  private leavesTaken: number = 0;

  /** `path` leads from the root of the schema to the node. */
  constructor(path: readonly SchemaTree[], columns: readonly LeveledValues[]) {
    this.leaves = columns.map(({ cells, repetitions, definitions }) => ({ cells, repetitions, definitions, at: 0 }));
    const node = path[path.length - 1];
    const definition = path.slice(1, -1).filter(({ element }) => element.repetition_type !== 'REQUIRED').length;
    const levels = { definition, repetition: 0 };
    const read = path.length === 1 ? this.objectReader(node, levels) : this.reader(node, levels);
    this.next = this.orNull(read, this.leaves, definition);
  }

  /** After the last row. */
  checkEnd(): void {
    if (this.leaves.some(({ at, definitions }) => at !== definitions.length)) throw disagreement();
  }

  /** `contentOf` reads what the node holds once it is known to be there. */
  private reader(
    node: SchemaTree,
    outer: Levels,
    contentOf = (levels: Levels): ReadTree => this.contentReader(node, levels),
  ): ReadTree {
    const { repetition_type: kind } = node.element;
    const definition = outer.definition + Number(kind !== 'REQUIRED');
    const repetition = outer.repetition + Number(kind === 'REPEATED');
    const firstLeaf = this.leavesTaken;
    const read = contentOf({ definition, repetition });
    const leaves = this.leaves.slice(firstLeaf, this.leavesTaken);
    if (kind !== 'REPEATED') return this.orNull(read, leaves, definition);
    const [first] = leaves;
    return () => {
      const items: Tree[] = [];
      if (skipsAbsent(leaves, definition)) return items;
      do items.push(read());
      while (first.repetitions[first.at] === repetition);
      return items;
    };
  }

  private orNull(read: ReadTree, leaves: readonly Leaf[], definition: number): ReadTree {
    return () => (skipsAbsent(leaves, definition) ? null : read());
  }

  private contentReader(node: SchemaTree, levels: Levels): ReadTree {
    const [child] = node.children;
    if (node.children.length === 0) return leafReader(this.leaves[this.leavesTaken++]);
    if (isListLike(node)) {
      const wrapsItem = child.children.length === 1;
      return this.reader(child, levels, wrapsItem ? (inner) => this.reader(child.children[0], inner) : undefined);
    }
    if (isMapLike(node)) return this.mapReader(child, levels);
    const read = this.objectReader(node, levels);
    return isVariant(node) ? () => variantOf(read()) : read;
  }

  private mapReader(entry: SchemaTree, levels: Levels): ReadTree {
    let map = new Map<string, Tree>();
    const readEntries = this.reader(entry, levels, (inner) => {
      const [key, value] = entry.children.map((part) => this.reader(part, inner));
      return () => map.set(keyText(key()), value());
    });
    return () => {
      map = new Map();
      readEntries();
      return map;
    };
  }

  private objectReader({ children }: SchemaTree, levels: Levels): ReadTree {
    const fields = children.map((child) => ({ name: child.element.name, read: this.reader(child, levels) }));
    return () => {
      const object = new Map<string, Tree>();
      for (const { name, read } of fields) object.set(name, read());
      return object;
    };
  }
}

function leafReader(leaf: Leaf): ReadTree {
  const { cells } = leaf;
  // By where they start. The keys of maps repeat, and a dictionary gives them the same bytes.
  const texts = new Map<number, { end: number; text: Tree }>();
  return () => {
    const cell = leaf.at++;
    if (cell >= cells.cells) throw disagreement();
    if (cells.kinds[cell] !== TEXT_CELL) return cells.cellAt(cell);
    const start = cells.words[2 * cell];
    const end = cells.words[2 * cell + 1];
    let known = texts.get(start);
    if (known?.end !== end) texts.set(start, (known = { end, text: cells.cellAt(cell) }));
    return known.text;
  };
}

function disagreement(): Error {
  return new Error('the columns of a list or an object disagree');
}

/** What is null or empty has one value in each of its columns. */
function skipsAbsent(leaves: readonly Leaf[], definition: number): boolean {
  if (!(leaves[0].definitions[leaves[0].at] < definition)) return false;
  for (const leaf of leaves) if (!(leaf.definitions[leaf.at++] < definition)) throw disagreement();
  return true;
}

function keyText(key: Tree): string {
  if (key instanceof Map || Array.isArray(key)) throw new Error('the keys of a map are lists or objects');
  return key === null ? 'null' : cellText(key);
}
