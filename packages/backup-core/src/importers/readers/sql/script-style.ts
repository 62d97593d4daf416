import { LimitError } from '../../rows/row-limits.js';
import type { InputFile, ReadSettings } from '../../rows/rows.js';
import { headOf, LONGEST_HEAD, utf8Of } from '../../rows/text-input.js';
import { type RecordScanner, runsOfText } from '../../rows/text-runs.js';
import { layOutPlainly } from './insert-layouts.js';
import { QuotedNulls } from './quoted-nulls.js';
import { JAVA_TOOL_SQL, RAW_STYLES, RawScanner, type RawStyle } from './raw-sql.js';
import { ScriptScanner } from './script-scanner.js';
import { dialectOf, type SqlDialect } from './sql-dialect.js';
import { SqlScript } from './sql-script.js';

/** Several statements, none of which ends as the tools end theirs. */
const NO_SEMICOLONS = /^(?![^]*\);[ \t]*(?:\r?\n|$))[^]*\n[ \t]*insert into /i;

/** How a script is written. */
export interface ScriptStyle {
  readonly dialect: SqlDialect;
  /** If one of IoTDB's tools wrote it. */
  readonly raw?: RawStyle;
  readonly nulls?: QuotedNulls;
  /** The first line that reads differently if none did, where nothing says which is so. */
  readonly ambiguousLine?: number;
}

/** Finding out may take a pass over the file, and both its schema and its rows need the answer. */
const styles = new WeakMap<InputFile, Promise<ScriptStyle>>();

export function styleOf(file: InputFile, settings: ReadSettings): Promise<ScriptStyle> {
  const style = styles.get(file) ?? findStyle(file, settings);
  styles.set(file, style);
  return style;
}

async function findStyle(file: InputFile, settings: ReadSettings): Promise<ScriptStyle> {
  const head = await headOf(file, settings.charset, LONGEST_HEAD);
  const dialect = dialectOf(head, settings);
  const isOrdinary = settings.quoting === 'standard' || settings.isMySql;
  const raw = isOrdinary ? undefined : RAW_STYLES.find(({ first }) => first.test(head));
  if (!raw || raw === JAVA_TOOL_SQL) return { dialect, raw };
  if (!settings.quoting && NO_SEMICOLONS.test(head)) return { dialect };
  // The official tools' inserts look like anyone's, until a text holds a quote.
  const layOut = layOutPlainly(new SqlScript(settings, dialect));
  const scanner = new RawScanner(raw, dialect, layOut, () => undefined);
  const nulls = new QuotedNulls();
  const rawFaults = await countFaults(file, settings, scanner, nulls);
  const { quoteLine } = scanner;
  if (settings.quoting || (rawFaults === 0 && quoteLine === undefined)) return { dialect, raw, nulls };
  const faults = await countFaults(file, settings, new ScriptScanner(dialect, { layOut, passOver: () => undefined }));
  if (faults < rawFaults || (faults === rawFaults && quoteLine === undefined)) return { dialect };
  return { dialect, raw, nulls, ambiguousLine: faults === rawFaults ? quoteLine : undefined };
}

async function countFaults(
  file: InputFile,
  settings: ReadSettings,
  scanner: RecordScanner,
  nulls?: QuotedNulls,
): Promise<number> {
  let faults = 0;
  try {
    for await (const run of runsOfText(utf8Of(file, settings.charset), scanner)) {
      for (const row of run.faults.keys()) if (!run.layouts[row]) faults++;
      nulls?.add(run);
    }
  } catch (error) {
    // Text in the other dialect can look like too many values in this one.
    if (error instanceof LimitError) return Infinity;
    throw error;
  }
  return faults;
}
