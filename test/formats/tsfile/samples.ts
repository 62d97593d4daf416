import type { Batch } from '../../../packages/backup-core/src/model/batch.js';
import type { Value } from '../../../packages/backup-core/src/model/column.js';
import { DATA_TYPES, type DataType } from '../../../packages/backup-core/src/model/data-type.js';
import {
  type ColumnSchema,
  type Entity,
  type Table,
  tableName,
} from '../../../packages/backup-core/src/model/entity.js';
import { formatPath } from '../../../packages/backup-core/src/model/path.js';
import { MAX_TIME, MIN_TIME } from '../../../packages/backup-core/src/model/precision.js';
import { batchOf } from '../../../packages/backup-core/test/formats/tsfile/support.js';

const DAY = 86_400_000;
const LONGS = [MAX_TIME, MIN_TIME, 0n, 2n ** 53n + 1n, -1n, MIN_TIME, MAX_TIME];
const TEXTS = ['a', '', 'null', ' 温度 😀 ', Buffer.of(0xff, 0), 'x'.repeat(300)];
const VALUES: Record<DataType, Value[]> = {
  BOOLEAN: [true, false, false],
  INT32: [2 ** 31 - 1, -(2 ** 31), 0, -1, 7],
  INT64: LONGS,
  FLOAT: [0.1, -0, Infinity, 1e-45, -Infinity, 0.1],
  DOUBLE: [0.30000000000000004, -0, 5e-324, -Infinity, 1.5, 1.5, NaN],
  TEXT: TEXTS,
  STRING: TEXTS,
  BLOB: TEXTS,
  DATE: [20240229, 10000101, 99991231],
  TIMESTAMP: LONGS,
};
const NAMES = ['a.b', 'a`b', '007', '温度', 'é 😀', 'select', 'true', '*', 'a,"b\''];

const range = <T>(length: number, item: (at: number) => T) => Array.from({ length }, (_, at) => item(at));
const everyType = DATA_TYPES.map((type): ColumnSchema => ({ name: `s_${type.toLowerCase()}`, type }));
const named = NAMES.map((name): ColumnSchema => ({ name, type: 'INT32' }));

/** Some cells are null, and all of every ninth row. A column called `never` has no value. */
function rows(entity: Entity, count: number, start: number, step: number, tags: Value[] = []): Value[][] {
  return range(count, (row) => [
    start + row * step,
    ...entity.columns.map(({ name, type, role }, index) => {
      if (role) return tags[index];
      if (name === 'never' || row % 9 === 8 || (row + index) % 11 === 10) return null;
      return VALUES[type][row % VALUES[type].length];
    }),
  ]);
}

/** Blocks within a time partition and across several, of many pages, under awkward names, and past one index node. */
export function treeSample(database: string): Batch[] {
  const blocks = (
    nodes: string[],
    aligned: boolean,
    columns: ColumnSchema[],
    ...shapes: [number, number, number][]
  ) => {
    const entity: Entity = { kind: 'device', name: formatPath(['root', database, ...nodes]), aligned, columns };
    return shapes.map((shape) => batchOf(entity, rows(entity, ...shape)));
  };
  const never: ColumnSchema = { name: 'never', type: 'STRING' };
  const wide = range(600, (at): ColumnSchema => ({ name: `s${at}`, type: 'INT32' }));
  return [
    ...[true, false].flatMap((aligned) => [
      ...blocks(
        [`types_${aligned}`],
        aligned,
        [...everyType, never],
        [5, -9 * DAY, 1],
        [300, -DAY, DAY / 20],
        [1, 99 * DAY, 1],
      ),
      ...blocks([`long_${aligned}`], aligned, [everyType[0], everyType[3], never], [10_500, 0, 70_000]),
      ...blocks([`wide_${aligned}`], aligned, wide, [2, 0, 1]),
    ]),
    ...blocks([], false, named, [2, 0, 1]),
    ...blocks(['x.y', 'z'], true, named, [2, 0, 1]),
    ...NAMES.flatMap((name, at) => blocks(['odd', name, 'x', name], at % 2 === 0, named, [2, 0, 1])),
    ...range(300, (at) => blocks(['many', `d${at}`], false, named.slice(0, 1), [1, at, 1])).flat(),
  ];
}

export function tableSample(database: string): Batch[] {
  const tag = (name: string): ColumnSchema => ({ name, type: 'STRING', role: 'tag' });
  const table = (name: string, timeColumn: string, columns: ColumnSchema[]): Table => {
    return { kind: 'table', name: tableName(database, name), database, table: name, timeColumn, columns };
  };
  const types = table('types', 'time', [tag('site'), tag('a b'), ...everyType, { name: 'never', type: 'TEXT' }]);
  const names = table('odd "name".温度', 'time', named);
  const many = table('many', 'when it was', [tag('id'), named[0]]);
  const tags = [null, '', 'null', 'a.b', '\0', '😀', '\uffff'];
  const devices = tags.flatMap((one) => [null, 'x'].map((other) => [one, other]));
  return [
    batchOf(
      types,
      devices.flatMap((each) => rows(types, 20, -DAY, DAY, each)),
    ),
    batchOf(types, rows(types, 9, 50 * DAY, 1, devices.at(-1))),
    batchOf(names, rows(names, 10, 0, 1)),
    batchOf(many, range(300, (at) => rows(many, 1, at, 1, [`d${at}`])).flat()),
  ];
}
