import { fileOver } from '../../packages/backup-core/test/formats/conformance.js';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Batch } from '../../packages/backup-core/src/model/batch.js';
import { valueAt } from '../../packages/backup-core/src/model/column.js';
import { hasCode } from '../../packages/backup-core/src/util/errors.js';
import { seriesPath } from '../../packages/backup-core/src/model/path.js';
import {
  batchOf,
  lookUp,
  cellText,
  pointsOf,
  readTsFile,
  tsFileOf,
} from '../../packages/backup-core/test/formats/tsfile/support.js';
import { mavenClasspath } from '../../tools/src/servers/maven.js';
import { iotdbClasspath, tempFolder } from '../support/servers.js';
import { java } from './tsfile/java.js';
import { tableSample, treeSample } from './tsfile/samples.js';

const source = (name: string) => fileURLToPath(new URL(`tsfile/${name}.java`, import.meta.url));
const ENCODINGS = 'PLAIN DICTIONARY RLE TS_2DIFF GORILLA_V1 GORILLA ZIGZAG CHIMP SPRINTZ RLBE'.split(' ');
const COMPRESSORS = ['UNCOMPRESSED', 'SNAPPY', 'GZIP', 'LZ4', 'ZSTD', 'LZMA2'];

/** The lines that Library.java prints for some rows. */
function listing(batches: Batch[]): string[] {
  const bits = (value: number) => new BigInt64Array(Float64Array.of(Number.isNaN(value) ? NaN : value).buffer)[0];
  const lines = batches.flatMap(({ entity, times, columns }) =>
    Array.from(times).flatMap((time, row) => {
      const tags = columns.filter((_, index) => entity.columns[index].role).map((column) => valueAt(column, row));
      while (tags.at(-1) === null) tags.pop();
      return entity.columns.flatMap(({ name, role }, index) => {
        const column = columns[index];
        if (role || column.nulls?.[row]) return [];
        const path =
          entity.kind === 'device'
            ? seriesPath(entity.name, name)
            : [entity.table, ...tags, name].map(String).join('.');
        const isFloat = column.type === 'FLOAT' || column.type === 'DOUBLE';
        return `${path} ${time} ${isFloat ? bits(column.values[row]) : cellText(column, row)}`;
      });
    }),
  );
  return lines.sort();
}

describe.each([
  { version: '2.0.12', encodings: [...ENCODINGS, 'CAMEL'] },
  { version: '2.0.1-beta', encodings: [...ENCODINGS, 'REGULAR'] },
] as const)('the library of IoTDB $version', ({ version, encodings }) => {
  const folder = tempFolder();
  const bytesOf = (name: string) => readFileSync(join(folder, `${name}.tsfile`));
  const listed = (name: string) =>
    readFileSync(join(folder, `${name}.tsfile.txt`), 'utf8')
      .split('\n')
      .slice(0, -1)
      .sort();
  // The older library cannot open a table whose time column has a name of its own.
  const tables = tableSample('db').filter(({ entity }) => version === '2.0.12' || entity.name !== 'db.many');
  const ours = { tree: treeSample('db'), tables };

  beforeAll(async () => {
    for (const [name, batches] of Object.entries(ours))
      writeFileSync(join(folder, `${name}.tsfile`), await tsFileOf(batches));
    await java(await iotdbClasspath(version), source('Library'), folder);
  });

  test.each(['tree', 'tables'] as const)('finds every point of our file of %s', (name) => {
    expect(listed(name)).toEqual(listing(ours[name]));
  });

  test.each([...encodings, ...COMPRESSORS])(
    'reads its file in %s as we do, who also survive damage to it',
    async (name) => {
      const bytes = bytesOf(name);
      expect(listed(name).length).toBeGreaterThan(1000);
      expect(listing((await readTsFile(bytes)).batches)).toEqual(listed(name));
      for (let round = 1; round <= 25; round++) {
        const changed = Buffer.from(bytes);
        changed[(round * 2_654_435_761) % bytes.length] ^= 1 << (round % 8);
        await readTsFile(changed).catch((error) => {
          if (!hasCode(error, 'DAMAGED')) throw error;
        });
      }
    },
  );
});

test('a file of version 3 is read', async () => {
  const file = join(tempFolder(), 'old.tsfile');
  await java(await mavenClasspath('tsfile-0.13.4', ['org.apache.iotdb:tsfile:0.13.4']), source('Version3'), file);
  const { entities, batches } = await readTsFile(readFileSync(file));
  const columns = [
    { name: 'n', type: 'INT64' },
    { name: 'x', type: 'DOUBLE' },
  ] as const;
  const expected = Array.from({ length: 300 }, (_, at) => {
    const rows = [0, 1, 2].map((time) => [time, 2n ** 63n - 1n - BigInt(at), time / 7]);
    return batchOf({ kind: 'device', name: `root.old.d${at}`, aligned: at % 2 === 1, columns }, rows);
  });
  expect(pointsOf(batches)).toEqual(pointsOf(expected));
  expect(
    pointsOf(
      await lookUp(
        [fileOver(readFileSync(file))],
        'root.old',
        expected.map(({ entity }) => entity),
      ),
    ),
  ).toEqual(pointsOf(expected));
  expect(entities).toMatchObject(
    expected.map(({ entity }) => entity).sort((one, other) => (one.name < other.name ? -1 : 1)),
  );
});
