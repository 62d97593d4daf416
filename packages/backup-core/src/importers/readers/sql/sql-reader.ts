import { withPlace } from '../../../util/errors.js';
import type { CellRun } from '../../rows/cell-run.js';
import { asFault, type DeclaredSchema, type InputFile, type ReadSettings, type RowReader } from '../../rows/rows.js';
import { utf8Of } from '../../rows/text-input.js';
import { runsOfText } from '../../rows/text-runs.js';
import { ambiguousQuoting } from '../csv/csv-quoting.js';
import { InsertLayouts, layOutPlainly } from './insert-layouts.js';
import { withoutQuotedNulls } from './quoted-nulls.js';
import { JAVA_TOOL_SQL, RawScanner, type RawStyle } from './raw-sql.js';
import { type ScriptPass, ScriptScanner } from './script-scanner.js';
import { styleOf } from './script-style.js';
import type { SqlDialect } from './sql-dialect.js';
import { SqlScript } from './sql-script.js';
import { remarkOn } from './sql-verbs.js';

/** Opens a file of inserts. It is parsed, never run. */
export async function openSql(file: InputFile, settings: ReadSettings): Promise<RowReader> {
  const { dialect, raw, nulls, ambiguousLine } = await styleOf(file, settings);
  if (!raw) return scriptReader(file, settings, dialect);
  if (ambiguousLine !== undefined)
    throw ambiguousQuoting(`line ${ambiguousLine}: a text may hold quotes that are not escaped`);
  const reader = rawReader(file, settings, dialect, raw);
  if (nulls && settings.quotedNull === 'missing') return withoutQuotedNulls(reader);
  if (settings.quotedNull === undefined) nulls?.checkSettled(settings);
  return reader;
}

function rawReader(file: InputFile, settings: ReadSettings, dialect: SqlDialect, style: RawStyle): RowReader {
  return {
    isExport: style === JAVA_TOOL_SQL,
    runs(typeOf) {
      const { layOut } = new InsertLayouts(new SqlScript(settings, dialect), file.name, settings, true);
      return runsOfText(utf8Of(file, settings.charset), new RawScanner(style, dialect, layOut, typeOf));
    },
  };
}

function scriptReader(file: InputFile, settings: ReadSettings, dialect: SqlDialect): RowReader {
  return {
    isExport: dialect.isOurs,
    runs() {
      const script = new SqlScript(settings, dialect);
      const layouts = new InsertLayouts(script, file.name, settings, false);
      return runsOfScript(file, settings, dialect, {
        layOut: layouts.layOut,
        carried: () => layouts.carried(),
        passOver(tokens) {
          try {
            script.take(tokens);
          } catch (error) {
            // `readSqlSchema` has reported it.
            asFault(error);
          }
        },
      });
    },
  };
}

async function* runsOfScript(
  file: InputFile,
  settings: ReadSettings,
  dialect: SqlDialect,
  pass: ScriptPass,
): AsyncGenerator<CellRun> {
  const scanner = new ScriptScanner(dialect, pass);
  yield* runsOfText(utf8Of(file, settings.charset), scanner);
  scanner.finish();
}

/** What a script declares. The user is told of the other statements, since none is run. */
export async function readSqlSchema(file: InputFile, settings: ReadSettings): Promise<DeclaredSchema> {
  const { dialect, raw } = await styleOf(file, settings);
  if (raw) return { entities: [], databases: [] };
  const script = new SqlScript(settings, dialect);
  const passOver = (tokens: readonly string[], line: number): void => {
    try {
      const remark = script.take(tokens) ? undefined : remarkOn(tokens, dialect);
      if (remark !== undefined) settings.notify(remark);
    } catch (error) {
      throw withPlace(`line ${line}`, error);
    }
  };
  const runs = runsOfScript(file, settings, dialect, { layOut: layOutPlainly(script), passOver });
  while (!(await runs.next()).done);
  return { entities: script.entities, databases: script.databases, createdTables: [...script.tables.values()] };
}
