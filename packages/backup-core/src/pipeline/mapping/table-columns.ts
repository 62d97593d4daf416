import { isDeepStrictEqual } from 'node:util';
import type { TreeNote } from '../../catalog/tree-notes.js';
import type { ColumnSchema, Device, SeriesDetails } from '../../model/entity.js';
import { seriesPath } from '../../model/path.js';
import type { Mapping } from '../../selection/mapping.js';
import { appendTo } from '../../util/collections.js';
import type { Findings } from './findings.js';

/** A column of a table that is made of devices. */
export interface MappedColumn {
  readonly schema: ColumnSchema;
  readonly note: TreeNote;
  /** What it was in the tree, for people. */
  readonly source: string;
  /** Of an ATTRIBUTE: its value for a device. */
  readonly labelOf?: (device: Device) => string | undefined;
}

interface Series {
  readonly device: Device;
  readonly column: ColumnSchema;
}

type LabelKind = 'tags' | 'attributes';

const LABEL_KINDS: readonly LabelKind[] = ['tags', 'attributes'];
const TIME_COLUMN = 'time';

/** The TAGs of the rule, then the ATTRIBUTEs and the FIELDs, each by name. */
export function tableColumnsOf(mapping: Mapping, devices: readonly Device[], findings: Findings): MappedColumn[] {
  const tags = mapping.tags.map((name): MappedColumn => ({
    schema: { name, type: 'STRING', role: 'tag' },
    note: {},
    source: `{${name}}`,
  }));
  const shared = { tags: sharedKeys(devices, 'tags'), attributes: sharedKeys(devices, 'attributes') };
  const attributes = LABEL_KINDS.flatMap((kind) => shared[kind].map((key) => attributeOf(kind, key)));
  const byName = new Map<string, Series[]>();
  for (const device of devices) for (const column of device.columns) appendTo(byName, column.name, { device, column });
  const fields = [...byName.keys()].sort().map((name): MappedColumn => {
    const series = byName.get(name) as Series[];
    const details = sharedDetails(series, shared, findings);
    checkOneType(series, findings);
    return {
      schema: { name: name.toLowerCase(), type: series[0].column.type },
      note: { ...capitalsOf(name), ...(series.length < devices.length && { partial: true }), ...details },
      source: pathOf(series[0]),
    };
  });
  const columns = [...tags, ...attributes, ...fields];
  checkNamesDiffer(mapping, columns, findings);
  return columns;
}

function pathOf({ device, column }: Series): string {
  return seriesPath(device.name, column.name);
}

function capitalsOf(name: string): TreeNote {
  return name === name.toLowerCase() ? {} : { name };
}

function labelOf({ details }: ColumnSchema, kind: LabelKind, key: string): string | undefined {
  const labels = details?.[kind];
  return labels && Object.hasOwn(labels, key) ? labels[key] : undefined;
}

/** The tags or attributes that, on each device, all series have with one value or none has. */
function sharedKeys(devices: readonly Device[], kind: LabelKind): string[] {
  const isShared = new Map<string, boolean>();
  for (const columns of new Set(devices.map((device) => device.columns))) {
    for (const key of new Set(columns.flatMap(({ details }) => Object.keys(details?.[kind] ?? {})))) {
      const value = labelOf(columns[0], kind, key);
      if (isShared.get(key) !== false)
        isShared.set(
          key,
          columns.every((column) => labelOf(column, kind, key) === value),
        );
    }
  }
  return [...isShared.keys()].filter((key) => isShared.get(key)).sort();
}

function attributeOf(kind: LabelKind, key: string): MappedColumn {
  return {
    schema: { name: key.toLowerCase(), type: 'STRING', role: 'attribute' },
    note: { ...capitalsOf(key), ...(kind === 'tags' && { tag: true }) },
    source: `the ${kind === 'tags' ? 'tag' : 'attribute'} ${key}`,
    labelOf: ({ columns }) => (columns.length > 0 ? labelOf(columns[0], kind, key) : undefined),
  };
}

/** What all the series of one name declare alike, apart from the labels that become ATTRIBUTEs. */
function sharedDetails(
  series: readonly Series[],
  shared: Readonly<Record<LabelKind, readonly string[]>>,
  findings: Findings,
): SeriesDetails {
  const [first] = series;
  const declared = [...new Map(series.map((each) => [each.column, each])).values()];
  const common = <T>(valueOf: (column: ColumnSchema) => T, onDifference: (pair: string) => void): T | undefined => {
    const value = valueOf(first.column);
    const other = declared.find(({ column }) => !isDeepStrictEqual(valueOf(column), value));
    if (other) onDifference(`${pathOf(first)} and ${pathOf(other)}`);
    return other ? undefined : value;
  };
  const storage = <Key extends 'encoding' | 'compressor' | 'deadband'>(key: Key): SeriesDetails[Key] =>
    common(
      ({ details }) => details?.[key],
      (pair) => findings.change(pair, `series of one FIELD differ in their ${key}, so the table does not note it`),
    );
  const labels = (kind: LabelKind): SeriesDetails[LabelKind] => {
    const keys = new Set(declared.flatMap(({ column }) => Object.keys(column.details?.[kind] ?? {})));
    const pairs = [...keys]
      .filter((key) => !shared[kind].includes(key))
      .flatMap((key): [string, string][] => {
        const value = common(
          (column) => labelOf(column, kind, key),
          (pair) =>
            findings.obstacle(
              `${key} of ${pair}`,
              'a tag or an attribute differs both within a device and within a FIELD',
              'name it in --ignore-fields',
            ),
        );
        return value === undefined ? [] : [[key, value]];
      });
    return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
  };
  return {
    encoding: storage('encoding'),
    compressor: storage('compressor'),
    deadband: storage('deadband'),
    alias: common(
      ({ details }) => details?.alias,
      (pair) =>
        findings.obstacle(pair, 'series of one FIELD differ in their alias', 'use --exclude, or -se false to drop all'),
    ),
    tags: labels('tags'),
    attributes: labels('attributes'),
  };
}

function checkOneType(series: readonly Series[], findings: Findings): void {
  const byType = new Map(series.toReversed().map((each) => [each.column.type, each]));
  if (byType.size === 1) return;
  findings.obstacle(
    Array.from(byType, ([type, each]) => `${pathOf(each)} is ${type}`)
      .sort()
      .join(' but '),
    'one name has two types',
    'use --exclude or --ignore-fields, or give some devices a rule and a table of their own',
  );
}

function checkNamesDiffer({ name: table }: Mapping, columns: readonly MappedColumn[], findings: Findings): void {
  const sources = new Map([[TIME_COLUMN, 'the time']]);
  for (const { schema, source } of columns) {
    const other = sources.get(schema.name);
    if (other === undefined) sources.set(schema.name, source);
    else
      findings.obstacle(
        `${other} and ${source} in ${table}`,
        'two names would be one column, since a table ignores letter case',
        'name one in --ignore-fields, or call the {tag} something else',
      );
  }
}
