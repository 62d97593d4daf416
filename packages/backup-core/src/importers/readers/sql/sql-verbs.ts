import { type BackupError, damaged } from '../../../util/errors.js';
import { excerpt } from '../../rows/rows.js';
import type { Statement } from './sql-cutter.js';
import type { SqlDialect } from './sql-dialect.js';

// What becomes of each statement that is not an insert of plain values.

export const SQL_HINT = 'Mend the statement, or go on without such statements with --error-output.';
const ELSEWHERE_HINT =
  'Nothing in a script is run. Import the rows from a file that holds them, and go on without this statement with --error-output.';

/** These only frame the others. */
const FRAME =
  /^(?:#|(?:BEGIN|COMMIT|CREATE DATABASE|DELIMITER|END|GO|LOCK TABLES?|PRAGMA|RELEASE|SAVEPOINT|SET SQL_DIALECT|START TRANSACTION|UNLOCK TABLES?|USE|\\(?:C|CONNECT|ECHO|RESTRICT|SET|UNRESTRICT))(?: |$))/;
/** These hold no rows, but the user may miss what they do. */
const NOT_RUN =
  /^(?:ALTER|ANALYZE|COMMENT|CREATE|DELETE|DROP|FLUSH|GRANT|PRINT|REVOKE|SELECT|SET|SHOW|TRUNCATE|UNSET|UPDATE|VACUUM)\b/;
const READS_A_FILE = /^(?:BULK|COPY|IMPORT|LOAD|SOURCE|\\(?:COPY|I|IR|INCLUDE)|\.IMPORT|\.READ)(?: |$)/;
const COMPUTES = /^(?:CALL|DO|EXEC|EXECUTE|MERGE|WITH)(?: |$)/;
const CREATE_TABLE = /^CREATE (?:\w+ ){0,3}TABLE /;

/** The first words of a statement, in capitals. */
export function verbsOf(tokens: readonly string[]): string {
  return tokens.slice(0, 8).join(' ').toUpperCase();
}

/** The text in which our SQL format carries a row that no insert can, if the statement is such a query. */
export function carriedText(tokens: readonly string[]): string | undefined {
  const last = tokens.at(-1) ?? '';
  const isQuery =
    /^(?:SHOW DEVICES .* WHERE DEVICE CONTAINS|SELECT DATABASE FROM INFORMATION_SCHEMA\.DATABASES WHERE)/s;
  return /^'\(.*\)'$/s.test(last) && isQuery.test(verbsOf(tokens)) ? last : undefined;
}

/** Why a statement cannot be passed over. */
export function refusalOf({ tokens, holdsRows, fault }: Statement): BackupError | undefined {
  if (fault !== undefined) return damaged(fault, SQL_HINT);
  const verbs = verbsOf(tokens);
  const start = excerpt(tokens.slice(0, 20).join(' '));
  const has = (word: RegExp): boolean => tokens.some((token) => word.test(token));
  const isInsert = /^(?:INSERT|REPLACE) /.test(verbs);
  if (READS_A_FILE.test(verbs)) return damaged(`${start} takes its rows from another file`, ELSEWHERE_HINT);
  const selectsInto = verbs.startsWith('SELECT ') && has(/^into$/i) && !has(/^insert$/i);
  if (selectsInto || ((isInsert || CREATE_TABLE.test(verbs)) && has(/^select$/i)))
    return damaged(`${start} takes its rows from a query`, ELSEWHERE_HINT);
  if (COMPUTES.test(verbs)) return damaged(`${start} may add rows that only a server can work out`, ELSEWHERE_HINT);
  if (isInsert) return damaged(`${start} is not an insert of plain values`, SQL_HINT);
  if (/^(?:ROLLBACK|ABORT)\b/.test(verbs))
    return damaged(
      'the script takes its rows back with ROLLBACK',
      'Remove those rows and that statement, or only the statement to keep them.',
    );
  if (!FRAME.test(verbs) && !NOT_RUN.test(verbs)) return damaged(`${start} is not a statement`, SQL_HINT);
  if (!holdsRows) return undefined;
  return damaged(
    `${start} runs on into an insert`,
    'End it with a semicolon, and look for a quote that is not closed. If a backslash escapes its quotes, give --dialect mysql.',
  );
}

/** What to tell the user of a statement that was passed over, if anything. */
export function remarkOn(tokens: readonly string[], { database }: SqlDialect): string | undefined {
  const verbs = verbsOf(tokens);
  const isSetting = database !== undefined && /^(?:SET |SELECT PG_CATALOG\.)/.test(verbs);
  if (isSetting || FRAME.test(verbs)) return undefined;
  // No other insert is passed over.
  if (verbs.startsWith('INSERT ')) return "SQLite's notes on its tables, such as sqlite_sequence, were left out";
  const words = verbs.split(' ', verbs.startsWith('DELETE') ? 1 : 2);
  return `statements that begin ${words.join(' ').slice(0, 40)} were not run`;
}
