import { LOADABLE_TIMES } from '../../formats/loadable-times.js';
import { groupOf, partitionBounds, partitionOf } from '../../formats/tsfile/placement.js';
import type { Entity } from '../../model/entity.js';
import { formatIsoTime } from '../../model/iso-time.js';
import { floorDivide, type Precision, ticksPerSecond } from '../../model/precision.js';
import { earlier, later, type TimeRange } from '../../model/time-set.js';
import { escapeName } from './file-names.js';

/** Puts blocks into files by something other than their entity alone. */
export interface FileLayout {
  /** The times around this one that go to the same file. */
  readonly partitionAt: (time: bigint) => TimeRange;
  /** Without the extension. `stem` is the name that the entity's own file would have. */
  readonly fileOf: (entity: Entity, stem: string, time: bigint) => string;
}

/** `<group>-<partition>`. A table's files lie in a folder named for its database, since loading takes one at a time. */
export function tsFileLayout(groups: number, seconds: number, precision: Precision, hidesNames: boolean): FileLayout {
  const databases = new Map<string, string>();
  // The server refuses to load a file with one time outside these, so such times get files of their own.
  const loadable = LOADABLE_TIMES[precision];
  const suffixOf = (time: bigint): string => (time > loadable.last ? '-future' : time < loadable.first ? '-past' : '');
  return {
    partitionAt(time) {
      const { first, last } = partitionBounds(partitionOf(time, seconds, precision), seconds, precision);
      if (time > loadable.last) return { first: later(first, loadable.last + 1n), last };
      if (time < loadable.first) return { first, last: earlier(last, loadable.first - 1n) };
      return { first: later(first, loadable.first), last: earlier(last, loadable.last) };
    },
    fileOf(entity, _stem, time) {
      if (entity.kind !== 'device' && !databases.has(entity.database)) {
        databases.set(entity.database, hidesNames ? String(databases.size + 1) : escapeName(entity.database));
      }
      const folder = entity.kind === 'device' ? '' : `tables/${databases.get(entity.database) ?? ''}/`;
      return `${folder}${groupOf(entity.name, groups)}-${partitionOf(time, seconds, precision)}${suffixOf(time)}`;
    },
  };
}

/** Hive's layout, by UTC day. Devices make one table, and each table of the server another. */
export function dailyLayout(precision: Precision): FileLayout {
  const day = 86_400n * ticksPerSecond(precision);
  return {
    partitionAt: (time) => ({ first: floorDivide(time, day) * day, last: (floorDivide(time, day) + 1n) * day - 1n }),
    fileOf(entity, stem, time) {
      const folder = entity.kind === 'device' ? 'devices' : `tables/${stem}`;
      return `${folder}/dt=${formatIsoTime(time, precision)?.slice(0, 10) ?? '__HIVE_DEFAULT_PARTITION__'}/${stem}`;
    },
  };
}

/** The same files in the same folders of tables, but numbered, so that no name shows a time or a group. */
export function withNumberedFiles({ partitionAt, fileOf }: FileLayout): FileLayout {
  const numbers = new Map<string, number>();
  return {
    partitionAt,
    fileOf(entity, stem, time) {
      const name = fileOf(entity, stem, time);
      const number = numbers.get(name) ?? numbers.size + 1;
      numbers.set(name, number);
      const folder = /^(?:devices|tables\/\d+)\//.exec(name)?.[0] ?? '';
      return `${folder}${number}`;
    },
  };
}
