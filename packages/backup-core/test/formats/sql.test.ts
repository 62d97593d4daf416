import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { sqlFormat } from '../../src/formats/sql/sql-format.js';
import type { Batch } from '../../src/model/batch.js';
import type { Entity } from '../../src/model/entity.js';
import { anyBatch, plainBatch } from '../support/arbitraries.js';
import { deviceBatch } from '../support/device-batch.js';
import { describeFormat, encodeFile } from './conformance.js';

const SETTINGS = { precision: 'ms' } as const;
const INSERT_TEXT = 'INSERT INTO root.`d`(time,`text`) VALUES ';

describeFormat('SQL', sqlFormat);
describeFormat('nanosecond SQL', sqlFormat, { precision: 'ns' });

async function encode(batch: Batch) {
  const { bytes, blocks, escapes } = await encodeFile(sqlFormat, [batch], SETTINGS);
  expect(plainBatch(await sqlFormat.decode(blocks[0], SETTINGS))).toEqual(plainBatch(batch));
  return { lines: bytes.toString().trimEnd().split('\n'), block: blocks[0], escapes };
}

test('SQL creates the series, and then inserts', async () => {
  const batch = deviceBatch({ TEXT: ["it's \\", 'null', null], FLOAT: [1, NaN, -0], BLOB: ['A', '', null] });
  const { lines, escapes } = await encode({ ...batch, entity: { ...batch.entity, aligned: true } as Entity });
  expect(lines).toEqual([
    'CREATE ALIGNED TIMESERIES root.`d`(`text` TEXT, `float` FLOAT, `blob` BLOB);',
    "INSERT INTO root.`d`(time,`text`,`float`,`blob`) ALIGNED VALUES (0,'it''s \\',1.0,X'41'),(1,'null',NaN,X''),(2,null,-0.0,null);",
  ]);
  expect(escapes).toBe(0);
});

test.each([
  ['a;b', 'pct:a%3Bb'],
  ['é\n5%', 'pct:é%0A5%25'],
  ['pct:%41', 'pct:pct:%2541'],
  [Buffer.of(0x61, 0xff), 'pct:a%FF'],
])('the tree dialect has %j as %j', async (text, escaped) => {
  const { lines, escapes } = await encode(deviceBatch({ TEXT: [text] }));
  expect([lines[1], escapes]).toEqual([`${INSERT_TEXT}(0,'${escaped}');`, 1]);
});

test('a row that no insert can hold is carried by a query, and each escape counts once', async () => {
  const batch = deviceBatch({ DOUBLE: [Infinity, 1], DATE: [5, 20240229], TEXT: [';', 'a'] }, [1n, 10n ** 13n + 1n]);
  const { lines, escapes } = await encode(batch);
  expect(lines.slice(3)).toEqual([
    "SHOW DEVICES root.`d` WHERE DEVICE CONTAINS '(1,1e999,5,''pct:%3B'')';INSERT INTO root.`d`(time,`double`,`date`,`text`) VALUES (1,null,null,'pct:%3B');",
    "SHOW DEVICES root.`d` WHERE DEVICE CONTAINS '(10000000000001,1.0,''2024-02-29'',''a'')';",
  ]);
  expect(escapes).toBe(4);
});

test('a long block is many inserts of moderate size', async () => {
  const { lines } = await encode(deviceBatch({ TEXT: Array<string>(2000).fill('running') }));
  expect(lines.length).toBeLessThan(20);
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(5000);
});

test('cut where the CLI cuts, a file is whole statements of our own, whatever the names and text', async () => {
  const property = fc.asyncProperty(anyBatch, async (batch) => {
    const { bytes } = await encodeFile(sqlFormat, [batch], SETTINGS);
    for (const statement of bytes.toString().split(/;\n?/).slice(0, -1)) {
      expect(statement).not.toMatch(/[^\t -~\x80-\uffff]/);
      const outsideQuotes = statement.replace(/'[^']*'|"[^"]*"|`[^`]*`/g, '');
      expect(outsideQuotes).toMatch(/^(?:SET|CREATE|INSERT|SHOW|SELECT) [\w .,()=&+-]*$/);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 100, endOnFailure: true });
});

test.each([
  'DROP DATABASE root.**;\n',
  `${INSERT_TEXT}(0,'a');\nDROP DATABASE root.**;\n`,
  "INSERT INTO root.`e`(time,`text`) VALUES (0,'a');\n",
  ...["(0,'a')", "(0,'a'),(1,'b');\n", '(0);\n', '(0,1);\n', "(null,'a');\n", "(0,'a','b');\n", "(0,'pct:%4');\n"].map(
    (rows) => INSERT_TEXT + rows,
  ),
])('the SQL block %j is damaged', async (text) => {
  const { block } = await encode(deviceBatch({ TEXT: ['a'] }));
  expect(() => sqlFormat.decode({ ...block, bytes: Buffer.from(text) }, SETTINGS)).toThrow(
    expect.objectContaining({ code: 'DAMAGED' }),
  );
});
