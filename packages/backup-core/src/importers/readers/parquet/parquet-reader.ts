import { parquetSchema, type RowGroup, type SchemaTree } from 'hyparquet';
import { getMaxRepetitionLevel } from 'hyparquet/src/schema.js';
import { DESCRIPTION_KEY } from '../../../formats/file-description.js';
import { PARQUET_WRITER, parquetFieldsOf } from '../../../formats/parquet/parquet-schema.js';
import { sumOf } from '../../../util/collections.js';
import { type CellRun, runAnnouncing } from '../../rows/cell-run.js';
import { jsonOf, type Tree } from '../../rows/nested-rows.js';
import { type InputFile, type ReadSettings, type RowReader, textCell } from '../../rows/rows.js';
import { RUN_BYTES, RUN_CELLS, type TypedField, TypedRows, withTypedErrors } from '../../rows/typed-rows.js';
import { checkAnnotations } from './parquet-annotations.js';
import { ColumnCursor, type LeveledValues, PageBudget } from './parquet-cursor.js';
import { byteRangeOf, checkLayout, columnsOf, pathsOf } from './parquet-layout.js';
import { ParquetMetadata } from './parquet-metadata.js';
import { Assembler, hasOpenFields, isList } from './parquet-nesting.js';
import { PageSource } from './parquet-page-input.js';
import { ColumnPages } from './parquet-pages.js';
import { clockPlacesOf, holdsInstants } from './parquet-values.js';

/** Of a row group as stored. A larger one is fetched column by column, a part of each at a time. */
const FETCHED_BYTES = 16 << 20;
/** Each column costs something for each run, however few its rows, so a wide file has larger runs. */
const WIDE_RUN_ROWS = 256;
const MOST_RUN_CELLS = 1 << 18;

/** A column that is in no list, or a whole list. It is one cell of each row. */
interface Field {
  /** From the root of the schema. */
  readonly path: readonly SchemaTree[];
  readonly node: SchemaTree;
  /** Where its columns start among all, and where they end. */
  readonly start: number;
  end: number;
}

interface OpenGroup {
  readonly rows: number;
  readonly cursors: readonly ColumnCursor[];
  /** The rows that have about a run's worth of values, counting those in lists. */
  readonly runRows: number;
}

export function openParquet(file: InputFile, settings: ReadSettings): RowReader {
  return { runs: () => withTypedErrors('Parquet', runsOf(file, settings)) };
}

async function* runsOf(file: InputFile, settings: ReadSettings): AsyncGenerator<CellRun> {
  const footer = await ParquetMetadata.read(file);
  const metadata = footer.file;
  const root = parquetSchema(metadata);
  const paths = pathsOf(root);
  for (const node of new Set(paths.flat())) checkAnnotations(node);
  await checkLayout(footer, paths);
  const fields = fieldsOf(paths);
  const hasOneShape = !fields.some(({ node }) => hasOpenFields(node));
  const typed = new TypedRows(
    {
      name: file.name,
      fields: hasOneShape ? fields.map(typedFieldOf) : undefined,
      description: metadata.key_value_metadata?.find(({ key }) => key === DESCRIPTION_KEY)?.value,
      ourNames: (entity) => parquetFieldsOf(entity, { precision: 'ms' }).map(({ name }) => name),
      isRewritten: metadata.created_by !== PARQUET_WRITER,
    },
    settings,
  );
  yield runAnnouncing(typed.described);
  for (const stored of footer.rowGroups()) {
    const group = openGroup(file, stored, paths, typed.isOurs);
    yield* hasOneShape ? runsOfFields(group, fields, typed) : runsOfRecords(group, root, typed);
    for (const cursor of group.cursors) {
      if (await cursor.load()) throw new Error('a column has more rows than its row group');
    }
  }
}

function fieldsOf(paths: readonly SchemaTree[][]): Field[] {
  const fields: Field[] = [];
  for (const [at, whole] of paths.entries()) {
    const depth = whole.findIndex((node, index) => index > 0 && (isList(node) || hasOpenFields(node)));
    const path = depth < 0 ? whole : whole.slice(0, depth + 1);
    const [node, last] = [path[path.length - 1], fields.at(-1)];
    if (last?.node === node) last.end++;
    else fields.push({ path, node, start: at, end: at + 1 });
  }
  return fields;
}

