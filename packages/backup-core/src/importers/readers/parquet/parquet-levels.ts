import type { SchemaTree } from 'hyparquet';
import { getMaxDefinitionLevel } from 'hyparquet/src/schema.js';
import { walkRuns } from './parquet-page-input.js';
import { checkValueCount } from '../../rows/row-limits.js';

/** Some writers repeat levels in groups of eight. */
const LEVEL_PADDING = 7;

/** Checks the lists that say where a column's rows start and which of its values are null, page after page. */
export class LevelChecker {
  readonly deepestRepetition: number;
  readonly deepestDefinition: number;
  /** For each repetition level: the least definition level of a value whose list at that depth is not empty. */
  private readonly filledAt: number[] = [0];
  private lastDefinition: number = 0;
  private valuesOfRow: number = 0;

  constructor(path: SchemaTree[]) {
    for (let depth = 1; depth < path.length; depth++) {
      const isList = path[depth].element.repetition_type === 'REPEATED';
      if (isList) this.filledAt.push(getMaxDefinitionLevel(path.slice(0, depth + 1)));
    }
    this.deepestRepetition = this.filledAt.length - 1;
    this.deepestDefinition = getMaxDefinitionLevel(path);
  }

  /** Of a page's `count` values: how many start a row, and how many are not null. */
  count(repetitions: Uint8Array, definitions: Uint8Array, count: number): { rows: number; present: number } {
    if (this.deepestDefinition === 0) return { rows: count, present: count };
    const defined = readLevels(definitions, this.deepestDefinition, count);
    let present = 0;
    for (const level of defined) if (level === this.deepestDefinition) present++;
    if (this.deepestRepetition === 0) return { rows: count, present };
    return { rows: this.countRows(readLevels(repetitions, this.deepestRepetition, count), defined), present };
  }

  private countRows(repeated: Uint8Array, defined: Uint8Array): number {
    let rows = 0;
    for (let at = 0; at < repeated.length; at++) {
      if (Math.min(this.lastDefinition, defined[at]) < this.filledAt[repeated[at]]) {
        throw new Error('a value goes on a list that is empty');
      }
      this.lastDefinition = defined[at];
      if (repeated[at] === 0) {
        rows++;
        this.valuesOfRow = 0;
      }
      checkValueCount(++this.valuesOfRow);
    }
    return rows;
  }
}

function readLevels(bytes: Uint8Array, deepest: number, count: number): Uint8Array {
  const levels = new Uint8Array(count);
  let at = 0;
  walkRuns(
    bytes,
    { count, width: 32 - Math.clz32(deepest), bound: deepest + 1, padding: LEVEL_PADDING },
    (level, repeats) => {
      for (const end = at + repeats; at < end; at++) levels[at] = level;
    },
  );
  return levels;
}
