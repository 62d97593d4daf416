import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parquetMetadata, parquetSchema } from 'hyparquet';
import { ColumnCursor } from '../../src/importers/readers/parquet/parquet-cursor.js';
import { byteRangeOf, columnsOf, pathsOf } from '../../src/importers/readers/parquet/parquet-layout.js';
import { PageSource } from '../../src/importers/readers/parquet/parquet-page-input.js';
import { ColumnPages } from '../../src/importers/readers/parquet/parquet-pages.js';
import { openParquet } from '../../src/importers/readers/parquet/parquet-reader.js';
import { cellsOf } from '../../src/importers/readers/parquet/parquet-values.js';
import { variantOf } from '../../src/importers/readers/parquet/parquet-variant.js';
import { CellRun, instantKind, isDecimal } from '../../src/importers/rows/cell-run.js';
import { setDecimal, setStoredDecimal } from '../../src/importers/rows/typed-cells.js';
import { RUN_BYTES } from '../../src/importers/rows/typed-rows.js';
import { cellText } from '../../src/importers/values/cell-conversion.js';
import { columnOf, wordsOf } from '../../src/model/column.js';
import { collect } from '../../src/util/async.js';
import { duckDbFile } from './duckdb-file.js';
import { failure, fileOf, type Files, seriesOf } from './support.js';
import { avroRecords } from './typed-files.js';

const device = 'root.a.d';
const DECIMAL = { type: 'bytes', logicalType: 'decimal', precision: 18, scale: 4 };

const twosComplement = (value: bigint, bytes: number = 8) =>
  Buffer.from(
    BigInt.asUintN(8 * bytes, value)
      .toString(16)
      .padStart(2 * bytes, '0'),
    'hex',
  );
const parquet = async (query: string, options?: string): Promise<Files> => ({
  'a.parquet': await duckDbFile(query, options),
});
const avro = (...input: Parameters<typeof avroRecords>): Files => ({ 'a.avro': avroRecords(...input) });

describe('decimals', () => {
  test('of any size and scale have their digits, and the double that those spell', () => {
    const unscaled = fc
      .tuple(fc.integer({ min: 0, max: 20 }), fc.bigInt(-(10n ** 20n), 10n ** 20n), fc.nat(18))
      .map(([cut, digits, zeros]) => (digits / 10n ** BigInt(cut)) * 10n ** BigInt(zeros));
    fc.assert(
      fc.property(unscaled, fc.nat(45), (value, scale) => {
        const run = new CellRun();
        run.reserve(2);
        setStoredDecimal(run, 0, twosComplement(value, 17), 0, 17, scale);
        const isLong = BigInt.asIntN(64, value) === value;
        if (isLong) setDecimal(run, 1, wordsOf(BigInt64Array.of(value)), 0, scale);
        for (const cell of isLong ? [0, 1] : [0]) {
          const text = cellText(run.cellAt(cell)!);
          expect(text).toMatch(new RegExp(`^-?(?:0|[1-9]\\d*)${scale > 0 ? `\\.\\d{${scale}}` : ''}$`));
          expect(BigInt(text.replace('.', ''))).toBe(value);
          if (isDecimal(run.kinds[cell])) expect(run.doubles[cell]).toBe(Number(text));
        }
      }),
      { seed: 3, numRuns: 2000 },
    );
  });

  const [long, short] = [723456789012345671n, 15000n];
  const record = (time: number, value: bigint) => {
    const v = twosComplement(value);
    return { time, v, small: twosComplement(short), list: [v], map: { k: v } };
  };

  describe.each([
    [
      'Parquet',
      (ignored: string) =>
        parquet(
          `select * exclude (${ignored}) from (select time, v::decimal(18,4) v, 1.5::decimal(38,18) small, [v::decimal(18,4)] list, map {'k': v::decimal(18,4)} "map" from (values (1, 72345678901234.5671), (2, 1.5)) t(time, v))`,
        ),
    ],
    [
      'Avro',
      async (ignored: string) => {
        const fields = {
          time: 'long',
          v: DECIMAL,
          small: DECIMAL,
          list: { type: 'array', items: DECIMAL },
          map: { type: 'map', values: DECIMAL },
        };
        return avro(Object.fromEntries(Object.entries(fields).filter(([name]) => name !== ignored)), [
          record(1, long),
          record(2, short),
        ]);
      },
    ],
  ])('in %s', (_, filesWithout) => {
    const digits = [
      [1, '72345678901234.5671'],
      [2, '1.5000'],
    ];
    const plain = {
      'root.a.d.v TEXT': digits,
      'root.a.d.small DOUBLE': [
        [1, 1.5],
        [2, 1.5],
      ],
    };

    test('keep the digits that a double would merge, in lists and maps too', async () => {
      expect(await seriesOf(await filesWithout('map'), { device })).toEqual({
        ...plain,
        'root.a.d.list TEXT': [
          [1, '[72345678901234.5671]'],
          [2, '[1.5000]'],
        ],
      });
      expect(await seriesOf(await filesWithout('list'), { device })).toEqual({
        ...plain,
        'root.a.d.map.k TEXT': digits,
      });
    });
  });
});

