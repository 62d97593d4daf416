import { type Change, CHANGE_KINDS, type ChangeKind } from './changes.js';

export type ChangeCounts = Record<ChangeKind, number>;

/** How many things of each kind differ. A thing is changed if anything in it is. */
export interface ChangeTotals {
  readonly devices: ChangeCounts;
  readonly tables: ChangeCounts;
  readonly tableDevices: ChangeCounts;
  /** Those of a table's devices count once for each device. */
  readonly series: ChangeCounts;
  readonly points: ChangeCounts;
  readonly catalog: ChangeCounts;
}

const TOTALS_BY_KIND = { device: 'devices', table: 'tables', tableDevice: 'tableDevices', catalog: 'catalog' } as const;

export function noChanges(): ChangeTotals {
  const none = (): ChangeCounts => ({ added: 0, removed: 0, changed: 0 });
  return { devices: none(), tables: none(), tableDevices: none(), series: none(), points: none(), catalog: none() };
}

export function countChange(totals: ChangeTotals, change: Change): void {
  totals[TOTALS_BY_KIND[change.kind]][change.change]++;
  if (change.kind === 'catalog' || change.kind === 'table') return;
  for (const series of change.series) {
    totals.series[series.change]++;
    for (const kind of CHANGE_KINDS) totals.points[kind] += series[kind]?.points ?? 0;
  }
}
