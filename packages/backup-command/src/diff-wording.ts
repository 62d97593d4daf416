import {
  type Change,
  type ChangeCounts,
  describeSpan,
  type DiffItem,
  type DifferingPoints,
  type DiffSummary,
  type HoldingItem,
  type PointChanges,
  type Precision,
  type PropertyChange,
  type SearchedItem,
  type SeriesChange,
} from '@tool/backup-core';
import { counted, entities, grouped } from './wording.js';

/** What `diff`, and a search by `list`, find, in words. */

const KINDS = ['added', 'removed', 'changed'] as const;
const SIGNS = { added: '+', removed: '-', changed: '~' } as const;
const CATALOG_NOUNS: Readonly<Record<Extract<Change, { kind: 'catalog' }>['part'], string>> = {
  databases: 'database',
  templates: 'device template',
  ttlRules: 'TTL rule',
  logicalViews: 'view',
  continuousQueries: 'continuous query',
  tableDatabases: 'table database',
  tables: 'definition of',
  roles: 'role',
  users: 'user',
  notCarried: 'not carried:',
};

export function diffLines(item: Exclude<DiffItem, { type: 'warning' }>, precision: Precision): string[] {
  if (item.type === 'diff')
    return [
      `From  ${item.from.id}, finished ${item.from.finished}`,
      `To    ${item.to.id}, finished ${item.to.finished}`,
    ];
  if (item.type === 'diffSummary') return [summaryOf(item)];
  const heading = `${SIGNS[item.change]} ${nameOf(item)}${listed(item.properties.map(propertyText))}`;
  if (item.kind === 'catalog') return [heading];
  const rows = item.emptyRows
    ? [`    ~ rows with no value${listed(pointTexts(item.emptyRows, 'row', precision))}`]
    : [];
  return [heading, ...item.series.map((series) => seriesLine(series, precision)), ...rows];
}

function nameOf(change: Change): string {
  if (change.kind === 'catalog') return `${CATALOG_NOUNS[change.part]} ${change.name}`;
  if (change.kind !== 'tableDevice') return change.kind === 'table' ? `table ${change.name}` : change.name;
  const tags = Object.entries(change.tags ?? {}).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  return `${change.name} [${tags.join(', ')}]`;
}

function seriesLine(series: SeriesChange, precision: Precision): string {
  const { name, change, dataType, properties } = series;
  const texts = [...properties.map(propertyText), ...pointTexts(series, 'point', precision)];
  return `    ${SIGNS[change]} ${name}${change === 'changed' ? '' : ` ${dataType}`}${listed(texts)}`;
}

function listed(texts: readonly string[]): string {
  return texts.length > 0 ? `: ${texts.join('; ')}` : '';
}

function propertyText({ property, from, to }: PropertyChange): string {
  const shown = (value: string | undefined): string => (value === '' ? '""' : (value ?? 'none'));
  return `${property} ${shown(from)} -> ${shown(to)}`;
}

function pointTexts(changes: PointChanges, noun: string, precision: Precision): string[] {
  const spans = ({ ranges }: DifferingPoints): string =>
    ranges.map((range) => describeSpan(range, precision)).join(', ');
  return KINDS.flatMap((kind) => {
    const [points, example] = [changes[kind], kind === 'changed' && changes.example];
    const instance = example ? `, the first ${example.from} -> ${example.to}` : '';
    return points ? `${counted(points.points, noun)} ${kind} (${spans(points)})${instance}` : [];
  });
}

export function holdingText(item: HoldingItem): string {
  const mark = item.state === 'good' ? '' : `  ${item.state.toUpperCase()}`;
  return `${entities(item)}, ${counted(item.points, 'point')}, ${describeSpan(item, item.precision)}${mark}`;
}

export function searchedLine({ backups, holding }: SearchedItem): string {
  return `What was chosen is in ${holding === 0 ? 'none' : grouped(holding)} of ${counted(backups, 'backup')}.`;
}

function summaryOf(summary: DiffSummary): string {
  if (summary.isEqual) return 'No differences.';
  const sentence = (subject: string, counts: ChangeCounts): string[] => {
    const parts = KINDS.filter((kind) => counts[kind] > 0).map((kind) => `${grouped(counts[kind])} ${kind}`);
    return parts.length > 0 ? [`${subject}: ${parts.join(', ')}.`] : [];
  };
  return [
    ...sentence('Catalog', summary.catalog),
    ...sentence('Devices', summary.devices),
    ...sentence('Tables', summary.tables),
    ...sentence('Devices of tables', summary.tableDevices),
    ...sentence('Series', summary.series),
    ...sentence('Points', summary.points),
  ].join(' ');
}
