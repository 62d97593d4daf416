import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { sqlFormat } from '../../src/formats/sql/sql-format.js';
import { BackupError } from '../../src/util/errors.js';
import { deviceBatch } from '../support/device-batch.js';
import { container, crlf, javaStrings, type Options, ourFile, seriesOf, STRUCTURE_HEADER } from './support.js';
import { avroFile, parquetFile } from './typed-files.js';

const RUNS = Number(process.env.MUTATION_RUNS ?? 80);
const device = 'root.a.d';
const columns = [
  ['1', '2', '3'],
  ['"a"', null, '"a"'],
];

interface Sample {
  file: string;
  bytes: string | Buffer;
  options?: Options;
  /** Puts mutated bytes where no checksum guards them. */
  wrap?: (bytes: Buffer) => Promise<Buffer>;
}

const SAMPLES: Record<string, Sample> = {
  'loose CSV': {
    file: 'a.csv',
    bytes: 'Title\ntime;x;t\n25/03/2024 1:05 PM;1.234,5;"a;""b"""\n2024-03-26;n/a;c\n',
    options: { device },
  },
  'official CSV': {
    file: 'a.csv',
    bytes: crlf('Time,Device,t(TEXT),`b`', '1,root.a.d,"a\\,"b"",0x00', '2,root.a.`e`,"",'),
  },
  'structure file': {
    file: 'TIMESERIES_STRUCTURE.STRUCTURE',
    bytes: crlf(STRUCTURE_HEADER, '"root.a."b.c".s","x","root.a","INT32","RLE","GZIP","{"k":"v"\\,"l":"w"}",,"true"'),
  },
  'legacy SQL': {
    file: '1.sql',
    bytes: crlf(
      ' insert into root.a.d(time,t,n)  values (1,"a",b",1);',
      ' insert into root.a.d(time,t)  aligned  values (2,"");',
    ),
  },
  script: {
    file: 'a.sql',
    bytes: `use db; create table t(id string tag comment 'c', n int32 field) with (ttl=5);\ninsert into t(time,id,n) values (1,'a''b',2),(2,U&'\\0041',null);create timeseries root.a.d.s(x) with datatype=INT32 tags(a=b);`,
  },
  'our SQL': {
    file: '1.sql',
    bytes: await ourFile(sqlFormat, deviceBatch({ TEXT: ['a;'], DATE: [0], BLOB: [Buffer.of(1)] })),
  },
  JSON: {
    file: 'a.json',
    bytes:
      '[{"time":{"$date":"2024-01-01T00:00:00Z"},"a":{"b":[1,"\\u00e9"]},"n":{"$numberLong":"5"}},\n{"time":2,"x":-1.5e3}]',
    options: { device },
  },
  container: { file: '1.lz4.bin', bytes: await container('LZ4', ['root.a.d.t'], [columns, columns]) },
  'Java strings': {
    file: '1.snappy.bin',
    bytes: javaStrings(['"é🚜"', null, '"é🚜"']),
    wrap: (bytes) => container('SNAPPY', ['root.a.d.t'], [[columns[0], bytes]]),
  },
  Avro: { file: 'a.avro', bytes: await avroFile('null'), options: { device } },
  'Parquet in delta encodings': {
    file: 'a.parquet',
    bytes: readFileSync(new URL('parquet/delta.parquet', import.meta.url)),
    options: { device },
  },
  Parquet: { file: 'a.parquet', bytes: parquetFile('UNCOMPRESSED'), options: { device } },
};

function mutationsOf(bytes: Buffer): fc.Arbitrary<Buffer> {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('"\'`\\,;()[]{}\n\r.0 '), 0x7f, 0xff));
  const edit = fc.tuple(
    fc.noBias(fc.nat(bytes.length)),
    fc.constantFrom(0, 1, 1, 1, 5, Infinity),
    fc.array(byte, { maxLength: 2 }),
  );
  return fc.array(edit, { minLength: 1, maxLength: 2 }).map((edits) =>
    edits.reduce((held, [at, removed, added]) => {
      const end = at + (removed === 1 ? added.length : removed);
      return Buffer.concat([held.subarray(0, at), Buffer.from(added), held.subarray(end)]);
    }, bytes),
  );
}

/** Undefined for a refusal, which must be one that the library foresees. */
async function outcome(file: string, bytes: Buffer, options: Options | undefined) {
  try {
    return await seriesOf({ [file]: bytes }, options);
  } catch (error) {
    if (!(error instanceof BackupError)) throw error;
    expect(['DAMAGED', 'USAGE']).toContain(error.code);
    return undefined;
  }
}

const valuesOf = (series: Awaited<ReturnType<typeof seriesOf>>) =>
  Object.values(series).flatMap((points) => points.map(([, value]) => value));

const textLength = (values: unknown[]) => values.filter((value) => typeof value === 'string').join('').length;

test.each(Object.entries(SAMPLES))(
  'a mutated %s gives a typed error, or data that it has the bytes for',
  async (_, { file, bytes, options, wrap }) => {
    const run = async (content: Buffer, tolerant: boolean) =>
      outcome(file, wrap ? await wrap(content) : content, { ...options, tolerant });
    const whole = await run(Buffer.from(bytes), false);
    expect(whole).toBeDefined();
    const mostPoints = valuesOf(whole!).length + 2;
    // In a text file, a lost quote can turn any part of it into a value.
    const mostText = /\.(?:parquet|avro|bin)$/.test(file) ? 2 * textLength(valuesOf(whole!)) + 64 : bytes.length;
    await fc.assert(
      fc.asyncProperty(mutationsOf(Buffer.from(bytes)), fc.boolean(), async (mutated, tolerant) => {
        const values = valuesOf((await run(mutated, tolerant)) ?? {});
        expect(values.length).toBeLessThanOrEqual(mostPoints);
        expect(textLength(values)).toBeLessThanOrEqual(mostText);
      }),
      { seed: 5, numRuns: RUNS, endOnFailure: true },
    );
  },
);

test('a mutated file that has a checksum gives the right data or none', async () => {
  const bytes = gzipSync('time,v\n1,1.5\n2,2.5\n');
  await fc.assert(
    fc.asyncProperty(mutationsOf(bytes), async (mutated) => {
      const series = await outcome('a.csv.gz', mutated, { device });
      if (series)
        expect(series).toEqual({
          'root.a.d.v DOUBLE': [
            [1, 1.5],
            [2, 2.5],
          ],
        });
    }),
    { seed: 5, numRuns: RUNS },
  );
});
