import { Input, malformed } from '../formats/tsfile/bytes.js';
import { type DeviceId, deviceKey, readDeviceId, unquoteNode } from '../formats/tsfile/layout.js';
import { type Points, takePoints } from '../formats/tsfile/points.js';
import { lowerBound } from '../model/batch.js';
import { rowsWhere } from '../model/column-rows.js';
import { splitPath } from '../model/path.js';
import { MIN_TIME } from '../model/precision.js';
import type { TimeRange } from '../model/time-set.js';
import { PathPattern } from '../selection/pattern.js';
import { appendTo } from '../util/collections.js';
import { damaged, hasCode } from '../util/errors.js';
import { LIMITS } from '../util/limits.js';

export interface Deletion extends TimeRange {
  /** It concerns only chunks that start before this place in the file. */
  readonly before: number;
}

/** A device of a table, or the nodes of a device's path. */
export type DeviceName = { readonly id: DeviceId; readonly nodes?: undefined } | { readonly nodes: readonly string[] };

export interface TableDeletion extends Deletion {
  readonly table: string;
  /** None stands for all, and for the rows. */
  readonly columns: ReadonlySet<string>;
  readonly isOfEveryDevice: boolean;
}

interface Rule extends Deletion {
  /** As its list has it. Equal only for two rules that delete the same. */
  readonly text: string;
  readonly ofTable?: TableDeletion;
  /** The keys of the only devices that it can concern, where it names them. */
  readonly keys?: readonly string[] | undefined;
  /** `series` is as stored; the empty name stands for the rows of a table. */
  concerns(device: DeviceName, series: string): boolean;
}

/** What a server deleted from a TsFile after writing it, as the `.mods` and `.mods2` files beside it say. */
export class Deletions {
  private readonly general: Rule[] = [];
  private readonly byDevice: Map<string, Rule[]> = new Map();
  private readonly byTable: Map<string, TableDeletion[]> = new Map();

  /** The rules that `except` has too are left out. */
  constructor(files: readonly Uint8Array[], except: readonly Uint8Array[] = []) {
    const leftOut = new Set(except.flatMap(readRules).map(({ text }) => text));
    for (const rule of files.flatMap(readRules).filter(({ text }) => !leftOut.has(text))) {
      if (rule.ofTable) appendTo(this.byTable, rule.ofTable.table, rule.ofTable);
      if (!rule.keys) this.general.push(rule);
      for (const key of rule.keys ?? []) appendTo(this.byDevice, key, rule);
    }
  }

  /** Gives the deletions from each series of a device. */
  of(device: DeviceName): (series: string) => Deletion[] {
    const named =
      this.byDevice.size > 0 && this.byDevice.get(device.nodes ? pathKey(device.nodes) : deviceKey(device.id));
    const rules = named ? [...this.general, ...named] : this.general;
    return (series) => rules.filter((rule) => rule.concerns(device, series));
  }

  /** The deletions from any device of a table. */
  ofTable(table: string): readonly TableDeletion[] {
    return this.byTable.get(table) ?? [];
  }
}

export function withoutDeleted(points: Points, deletions: readonly Deletion[]): Points {
  const { times } = points;
  let gone: Uint8Array | undefined;
  for (const { first, last } of deletions) {
    if (first > times[times.length - 1] || last < times[0]) continue;
    (gone ??= new Uint8Array(times.length)).fill(1, lowerBound(times, first), lowerBound(times, last + 1n));
  }
  return gone
    ? takePoints(
        points,
        rowsWhere(times.length, (row) => gone[row] === 0),
      )
    : points;
}

function pathKey(nodes: readonly string[]): string {
  return JSON.stringify(nodes);
}

const TABLE_DELETION = 0;
const TREE_DELETION = 1;

