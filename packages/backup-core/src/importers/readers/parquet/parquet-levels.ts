import type { SchemaTree } from 'hyparquet';
import { getMaxDefinitionLevel } from 'hyparquet/src/schema.js';
import { readRuns } from '../../../formats/parquet/runs.js';
import { rowsWithByte } from '../../../model/column-rows.js';
import { countFlags } from '../../../model/column.js';
import { checkValueCount } from '../../rows/row-limits.js';
import { pageReader } from './parquet-page-input.js';

/** Some writers repeat levels in groups of eight. */
const LEVEL_PADDING = 7;

/** The lists that say where a column's rows start and which of its values are null. */
export class ColumnLevels {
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

  /** How many values are not null. */
  countPresent(definitions: Uint8Array): number {
    if (this.deepestDefinition === 1) return countFlags(definitions);
    let present = 0;
    for (let at = 0; at < definitions.length; at++) if (definitions[at] === this.deepestDefinition) present++;
    return present;
  }

  /** Where those are. */
  placesOfPresent(definitions: Uint8Array, present: number): Int32Array {
    return rowsWithByte(definitions, this.deepestDefinition, present);
  }

  /** How many values start a row. It is given each page once, in order. */
  countRows(repetitions: Uint8Array, definitions: Uint8Array): number {
    let rows = 0;
    for (let at = 0; at < repetitions.length; at++) {
      if (Math.min(this.lastDefinition, definitions[at]) < this.filledAt[repetitions[at]]) {
        throw new Error('a value goes on a list that is empty');
      }
      this.lastDefinition = definitions[at];
      if (repetitions[at] === 0) {
        rows++;
        this.valuesOfRow = 0;
      }
      checkValueCount(++this.valuesOfRow);
    }
    return rows;
  }
}

/** Undefined for a column that needs none. */
export function readLevels(bytes: Buffer, deepest: number, count: number): Uint8Array | undefined {
  if (deepest === 0) return undefined;
  const runs = { width: 32 - Math.clz32(deepest), bound: deepest + 1, padding: LEVEL_PADDING };
  return readRuns(pageReader(bytes), new Uint8Array(count), runs);
}
