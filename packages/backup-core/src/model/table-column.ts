import type { ColumnSchema, Table } from './entity.js';

/** A column of a table or view, as the server declares it. */
export interface TableColumn {
  readonly name: string;
  readonly type: string;
  readonly category: 'TIME' | 'TAG' | 'ATTRIBUTE' | 'FIELD';
  readonly comment?: string;
  /** In a view: the measurement that a field shows, as `formatNode` spells it, if not the one of its own name. */
  readonly from?: string;
}

const CATEGORIES = { tag: 'TAG', attribute: 'ATTRIBUTE' } as const;

export function declaredColumn({ name, type, role }: ColumnSchema): TableColumn {
  return { name, type, category: role ? CATEGORIES[role] : 'FIELD' };
}

/** The time column, and then the others. */
export function declaredColumns({ timeColumn, columns }: Table): TableColumn[] {
  return [{ name: timeColumn, type: 'TIMESTAMP', category: 'TIME' }, ...columns.map(declaredColumn)];
}

/** Whether these have the time column that a table gets when none is declared. */
export function hasUsualTimeColumn(columns: readonly TableColumn[]): boolean {
  return columns.every(({ name, category }, index) => category !== 'TIME' || (index === 0 && name === 'time'));
}
