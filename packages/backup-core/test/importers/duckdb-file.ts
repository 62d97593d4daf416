import { DuckDBInstance } from '@duckdb/node-api';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderOf } from './support.js';

/** The Parquet file that DuckDB writes for a query. */
export async function duckDbFile(query: string, options: string = 'format parquet'): Promise<Buffer> {
  const [database, file] = [await DuckDBInstance.create(), join(folderOf({}), 'a.parquet')];
  const connection = await database.connect();
  await connection.run(`copy (${query}) to '${file}' (${options})`);
  connection.closeSync();
  database.closeSync();
  return readFileSync(file);
}
