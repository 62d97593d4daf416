import { runOf } from '../../rows/cell-run.js';
import { withPlace } from '../../../util/errors.js';
import { formatPath } from '../../../model/path.js';
import { LimitError } from '../../rows/row-limits.js';
import type { BadRow, DeclaredEntity, InputFile, ReadSettings, Row, RowReader } from '../../rows/rows.js';
import { headOf, LONGEST_HEAD, textRecordsOf, textOf } from '../../rows/text-input.js';
import { ambiguousQuoting } from '../csv/csv-quoting.js';
import { QuotedNulls, withoutQuotedNulls } from './quoted-nulls.js';
import { JAVA_TOOL_SQL, RAW_STYLES, RawInserts, rawSql, type RawStyle } from './raw-sql.js';
import type { DeclaredSchema } from '../../schema/series-list.js';
import { SqlCutter } from './sql-cutter.js';
import { declaredBy, verbsOf } from './sql-schema.js';
import { SqlScript } from './sql-tokens.js';
import { StandardInserts } from './standard-inserts.js';

const OUR_SCRIPT = /^(?:CREATE (?:ALIGNED )?TIMESERIES root\.`|SET SQL_DIALECT=TABLE;\n)/;

function rawStyleOf(head: string, { quoting }: ReadSettings): RawStyle | undefined {
  return quoting === 'standard' ? undefined : RAW_STYLES.find(({ first }) => first.test(head));
}

/** Opens a file of inserts. It is parsed, never run. */
export async function openSql(file: InputFile, settings: ReadSettings): Promise<RowReader> {
  const head = await headOf(file, settings.charset, LONGEST_HEAD);
  const style = rawStyleOf(head, settings);
  const standard = standardReader(file, settings, OUR_SCRIPT.test(head));
  if (!style) return standard;
  const raw = rawReader(file, settings, style);
  if (style === JAVA_TOOL_SQL) return raw;
  // The official tools' inserts look like anyone's, until a text holds a quote.
  const asRaw = await trial(raw, style.quote);
  if (!settings.quoting && (asRaw.faults > 0 || asRaw.quoteLine !== undefined)) {
    const { faults } = await trial(standard, style.quote);
    if (faults < asRaw.faults || (faults === asRaw.faults && asRaw.quoteLine === undefined)) return standard;
    if (faults === asRaw.faults)
      throw ambiguousQuoting(`line ${asRaw.quoteLine ?? 0}: a text may hold quotes that are not escaped`);
  }
  if (settings.quotedNull === 'missing') return withoutQuotedNulls(raw);
  if (settings.quotedNull === undefined) asRaw.nulls.checkSettled();
  return raw;
}

interface Trial {
  faults: number;
  quoteLine?: number;
  readonly nulls: QuotedNulls;
}

async function trial(reader: RowReader, quote: string): Promise<Trial> {
  try {
    return await countFaults(reader, quote);
  } catch (error) {
    // Text in the other dialect can look like too many values in this one.
    if (error instanceof LimitError) return { faults: Infinity, nulls: new QuotedNulls() };
    throw error;
  }
}

async function countFaults(reader: RowReader, quote: string): Promise<Trial> {
  const found: Trial = { faults: 0, nulls: new QuotedNulls() };
  for await (const run of reader.runs(() => undefined)) {
    for (const [at, layout] of run.layouts.entries()) {
      if (!layout) {
        found.faults++;
        continue;
      }
      const row = { line: run.lineOf(at), layout, cells: run.cellsOf(at) };
      if (run.faults.has(at)) found.quoteLine ??= row.line;
      for (const cell of row.cells) {
        const text = typeof cell === 'object' && cell?.type === 'TEXT' ? String(cell.value) : '';
        if (text.includes(quote)) found.quoteLine ??= row.line;
      }
      found.nulls.add(row);
    }
  }
  return found;
}

function rawReader(file: InputFile, settings: ReadSettings, style: RawStyle): RowReader {
  return {
    isExport: style === JAVA_TOOL_SQL,
    async *runs(typeOf) {
      const inserts = new RawInserts(style, new SqlScript(settings, false), settings);
      for await (const statements of textRecordsOf(textOf(file, settings.charset), rawSql(style))) {
        yield runOf(statements.map((statement) => inserts.row(statement, typeOf)));
      }
    },
  };
}

function standardReader(file: InputFile, settings: ReadSettings, isOurs: boolean): RowReader {
  return {
    isExport: isOurs,
    async *runs() {
      const inserts = new StandardInserts(new SqlScript(settings, isOurs), settings);
      for await (const statements of textRecordsOf(textOf(file, settings.charset), new SqlCutter().cut)) {
        yield runOf(statements.flatMap((statement): (Row | BadRow)[] => inserts.rows(statement)));
      }
    },
  };
}

/** What a script declares. The user is told of every other statement, since none is run. */
export async function readSqlSchema(file: InputFile, settings: ReadSettings): Promise<DeclaredSchema> {
  const [entities, databases] = [[] as DeclaredEntity[], [] as string[]];
  const head = await headOf(file, settings.charset, LONGEST_HEAD);
  if (rawStyleOf(head, settings)) return { entities, databases };
  const script = new SqlScript(settings, OUR_SCRIPT.test(head));
  for await (const statements of textRecordsOf(textOf(file, settings.charset), new SqlCutter().cut)) {
    for (const { line, record } of statements) {
      const { tokens } = record;
      const verbs = verbsOf(tokens);
      try {
        const declared = declaredBy(tokens, script);
        const database = /^CREATE DATABASE ROOT\./.test(verbs) ? script.nodes(tokens[2]) : undefined;
        if (declared) entities.push(declared);
        else if (database) databases.push(formatPath(database));
        else if (verbs.startsWith('USE ')) script.use(tokens[1]);
        else if (!script.isOurs && !/^(?:INSERT|CREATE DATABASE) /.test(verbs)) {
          settings.notify(
            `statements that begin ${verbs
              .split(' ', verbs.startsWith('DELETE') ? 1 : 2)
              .join(' ')
              .slice(0, 40)} were not run`,
          );
        }
      } catch (error) {
        throw withPlace(`line ${line}`, error);
      }
    }
  }
  return { entities, databases };
}