describe.each([
  [
    'Parquet',
    () =>
      parquet(
        `from (values (date '1970-01-02', time '00:00:00.012', 'a', 1.5, 'ok'), (date '1970-01-02', time '00:00:00.012', 'b.c', -999.0, 'n/a'), (date '1970-01-02', time '13:05:09', 'b.c', 2.5, 'bad')) t("Date", "Time", point, reading, status)`,
      ),
  ],
  [
    'Avro',
    async () => {
      const fields = {
        Date: { type: 'int', logicalType: 'date' },
        Time: { type: 'int', logicalType: 'time-millis' },
        point: 'string',
        reading: ['null', 'double'],
        status: 'string',
      };
      return avro(fields, [
        { Date: 1, Time: 12, point: 'a', reading: 1.5, status: 'ok' },
        { Date: 1, Time: 12, point: 'b.c', reading: -999, status: 'n/a' },
        { Date: 1, Time: 47_109_000, point: 'b.c', reading: 2.5, status: 'bad' },
      ]);
    },
  ],
])('%s in long form, with a date and a time of day', (_, files) => {
  const [early, late] = [86_400_012, 133_509_000];

  test.each(['Date,Time', undefined])('is read with the time column %s', async (timeColumn) => {
    const options = { device, timeColumn, seriesColumn: 'point', valueColumn: 'reading', nullWords: ['-999'] };
    expect(await seriesOf(await files(), options)).toEqual({
      'root.a.d.a DOUBLE': [[early, 1.5]],
      'root.a.d.b.c DOUBLE': [[late, 2.5]],
    });
  });

  test('may have several values, and words for no value', async () => {
    const options = { device, seriesColumn: 'point', valueColumn: 'reading,status', nullWords: ['N/A'] };
    expect(await seriesOf(await files(), options)).toEqual({
      'root.a.d.a.reading DOUBLE': [[early, 1.5]],
      'root.a.d.a.status TEXT': [[early, 'ok']],
      'root.a.d.b.c.reading DOUBLE': [
        [early, -999],
        [late, 2.5],
      ],
      'root.a.d.b.c.status TEXT': [[late, 'bad']],
    });
  });

  test('is not poured into one series', async () => {
    await expect(seriesOf(await files(), { device })).rejects.toMatchObject(
      failure('DAMAGED', /long form/, /--series-column point/),
    );
  });
});

test('a null word matches a stored integer of any size, and not its neighbours', async () => {
  const rows = '(1, 4294967295), (2, 4294967294), (3, 9223372036854775807), (4, 9223372036854775806), (5, -9999999999)';
  const files = await parquet(`select time::bigint as time, v::bigint as v from (values ${rows}) t(time, v)`);
  const nullWords = ['4294967295', '9223372036854775807', '-9999999999.0', 'NaN', '0.5'];
  expect(await seriesOf(files, { device, nullWords })).toEqual({
    'root.a.d.v INT64': [
      [2, 4294967294n],
      [4, 9223372036854775806n],
    ],
  });
});

test('an Avro record that is null leaves its own cells empty, and no others', async () => {
  const motor = { type: 'record', name: 'm', fields: ['a', 'b'].map((name) => ({ name, type: 'int' })) };
  const fields = { time: 'long', motor: ['null', motor], state: { type: 'enum', name: 'e', symbols: ['on', 'off'] } };
  const records = [
    { time: 1, motor: null, state: 'off' },
    { time: 2, motor: { a: 3, b: -4 }, state: 'on' },
  ];
  expect(await seriesOf(avro(fields, records), { device })).toEqual({
    'root.a.d.motor.a INT32': [[2, 3]],
    'root.a.d.motor.b INT32': [[2, -4]],
    'root.a.d.state TEXT': [
      [1, 'off'],
      [2, 'on'],
    ],
  });
});