function typedFieldOf({ node }: Field): TypedField {
  const { path: nodes, element } = node;
  return isList(node) ? { nodes } : { nodes, isInstant: holdsInstants(element), clockPlaces: clockPlacesOf(element) };
}

function openGroup(file: InputFile, group: RowGroup, paths: readonly SchemaTree[][], isOurs: boolean): OpenGroup {
  const rows = Number(group.num_rows);
  if (!(rows >= 0)) throw new Error('a row group has no count of rows');
  const columns = columnsOf(group);
  const ends = columns.flatMap(byteRangeOf).sort((left, right) => left - right);
  const [first, last] = [ends[0], ends[ends.length - 1]];
  const whole = last - first <= FETCHED_BYTES ? new PageSource(file, [first, last], FETCHED_BYTES) : undefined;
  const budget = new PageBudget(columns.length);
  const cursors = columns.map((column, at) => {
    const source = whole ?? new PageSource(file, byteRangeOf(column), Math.ceil(FETCHED_BYTES / columns.length));
    return new ColumnCursor(new ColumnPages({ column, path: paths[at], rows, source, isOurs }), budget);
  });
  const values = columns.map((column, at) => (getMaxRepetitionLevel(paths[at]) > 0 ? Number(column.num_values) : rows));
  const valuesOfRow = sumOf(values, (count) => Math.max(count / rows, 1));
  const runCells = Math.min(Math.max(RUN_CELLS, WIDE_RUN_ROWS * columns.length), MOST_RUN_CELLS);
  return { rows, cursors, runRows: Math.ceil(runCells / valuesOfRow) };
}

/** Fills each run a column at a time. */
async function* runsOfFields(group: OpenGroup, fields: readonly Field[], typed: TypedRows): AsyncGenerator<CellRun> {
  const { cursors } = group;
  const lists = [...fields.entries()].filter(([, { node }]) => isList(node));
  const plain = fields.flatMap(({ node, start }, cell) => (isList(node) ? [] : { cell, cursor: cursors[start] }));
  for (let left = group.rows; left > 0;) {
    let rows = Math.min(left, group.runRows);
    let textColumns = 0;
    for (const { cursor } of plain) {
      if (cursor.ready === 0 && !(await cursor.load())) throw new Error('a column is too short');
      rows = Math.min(rows, cursor.ready);
      if (cursor.hasText) textColumns++;
    }
    for (const { cursor } of plain) if (cursor.hasText) rows = cursor.countWithin(rows, RUN_BYTES / textColumns);
    const assemblers: Assembler[] = [];
    for (const [, { path, start, end }] of lists) {
      assemblers.push(new Assembler(path, await takeRows(cursors.slice(start, end), rows)));
    }
    left -= rows;
    // The JSON of the lists is known only once it is written, so it may end a run early.
    while (rows > 0) {
      const run = typed.newRun(rows);
      let filled = lists.length === 0 ? rows : 0;
      for (; filled < rows && run.text.length < RUN_BYTES; filled++) {
        for (const [at, [cell]] of lists.entries()) {
          const list = assemblers[at].next();
          if (list !== null) run.setCell(filled * typed.width + cell, textCell(jsonOf(list)));
        }
      }
      for (const { cell, cursor } of plain) cursor.copyTo(run, cell, typed.width, filled);
      rows -= filled;
      yield typed.endRun(run, filled);
    }
    for (const assembler of assemblers) assembler.checkEnd();
  }
}

/** The slow way, for rows whose fields differ. */
async function* runsOfRecords(group: OpenGroup, root: SchemaTree, typed: TypedRows): AsyncGenerator<CellRun> {
  for (let left = group.rows; left > 0; left -= group.runRows) {
    const rows = Math.min(left, group.runRows);
    yield* typed.runsOfRecords(recordsOf(new Assembler([root], await takeRows(group.cursors, rows)), rows));
  }
}

function* recordsOf(assembler: Assembler, rows: number): Generator<Map<string, Tree>> {
  for (let row = 0; row < rows; row++) yield assembler.next() as Map<string, Tree>;
  assembler.checkEnd();
}

async function takeRows(cursors: readonly ColumnCursor[], rows: number): Promise<LeveledValues[]> {
  const columns: LeveledValues[] = [];
  for (const cursor of cursors) columns.push(await cursor.takeRows(rows));
  return columns;
}
