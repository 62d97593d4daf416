import { damaged, usage } from '../../../util/errors.js';
import { contentOf } from '../../rows/cell-content.js';
import { deviceNamed, isIgnored, layoutOf } from '../../rows/layout.js';
import {
  type CreatedColumn,
  type CreatedTable,
  type EntityName,
  excerpt,
  type InputField,
  type ReadSettings,
  type RowLayout,
} from '../../rows/rows.js';
import { chooseTimeColumns } from '../../rows/time-column.js';
import { type InsertHead, type InsertLayout, type LayOutInsert, wrongCount } from './inserts.js';
import type { SqlScript } from './sql-script.js';
import { SQL_HINT } from './sql-verbs.js';

/** For a pass that looks only at how a script is written. It needs to know nothing of the folder. */
export function layOutPlainly({ names }: SqlScript): LayOutInsert {
  return ({ columns }) => ({
    layout: { names: columns?.map((name) => names.name(name)) ?? [], timeCell: 0, groups: [], spelling: 'exact' },
    takesAnyCount: !columns,
  });
}

/** Decides where the values of inserts go. */
export class InsertLayouts {
  /** `isExported` is for the scripts of IoTDB's own tools, whose tables are IoTDB's even if nothing declares them. */
  constructor(
    private readonly script: SqlScript,
    private readonly file: string,
    private readonly settings: ReadSettings,
    private readonly isExported: boolean,
  ) {}

  readonly layOut: LayOutInsert = (head, samples) => {
    const { script, settings } = this;
    const isTree = script.names.nodes(head.target) !== undefined;
    const table = isTree ? undefined : script.tableNamed(head.target);
    const columns = this.columnsOf(head, table, samples?.length);
    if (samples && samples.length !== columns.length) throw wrongCount(samples.length, columns.length);
    const fields = columns.map(({ name, type }, at): InputField => ({ nodes: [name], type, sample: samples?.[at] }));
    const isOfIotdb = isTree || this.isExported || script.dialect.isOurs || table?.isForeign === false;
    const entity = !isOfIotdb && settings.device !== undefined ? undefined : script.names.entity(head.target);
    if (entity && settings.device !== undefined && entity.name !== deviceNamed(settings.device).name)
      throw usage(`the script names ${entity.name} itself`, 'Leave out --device; --rename moves it.');
    let layout = entity && isOfIotdb ? this.layoutIn(entity, fields, head.aligned) : this.foreignLayout(entity, fields);
    if (columns[layout.timeCell].isUtc) layout = { ...layout, timeOffset: 0 };
    const hasWords = script.dialect.database === 'postgres';
    return { layout, entity, postgresTypes: hasWords ? columns.map(({ type }) => type) : undefined };
  };

  /** Of a row that our SQL format carries in a query. It has all columns that the script declares. */
  carried(): InsertLayout {
    const declared = this.script.entities;
    if (declared.length === 0) throw damaged('nothing declares the columns of this row', SQL_HINT);
    const [{ entity }] = declared;
    const names = declared.flatMap(({ columns }) => columns.map(({ name }) => name));
    const fields = [entity.kind === 'device' ? 'time' : entity.timeColumn, ...names].map((name) => ({ nodes: [name] }));
    return { layout: this.layoutIn(entity, fields, false), entity };
  }

  private columnsOf(
    head: InsertHead,
    table: CreatedTable | undefined,
    values: number | undefined,
  ): readonly CreatedColumn[] {
    if (head.columns) {
      const known = new Map(table?.columns.map((column) => [column.name.toLowerCase(), column]));
      const names = head.columns.map((token) => this.script.names.name(token));
      return names.map((name) => ({ ...known.get(name.toLowerCase()), name }));
    }
    if (!table?.isOrderKnown) {
      const why = table ? 'the scripts leave their order open' : 'no CREATE TABLE in this file or its folder does';
      throw damaged(
        `the insert into ${excerpt(head.target)} names no columns, and ${why}`,
        'Name them, as in INSERT INTO t(time, v), or put the CREATE TABLE before it or in a .sql file beside it, and give -f the folder.',
      );
    }
    // IoTDB gives a table its time column unasked.
    const addsTime = table.mayOmitTime && values === table.columns.length + 1;
    return addsTime ? [{ name: 'time' }, ...table.columns] : table.columns;
  }

  /** The statement names the series or columns itself, so nothing is guessed from them. */
  private layoutIn(named: EntityName, fields: readonly InputField[], aligned: boolean): RowLayout {
    const { settings } = this;
    const entity = settings.tables?.find((table) => table.entity.name === named.name)?.entity ?? named;
    if (settings.seriesColumn !== undefined) return this.foreignLayout(entity, fields);
    const names = fields.map(({ nodes }) => nodes[0]);
    const time = chooseTimeColumns(fields, names, { ...settings, timeColumn: this.timeColumnOf(entity, fields) });
    const timeCells = [time.timeCell, ...(time.moreTimeCells ?? [])];
    const columns = names
      .map((name, cell) => ({ cell, name: entity.kind === 'device' ? name : name.toLowerCase() }))
      .filter(({ cell, name }) => !timeCells.includes(cell) && !isIgnored([name], undefined, settings));
    if (new Set(columns.map(({ name }) => name)).size < columns.length || names.includes('')) {
      throw damaged('a column is named twice, or not at all', SQL_HINT);
    }
    return { names, ...time, groups: [{ entity, aligned: aligned || undefined, columns }], spelling: 'exact' };
  }

  /** As for the columns of any other file. Without an entity, they go to the user's device. */
  private foreignLayout(entity: EntityName | undefined, fields: readonly InputField[]): RowLayout {
    const device = entity?.kind === 'device' ? entity.name : entity ? undefined : this.settings.device;
    const table = entity && entity.kind !== 'device' ? entity : undefined;
    const timeColumn = this.timeColumnOf(entity, fields);
    return layoutOf(fields, this.file, { ...this.settings, device, table, timeColumn }, 'exact');
  }

  /** The user's, or the one that IoTDB would take. Undefined leaves it to be guessed. */
  private timeColumnOf(entity: EntityName | undefined, fields: readonly InputField[]): string | undefined {
    const own = entity && entity.kind !== 'device' ? [entity.timeColumn.toLowerCase()] : ['time', 'timestamp'];
    const field = fields.find(({ nodes }) => own.includes(nodes[0].toLowerCase()));
    const isWhole = field && contentOf(field.sample, this.settings.datePattern) !== 'time of day';
    return this.settings.timeColumn ?? (isWhole ? field.nodes[0] : undefined);
  }
}
