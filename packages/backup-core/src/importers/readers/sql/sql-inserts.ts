import { damaged } from '../../../util/errors.js';
import { isIgnored } from '../../rows/layout.js';
import { type EntityName, excerpt, type ReadSettings, type RowLayout } from '../../rows/rows.js';
import { findTime, noTimeColumn } from '../../rows/time-column.js';
import { listAt, SQL_HINT, type SqlScript } from './sql-tokens.js';

/** The part of an insert that stands before its rows. */
export interface InsertHead {
  readonly entity: EntityName;
  readonly layout: RowLayout;
  /** The index of the token after VALUES. */
  readonly next: number;
}

export function insertLayout(entity: EntityName, names: string[], aligned: boolean, settings: ReadSettings): RowLayout {
  const declared = settings.tables?.find((table) => table.entity.name === entity.name)?.entity ?? entity;
  const timeColumn = settings.timeColumn ?? (declared.kind === 'device' ? undefined : declared.timeColumn);
  const timeCell =
    timeColumn === undefined ? names.findIndex((name) => /^time(?:stamp)?$/i.test(name)) : findTime(names, timeColumn);
  if (timeCell < 0) throw noTimeColumn(names, timeColumn);
  const columns = names
    .map((name, cell) => ({ cell, name: entity.kind === 'device' ? name : name.toLowerCase() }))
    .filter(({ cell, name }) => cell !== timeCell && !isIgnored([name], undefined, settings));
  if (new Set(columns.map(({ name }) => name)).size < columns.length || names.includes('')) {
    throw damaged('a column is named twice, or not at all', SQL_HINT);
  }
  return { names, timeCell, groups: [{ entity: declared, aligned: aligned || undefined, columns }], spelling: 'exact' };
}

/** Reads `INSERT INTO x(a, b) [ALIGNED] VALUES`. */
export function insertHead(tokens: readonly string[], script: SqlScript, settings: ReadSettings): InsertHead {
  const [columns, after] = listAt(tokens, 3);
  const aligned = /^aligned$/i.test(tokens[after] ?? '');
  const values = aligned ? after + 1 : after;
  if (
    !/^into$/i.test(tokens[1]) ||
    !/^values$/i.test(tokens[values] ?? '') ||
    columns.some((item) => item.length !== 1)
  ) {
    throw damaged(`${excerpt(tokens.join(' '))} is not an insert of plain values`, SQL_HINT);
  }
  const entity = script.entity(tokens[2]);
  const names = columns.map(([name]) => script.name(name));
  return { entity, layout: insertLayout(entity, names, aligned, settings), next: values + 1 };
}