function readRules(file: Uint8Array): Rule[] {
  const bytes = Buffer.from(file);
  try {
    return bytes[0] > TREE_DELETION
      ? bytes.toString().split(/\r?\n/).filter(Boolean).map(textRule)
      : binaryRules(bytes);
  } catch (error) {
    if (!hasCode(error, 'DAMAGED') && !hasCode(error, 'USAGE')) throw error;
    throw damaged(
      "the TsFile's list of deletions (.mods or .mods2) is damaged",
      'Use another copy of it; without it, deleted points would come back.',
    );
  }
}

/** A line of a `.mods` file. The oldest have no first time. */
function textRule(line: string): Rule {
  const match = /^DELETION,(.+?),(\d{1,19}),(?:(-?\d{1,19}),)?(-?\d{1,19})$/.exec(line) as
    (string | undefined)[] | null;
  if (!match) throw malformed('a line is not a deletion');
  const [, path = '', before, first = MIN_TIME, last = MIN_TIME] = match;
  return { ...treeRule(path, { first: BigInt(first), last: BigInt(last), before: Number(before) }), text: line };
}

function binaryRules(bytes: Buffer): Rule[] {
  const input = new Input(bytes);
  const rules: Rule[] = [];
  while (input.left > 0) {
    const start = bytes.length - input.left;
    const type = input.byte();
    if (type > TREE_DELETION) throw malformed('an entry is not a deletion');
    const deletion = { first: input.long(), last: input.long(), before: Infinity };
    const rule = type === TABLE_DELETION ? tableRule(input, deletion) : treeRule(input.name(), deletion);
    rules.push({ ...rule, text: bytes.toString('latin1', start, bytes.length - input.left) });
  }
  return rules;
}

function treeRule(path: string, deletion: Deletion): Omit<Rule, 'text'> {
  const pattern = new PathPattern(path);
  const written = splitPath(path);
  const isOpenEnded = path.endsWith('.**');
  const namesDevice = !isOpenEnded && pattern.prefix.length >= written.length - 1;
  return {
    ...deletion,
    keys: namesDevice ? [pathKey(pattern.prefix.slice(0, written.length - 1))] : undefined,
    // Our `P.**` matches `P` too, where the server's does not: asking for the device makes up for that.
    concerns: ({ nodes }, series) => !!nodes && pattern.matches(isOpenEnded ? nodes : [...nodes, unquoteNode(series)]),
  };
}

function tableRule(input: Input, deletion: Deletion): Omit<Rule, 'text'> {
  const table = input.name();
  const { keys, test, isAny = false } = readPredicate(input, 0);
  const columns = new Set(input.list(input.signedVarint(), () => input.name()));
  return {
    ...deletion,
    keys,
    ofTable: { ...deletion, table, columns, isOfEveryDevice: isAny },
    concerns: (device, series) =>
      !device.nodes && device.id[0] === table && (columns.size === 0 || columns.has(series)) && test(device.id),
  };
}

interface Predicate {
  readonly keys?: readonly string[];
  readonly isAny?: boolean;
  readonly test: (id: DeviceId) => boolean;
}

const PREDICATES = ['any', 'device', 'tag', 'all of', 'devices', 'has tag'] as const;

function readPredicate(input: Input, depth: number): Predicate {
  const kind = depth < LIMITS.nesting ? PREDICATES.at(input.byte()) : undefined;
  switch (kind) {
    case 'any':
      return { isAny: true, test: () => true };
    case 'device':
    case 'devices': {
      const keys = new Set(
        input.list(kind === 'device' ? 1 : input.signedVarint(), () => deviceKey(readDeviceId(input))),
      );
      return { keys: [...keys], test: (id) => keys.has(deviceKey(id)) };
    }
    case 'tag': {
      const [tag, segment] = [input.text(), input.signedVarint()];
      return { test: (id) => (id[segment] ?? null) === tag };
    }
    case 'has tag': {
      const segment = input.signedVarint();
      return { test: (id) => typeof id[segment] === 'string' };
    }
    case 'all of': {
      const parts = input.list(input.signedVarint(), () => readPredicate(input, depth + 1));
      return { test: (id) => parts.every(({ test }) => test(id)) };
    }
    default:
      throw malformed('a condition is unknown');
  }
}
