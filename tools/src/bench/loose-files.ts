import { createWriteStream, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import avro from 'avsc';
import { typeOfSeries } from './sensors.js';
import { seriesNames, type Workload } from './workloads.js';

export const LOOSE_KINDS = ['CSV', 'CSV with dates', 'CSV in long form', 'Parquet', 'Avro', 'JSON', 'SQL'] as const;
export type LooseKind = (typeof LOOSE_KINDS)[number];

/** A workload in one file, as another program writes it. */
export interface LooseFile {
  readonly path: string;
  /** What it takes to read it. */
  readonly flags: readonly string[];
}

const AVRO_TYPES: Readonly<Record<string, string>> = {
  DOUBLE: 'double',
  FLOAT: 'float',
  INT64: 'long',
  INT32: 'int',
  BOOLEAN: 'boolean',
  TEXT: 'string',
};

const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`;

/** Has DuckDB and avsc write the rows of a Parquet file anew, with their own defaults. The order of the rows is kept. */
export class LooseFileWriter {
  private readonly series: string[];

  private constructor(
    private readonly database: DuckDBInstance,
    private readonly connection: DuckDBConnection,
    private readonly workload: Workload,
    private readonly folder: string,
  ) {
    this.series = seriesNames(workload);
  }

  static async open(parquet: string, workload: Workload, folder: string): Promise<LooseFileWriter> {
    mkdirSync(folder, { recursive: true });
    const database = await DuckDBInstance.create();
    const connection = await database.connect();
    const columns = ['epoch_ms(time) as time', 'device', ...seriesNames(workload)];
    await connection.run(`create view readings as select ${columns.join()} from read_parquet(${literal(parquet)})`);
    return new LooseFileWriter(database, connection, workload, folder);
  }

  async write(kind: LooseKind): Promise<LooseFile> {
    const withDates = 'select * replace (epoch_ms(time) as time) from readings';
    switch (kind) {
      case 'CSV':
        return this.copy('wide.csv', 'select * from readings', 'format csv');
      case 'CSV with dates':
        return this.copy('dates.csv', withDates, 'format csv', '-tz', 'UTC');
      case 'CSV in long form': {
        const flags = ['--device', this.workload.database, '--series-column', 'tag'];
        return this.copy('long.csv', this.longForm(), 'format csv', ...flags);
      }
      case 'Parquet':
        return this.copy('rows.parquet', withDates, 'format parquet', '-tz', 'UTC');
      case 'Avro':
        return this.avro();
      case 'JSON':
        return this.copy('rows.jsonl', 'select * from readings', 'format json');
      case 'SQL':
        return this.copy('rows.sql', this.statements(), "format csv, header false, quote '', escape ''");
    }
  }

  close(): void {
    this.connection.closeSync();
    this.database.closeSync();
  }

  private async copy(name: string, query: string, options: string, ...flags: string[]): Promise<LooseFile> {
    const path = join(this.folder, name);
    await this.connection.run(`copy (${query}) to ${literal(path)} (${options})`);
    return { path, flags };
  }

  /** A row for each point, whose tag is the path of its series below the database. */
  private longForm(): string {
    const below = `substr(device, ${this.workload.database.length + 2})`;
    const tags = this.series.map((name) => `${below} || '.${name}'`);
    const values = this.series.map((name) => `${name}::varchar`);
    return `select time, unnest([${tags.join()}]) as tag, unnest([${values.join()}]) as value from readings`;
  }

  /** An INSERT for each row. No text of a workload has a quote. */
  private statements(): string {
    const values = this.series.map((name, at) => (typeOfSeries(at) === 'TEXT' ? `'''' || ${name} || ''''` : name));
    const into = `'INSERT INTO ' || device || '(timestamp, ${this.series.join(', ')})'`;
    return `select ${into} || ' VALUES (' || concat_ws(', ', time, ${values.join()}) || ');' from readings`;
  }

  private async avro(): Promise<LooseFile> {
    const path = join(this.folder, 'rows.avro');
    const fields = [
      { name: 'time', type: { type: 'long', logicalType: 'timestamp-millis' } },
      { name: 'device', type: 'string' },
      ...this.series.map((name, at) => ({ name, type: ['null', AVRO_TYPES[typeOfSeries(at)]] })),
    ];
    const schema = { type: 'record', name: 'Reading', fields } as avro.Schema;
    await pipeline(
      this.records(),
      new avro.streams.BlockEncoder(schema, { codec: 'deflate' }),
      createWriteStream(path),
    );
    return { path, flags: [] };
  }

  /** avsc takes a long as a number, which holds every integer of a workload. */
  private async *records(): AsyncGenerator<object> {
    const integers = ['time', ...this.series.filter((_, at) => typeOfSeries(at) === 'INT64')];
    const asNumbers = integers.map((name) => `${name}::double as ${name}`);
    const result = await this.connection.stream(`select * replace (${asNumbers.join()}) from readings`);
    for await (const rows of result.yieldRowObjects()) yield* rows;
  }
}