describe('Parquet', () => {
  test('lists, objects and maps are put together with their nulls', async () => {
    const query = `from (values (1, [{a: [1, null], m: map {'__proto__': timestamp_ns '1970-01-01 00:00:00.000000001'}}, null], {l: []::int[]}),
      (2, [{a: null, m: map {}}], null), (3, null, {l: [7]})) t(time, list, object)`;
    expect(await seriesOf(await parquet(query), { device })).toEqual({
      'root.a.d.list TEXT': [
        [1, '[{"a":[1,null],"m":{"__proto__":"1970-01-01T00:00:00.000000001"}},null]'],
        [2, '[{"a":null,"m":{}}]'],
      ],
      'root.a.d.object.l TEXT': [
        [1, '[]'],
        [3, '[7]'],
      ],
    });
  });

  test('a VARIANT keeps its values, whether or not the writer gave them columns', async () => {
    const object = `{d: -72345678901234.5671::decimal(18,4), w: 1e20::decimal(38,2), zero: 0, f: 0.5::float, x: 0.1::double, yes: true,
      day: date '2024-02-29', t: timestamp '1970-01-01 00:00:00.000001', s: 'é', long: repeat('y', 70), b: '\\xFF'::blob, n: -300::smallint}`;
    const json =
      '{"b":"0xff","d":-72345678901234.5671,"day":"2024-02-29","f":0.5,' +
      `"long":"${'y'.repeat(70)}","n":-300,"s":"é","t":"1970-01-01T00:00:00.000001000","w":100000000000000000000.00,"x":0.1,"yes":true,"zero":0}`;
    const membersOf = (text: unknown) => String(text).slice(2, -2).split(',').sort();
    for (const others of ['', `union all select i, 'text'::variant from range(2, 9) r(i)`]) {
      const series = await seriesOf(await parquet(`select 1 as time, [${object}]::variant v ${others}`), { device });
      expect(membersOf(series['root.a.d.v TEXT'][0][1])).toEqual(membersOf(`[${json}]`));
    }
  });

  test.each([
    [[0x03, 3, 0, 0, 0, 9, 0x18, 0, 0, 0, 0, 0, 0, 0, 0], /values that overlap/],
    [[0x03, 1, 5, 1, 0], /too few bytes/],
    [[0x02, 1, 0, 0, 1, 0], /field without a name/],
  ])('the VARIANT %j is refused', (bytes, fault) => {
    const blob = (value: number[]) => ({ type: 'BLOB', value: Buffer.from(value) }) as const;
    expect(() =>
      variantOf(
        new Map([
          ['metadata', blob([1, 0, 0])],
          ['value', blob(bytes)],
        ]),
      ),
    ).toThrow(fault);
  });

  test('differences of every width add up, and wrap around', async () => {
    const values = Array.from(
      { length: 3000 },
      (_, at) => BigInt.asIntN(64, BigInt(at) ** 9n * 7919n) >> BigInt(63 - Math.min(at >> 5, 63)),
    );
    const query = `select generate_subscripts(l, 1) as time, unnest(l) v from (select [${values.map((value) => `'${value}'`).join()}]::bigint[] l)`;
    const files = await parquet(query, 'parquet_version v2, dictionary_size_limit 1');
    const [, column] = columnsOf(parquetMetadata(new Uint8Array(files['a.parquet'] as Buffer).buffer).row_groups[0]);
    expect(column.encodings).toContain('DELTA_BINARY_PACKED');
    expect((await seriesOf(files, { device }))['root.a.d.v INT64'].map(([, value]) => value)).toEqual(values);
  });

  test('an INT96 is nanoseconds, or microseconds in a year that those cannot reach', () => {
    const int96 = (day: number, nanos: bigint) =>
      Buffer.concat([twosComplement(BigInt(day), 4), twosComplement(nanos)]).reverse();
    const stored = columnOf('BLOB', [int96(2_440_587, 86_399_999_999_999n), int96(5_373_484, 1000n)]);
    const { kinds, words } = cellsOf(stored, { name: 't', type: 'INT96' }, false);
    expect([...kinds]).toEqual([instantKind('ns', false), instantKind('us', false)]);
    expect([...new BigInt64Array(words.buffer)]).toEqual([-1n, BigInt(Date.UTC(9999, 11, 31)) * 1000n + 1n]);
  });

  test('a page that cannot be held whole gives the same values in parts', async () => {
    const bytes = await duckDbFile(
      `select nullif(i % 7, 0) n, 'text ' || i t, repeat('x', i % 3) coded, range(i % 4) list from range(500) r(i)`,
    );
    const metadata = parquetMetadata(new Uint8Array(bytes).buffer);
    const paths = pathsOf(parquetSchema(metadata));
    for (const [at, column] of columnsOf(metadata.row_groups[0]).entries()) {
      const read = async (memory: number) => {
        const source = new PageSource(fileOf('a.parquet', bytes), byteRangeOf(column), memory);
        const pages = new ColumnPages({ column, path: paths[at], rows: 500, source, isOurs: false });
        const cursor = new ColumnCursor(pages, { left: 0, partBytes: memory });
        await cursor.load();
        const { ready } = cursor;
        const { cells, ...levels } = await cursor.takeRows(500);
        return { ready, values: { ...levels, cells: levels.definitions.map((_, cell) => cells.cellAt(cell)) } };
      };
      const [whole, inParts] = [await read(1 << 20), await read(200)];
      expect([whole.ready >= 500, inParts.ready < 20]).toEqual([true, true]);
      expect(inParts.values).toEqual(whole.values);
    }
  });

  test('a long text in a dictionary counts for each of its rows, and so ends a run', async () => {
    const bytes = await duckDbFile(`select i as time, repeat('x', 10000) t from range(3000) r(i)`);
    const reader = openParquet(fileOf('a.parquet', bytes), { device, notify: () => undefined });
    const runs = await collect(reader.runs(() => undefined));
    expect(runs.reduce((sum, run) => sum + run.rows, 0)).toBe(3000);
    expect(runs.filter(({ rows, size }) => rows * 10_000 > Math.min(size, RUN_BYTES))).toEqual([]);
  });
});
