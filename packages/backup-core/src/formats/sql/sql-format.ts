import type { Format } from '../format.js';
import { decodeSql } from './sql-decoder.js';
import { SqlEncoder } from './sql-encoder.js';

/** Statements that the official CLI can run from its standard input. Reading them back executes nothing. */
export const sqlFormat: Format = {
  extension: '.sql',
  catalogFile: 'CATALOG_SQL.CATALOG',
  createEncoder: ({ precision }) => new SqlEncoder(precision),
  decode: decodeSql,
};
