import type { ReadSettings } from '../../rows/rows.js';

const OURS = /^(?:CREATE (?:ALIGNED )?TIMESERIES root\.`|SET SQL_DIALECT=TABLE;\n)/;

/** What only the scripts of each database have near their top. */
const SIGNS = {
  mysql:
    /^(?:-- (?:MySQL|MariaDB) dump|-- phpMyAdmin|\/\*M?!\d{5}|LOCK TABLES `|SET FOREIGN_KEY_CHECKS|(?:CREATE TABLE .*)?\) ?ENGINE ?=)/im,
  postgres: /^(?:-- PostgreSQL database|SET standard_conforming_strings|COPY .* FROM stdin)/im,
  sqlite: /^PRAGMA \w/im,
  sqlserver: /^GO[ \t]*$/im,
} as const;

/** Whose rules say what a backslash in a text stands for. */
export type Escapes = 'mysql' | 'postgres';

export interface SqlDialect {
  /** Names and text may then be in the escapes of our SQL format. */
  readonly isOurs: boolean;
  /** The other database that the script is for. */
  readonly database: keyof typeof SIGNS | undefined;
  /** Undefined if a backslash is a character like any other. */
  readonly escapes: Escapes | undefined;
  /** Whether the script or the user says so. */
  readonly knowsEscapes: boolean;
  /** Whether the values of TIMESTAMP columns are in UTC, as mysqldump writes them. */
  readonly hasUtcTimestamps: boolean;
}

/** `head` is the start of the script. */
export function dialectOf(head: string, { quoting, isMySql }: ReadSettings): SqlDialect {
  const isOurs = OURS.test(head);
  const names = isOurs ? [] : (Object.keys(SIGNS) as (keyof typeof SIGNS)[]);
  const database = isMySql && !isOurs ? 'mysql' : names.find((name) => SIGNS[name].test(head));
  let escapes: Escapes | undefined;
  if (database === 'mysql' && (isMySql || !/^SET \S*SQL_MODE ?=.*NO_BACKSLASH_ESCAPES/im.test(head))) escapes = 'mysql';
  if (database === 'postgres' && /^SET standard_conforming_strings = off/im.test(head)) escapes = 'postgres';
  return {
    isOurs,
    database,
    escapes: quoting === undefined ? escapes : undefined,
    knowsEscapes: isOurs || database !== undefined || quoting !== undefined,
    hasUtcTimestamps: database === 'mysql' && /^(?:\/\*!\d+ )?SET TIME_ZONE ?= ?['"]\+00:00/im.test(head),
  };
}
