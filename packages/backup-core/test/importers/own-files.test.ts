import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { avroFormat } from '../../src/formats/avro/avro-format.js';
import { csvFormat } from '../../src/formats/csv/csv-format.js';
import { jsonFormat } from '../../src/formats/json/json-format.js';
import { parquetFormat } from '../../src/formats/parquet/parquet-format.js';
import { sqlFormat } from '../../src/formats/sql/sql-format.js';
import { ownFileOf } from '../../src/importers/rows/own-files.js';
import { type Batch, projectBatch, takeBatchRows } from '../../src/model/batch.js';
import { rowsWhere } from '../../src/model/column-rows.js';
import { anyBatchOf, anyDevice, plainBatch } from '../support/arbitraries.js';
import { deviceBatch } from '../support/device-batch.js';
import { crlf, load, ourFile, seriesOf } from './support.js';

function withoutEmptyRows(batch: Batch): Batch {
  return takeBatchRows(
    batch,
    rowsWhere(batch.times.length, (row) => batch.columns.some(({ nulls }) => !nulls?.[row])),
  );
}

describe.each([
  ['CSV', csvFormat, false],
  ['JSON', jsonFormat, false],
  ['SQL', sqlFormat, true],
  ['Avro', avroFormat, true],
  ['Parquet', parquetFormat, true],
])('a file out of a %s backup', (name, format, hasTypes) => {
  test('is exact, given the types that it does not hold', async () => {
    // A header cannot tell these from a declaration, and the server has no series called time.
    const devices = anyDevice.filter(({ columns }) =>
      columns.every((column) => !/^time(stamp)?$|\(/i.test(column.name)),
    );
    const batches = devices.chain((device) => anyBatchOf(device)).map(withoutEmptyRows);
    await fc.assert(
      fc.asyncProperty(
        batches.filter(({ times }) => times.length > 0),
        async (batch) => {
          const options = {
            onTarget: hasTypes ? [] : [batch.entity],
            timeFormat: hasTypes && name !== 'SQL' ? undefined : 'ms',
            dialect: name === 'CSV' ? 'standard' : undefined,
          };
          const { batches: read } = await load({ [`1${format.extension}`]: await ourFile(format, batch) }, options);
          expect(read.map((each) => plainBatch(projectBatch(each, batch.entity)))).toEqual([plainBatch(batch)]);
        },
      ),
      { seed: 11, numRuns: 60 },
    );
  });

  test('has the right values with no help', async () => {
    const batch = deviceBatch({
      INT64: [2n ** 53n + 1n, null],
      DOUBLE: [-0, Infinity],
      TEXT: ['007', '=a,"b"'],
      DATE: [20240229, null],
    });
    expect(await seriesOf({ [`1${format.extension}`]: await ourFile(format, batch) })).toEqual({
      'root.d.int64 INT64': [[0, 2n ** 53n + 1n]],
      'root.d.double DOUBLE': [
        [0, -0],
        [1, Infinity],
      ],
      'root.d.text TEXT': [
        [0, '007'],
        [1, '=a,"b"'],
      ],
      'root.d.date DATE': [[0, 20240229]],
    });
  });

  test('keeps its table', async () => {
    const { times, columns } = deviceBatch({ STRING: ['a', 'b'], INT64: [1n, 2n] }, [5n, 5n]);
    const schema = [
      { name: 'id', type: 'STRING', role: 'tag' },
      { name: 'n', type: 'INT64' },
    ] as const;
    const entity = {
      kind: 'table',
      name: 'db.t',
      database: 'db',
      table: 't',
      timeColumn: 'time',
      columns: schema,
    } as const;
    const options = hasTypes ? {} : { types: 'id=TAG', table: name === 'CSV' ? 'db.t' : undefined };
    expect(
      await seriesOf({ [`1${format.extension}`]: await ourFile(format, { entity, times, columns }) }, options),
    ).toEqual({
      'db.t.id tag': [
        [5, 'a'],
        [5, 'b'],
      ],
      'db.t.n INT64': [
        [5, 1n],
        [5, 2n],
      ],
    });
  });
});

test('a folder of refused rows names its own devices, tables and types', async () => {
  const files = {
    'CAUSES.log': 'rows.csv: refused',
    'rows.csv': crlf('Time,root.a.d.n(INT32),root.a.d.t(TEXT)', '1,5,"C:\\new"'),
    'db.t.csv': crlf('time,id(STRING TAG),b(BLOB)', '1,"\'=a",\\x00\\xFF', '1,,""'),
  };
  expect(await seriesOf(files)).toEqual({
    'root.a.d.n INT32': [[1, 5]],
    'root.a.d.t TEXT': [[1, 'C:\\new']],
    'db.t.id tag': [[1, '=a']],
    'db.t.b BLOB': [
      [1, Buffer.of(0, 255)],
      [1, Buffer.alloc(0)],
    ],
  });
});

test.each([
  '{"kind":"device"',
  '{"kind":"device","name":"root.a.d","columns":[["v"]]}',
  '{"kind":"device","name":"root.a.d","columns":[["v","INT33"]]}',
  '{"kind":"device","name":"root.a.d","aligned":"no","columns":[]}',
])('the description %s is refused', (json) => {
  const file = { description: json, ourNames: () => [] };
  expect(() => ownFileOf(file, [], { notify: () => undefined })).toThrow('description of itself is damaged');
});
