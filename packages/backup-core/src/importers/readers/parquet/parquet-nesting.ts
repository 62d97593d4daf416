import type { SchemaTree } from 'hyparquet';
import { isListLike, isMapLike } from 'hyparquet/src/schema.js';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { decodeVariantColumn } from 'hyparquet/src/variant.js';
import { fromEpochDays } from '../../../formats/interchange/epoch-days.js';
import { checkDepth, type Tree } from '../../rows/nested-rows.js';
import { textCell } from '../../rows/rows.js';
import { cellText } from '../../values/cell-conversion.js';
import type { LeveledValues } from './parquet-cursor.js';

/** The library's own would drop what is finer than a millisecond. */
const VARIANT_PARSERS = {
  ...DEFAULT_PARSERS,
  timestampFromMicroseconds: (micros: bigint) => (): Tree => ({ type: 'INSTANT', nanos: 1000n * micros }),
  timestampFromNanoseconds: (nanos: bigint) => (): Tree => ({ type: 'INSTANT', nanos }),
  dateFromDays: (days: number) => (): Tree => ({ type: 'DATE', value: fromEpochDays(days) }),
};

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
    this.leaves = columns.map((column) => ({ ...column, at: 0 }));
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
    if (node.children.length === 0) {
      const leaf = this.leaves[this.leavesTaken++];
      return () => {
        if (leaf.at >= leaf.definitions.length) throw disagreement();
        return leaf.cells.cellAt(leaf.at++);
      };
    }
    if (isListLike(node)) {
      const wrapsItem = child.children.length === 1;
      return this.reader(child, levels, wrapsItem ? (inner) => this.reader(child.children[0], inner) : undefined);
    }
    if (isMapLike(node)) {
      const entries = this.reader(child, levels, (inner) => {
        const [key, value] = child.children.map((part) => this.reader(part, inner));
        return () => [key(), value()];
      });
      return () => new Map((entries() as Tree[][]).map(([key, value]) => [keyText(key), value]));
    }
    const read = this.objectReader(node, levels);
    return isVariant(node) ? () => treeOfVariant(decodeVariantColumn(plainOf(read()), VARIANT_PARSERS), 0) : read;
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

/** As the library takes a VARIANT. It hands a function back untouched, so the values that have types travel as such. */
function plainOf(tree: Tree): unknown {
  if (tree === null) return null;
  if (Array.isArray(tree)) return tree.map(plainOf);
  if (tree instanceof Map) return Object.fromEntries(Array.from(tree, ([name, value]) => [name, plainOf(value)]));
  return typeof tree !== 'string' && tree.type === 'BLOB' ? tree.value : () => tree;
}

function treeOfVariant(value: unknown, depth: number): Tree {
  checkDepth(depth);
  if (value === null || value === undefined) return null;
  if (typeof value === 'function') return (value as ReadTree)();
  if (typeof value === 'string') return textCell(value);
  if (typeof value !== 'object') return `${value as number}`;
  if (value instanceof Uint8Array) return { type: 'BLOB', value };
  if (Array.isArray(value)) return value.map((item) => treeOfVariant(item, depth + 1));
  return new Map(Object.entries(value).map(([key, item]) => [key, treeOfVariant(item, depth + 1)]));
}
