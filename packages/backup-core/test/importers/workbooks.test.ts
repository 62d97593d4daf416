import { describe, expect, test } from '@jest/globals';
import { failure, load, type Options } from './support.js';
import {
  bookOf,
  type BookOptions,
  CLOCK,
  DATE,
  DAYS,
  DURATION,
  ENERGY,
  MOMENT,
  OWN_CLOCK,
  OWN_MOMENT,
  raw,
  styled,
  type WrittenCell,
} from './workbook-files.js';

const MAY_14 = 45_426;
const at = (clock: string) => Date.parse(`2024-05-14T${clock}Z`);
const SHEET = 'xl/worksheets/sheet1.xml';

const loadBook = (book: Buffer, options?: Options) => load({ 'a.xlsx': book }, { device: 'root.a.b', ...options });
const loadRows = (rows: WrittenCell[][], options?: Options, book?: BookOptions) =>
  loadBook(bookOf({ Data: rows }, book), options);

/** The type and the values of a sheet's one column. */
async function columnOf(cells: WrittenCell[], options?: Options, book?: BookOptions) {
  const { series, notices } = await loadRows([['time', 'v'], ...cells.map((cell, row) => [row, cell])], options, book);
  const [[key, points]] = Object.entries(series);
  const values = points.map(([, value]) => (value instanceof Uint8Array ? Buffer.from(value).toString() : value));
  return { type: key.split(' ')[1], values, notices };
}

async function timesOf(cells: WrittenCell[], book?: BookOptions) {
  const { series } = await loadRows([['Time', 'v'], ...cells.map((cell) => [cell, 1])], {}, book);
  return series['root.a.b.v INT64'].map(([time]) => time);
}

describe('values', () => {
  test('a number is the stored one, whatever its format shows', async () => {
    const cells = [styled(0, '21.100000000000001'), styled(DAYS, 0.256), styled(ENERGY, '1.5E-7'), 0.1 + 0.2, null, 3];
    expect(await columnOf(cells)).toMatchObject({ type: 'DOUBLE', values: [21.1, 0.256, 1.5e-7, 0.1 + 0.2, 3] });
    expect(await columnOf([styled(0, '9007199254740993')])).toMatchObject({ values: [9007199254740993n] });
    expect(await columnOf([true, false])).toMatchObject({ type: 'BOOLEAN', values: [true, false] });
  });

  test.each(['DOUBLE', 'FLOAT'])('a stored 1.234 is no thousand beside decimal commas, in a %s', async (type) => {
    const { values } = await columnOf([1.125, '2,5'], { dialect: 'decimal-comma', types: `v=${type}` });
    expect(values).toEqual([1.125, 2.5]);
  });

  test('a text stays text, unless --types says otherwise', async () => {
    const texts = ['007', '1.10', '1e5', '2,5', 'true', ' a ', 'None'];
    expect(await columnOf(texts)).toMatchObject({ type: 'TEXT', values: texts });
    expect(await columnOf(['42'])).toMatchObject({ type: 'TEXT', notices: expect.stringMatching(/B2.*--types/) });
    expect(await columnOf(['42'], { types: 'v=INT32' })).toMatchObject({ values: [42] });
    expect(await columnOf([1.5, 'n/a', '--'], { nullWords: ['--'] })).toMatchObject({ type: 'DOUBLE', values: [1.5] });
  });

  test('shared, inline, rich and escaped texts keep their characters', async () => {
    const { values } = await columnOf([
      'say "a<b"\tor\n&',
      raw('t="inlineStr"', '<is><r><t>bo</t></r>\n<r><rPr><b/></rPr><t>ld</t></r><rPh><t>hint</t></rPh></is>'),
      raw('t="inlineStr"', '<is><t>&#128512;&#xE9;\r\n_x000D__x005F_x0041_<![CDATA[&amp;]]></t></is>'),
    ]);
    expect(values).toEqual(['say "a<b"\tor\n&', 'bold', '😀é\n\r_x0041_&amp;']);
  });

  test('a formula gives its result, and an error no value', async () => {
    const cells = [
      raw('', '<f>1+1</f><v>2</v>'),
      raw('t="e"', '<f>1/0</f><v>#DIV/0!</v>'),
      raw('t="str"', '<f>""</f><v/>'),
    ];
    expect(await columnOf([...cells, raw('', '<f t="shared" si="0"/><v>0</v>')])).toMatchObject({
      values: [2n, 0n],
      notices: expect.stringMatching(/such as B3 hold errors/),
    });
  });

  test.each([
    ['<v/>', ''],
    ['<v>0</v>', '<calcPr fullCalcOnLoad="1"/>'],
  ])('a formula that no program has calculated is refused: %s', async (value, properties) => {
    await expect(columnOf([raw('', `<f>1+1</f>${value}`)], {}, { properties })).rejects.toMatchObject(
      failure('DAMAGED', /formula in B2 has never been calculated/),
    );
  });

  test('elements may have prefixes, and cells need not say where they are', async () => {
    const text = (word: string) => `<x:c t="inlineStr"><x:is><x:t>${word}</x:t></x:is></x:c>`;
    const rows = `<x:row>${text('time')}${text('a')}${text('b')}</x:row><x:row><x:c><x:v>1</x:v></x:c><x:c/>${text('on')}</x:row>`;
    const parts = { [SHEET]: `<x:worksheet><x:sheetData>${rows}</x:sheetData></x:worksheet>` };
    expect(Object.keys((await loadRows([], {}, { parts })).series)).toEqual(['root.a.b.b TEXT']);
  });

  test('a sheet of many pieces and many texts is read whole', async () => {
    const texts = Array.from({ length: 5000 }, (_, row) => `é😀 text ${(row * 7) % 4099}`);
    expect((await columnOf(texts)).values).toEqual(texts);
  });
});

describe('times', () => {
  test('are rounded to the millisecond, and whole though the format shows a part', async () => {
    const cells = [
      styled(DATE, MAY_14),
      styled(MOMENT, '45426.340277777774'),
      styled(OWN_MOMENT, MAY_14 + 0.5 + 1.5 / 86_400),
      styled(DATE, MAY_14 + 0.75),
      styled(CLOCK, MAY_14 + 0.875),
      raw('t="d"', '<v>2024-05-14T22:00:00</v>'),
      styled(MOMENT, '45426.999999999'),
    ];
    const clocks = ['00:00', '08:10', '12:00:01.500', '18:00', '21:00', '22:00', '24:00'];
    expect(await timesOf(cells)).toEqual(clocks.map(at));
  });

  test('count from 1900, with its false leap day, or from 1904', async () => {
    expect(await timesOf([styled(DATE, 59), styled(DATE, 61)])).toEqual([Date.UTC(1900, 1, 28), Date.UTC(1900, 2, 1)]);
    await expect(timesOf([styled(DATE, 61), styled(DATE, 60)])).rejects.toThrow(/line 3: "1900-02-29"/);
    const properties = '<workbookPr date1904="1"/>';
    expect(await timesOf([styled(MOMENT, MAY_14 - 1462 + 0.25)], { properties })).toEqual([at('06:00')]);
  });

  test.each([DATE, MOMENT])('a date in style %d is joined with the time of day beside it', async (style) => {
    const clocks = [styled(CLOCK, 0.25), styled(OWN_CLOCK, 0.5 + 0.25 / 86_400), styled(CLOCK, 1)];
    const { series } = await loadRows([
      ['Date', 'Time', 'v'],
      ...clocks.map((clock) => [styled(style, MAY_14), clock, 1]),
    ]);
    expect(series).toEqual({ 'root.a.b.v INT64': ['06:00', '12:00:00.250', '24:00'].map((clock) => [at(clock), 1n]) });
  });

  test('a duration is no date', async () => {
    expect(await columnOf([styled(DURATION, 1.5), styled(CLOCK, -0.25)])).toMatchObject({
      values: ['36:00:00', '-06:00:00'],
    });
    await expect(timesOf([styled(CLOCK, 1.5)])).rejects.toThrow(/there is no date/);
  });
});

test('titles, units and long form are read as in CSV, and lines are the rows of the sheet', async () => {
  const rows = [
    ...Array.from({ length: 100_000 }, () => []),
    ['Report\nof\nMay'],
    ['Time', 'tag', 'value', 'a\nnote'],
    [null, null, 'kW'],
    [styled(MOMENT, MAY_14), 'p', 1.5, 'x\ny'],
    [],
    ['soon', 'p', 2.5],
  ];
  const options = { seriesColumn: 'tag', valueColumn: 'value', ignoreFields: ['a\nnote'] };
  await expect(loadRows(rows, options)).rejects.toThrow(/a\.xlsx: line 100006: "soon"/);
  const { series, bad, notices } = await loadRows(rows, { ...options, tolerant: true });
  expect(series).toEqual({ 'root.a.b.p DOUBLE': [[at('00:00'), 1.5]] });
  expect(bad).toMatchObject([{ line: 100_006, text: Buffer.from('soon\tp\t2.5\t\n') }]);
  expect(notices).toMatch(/header is on line 100002/);
  expect(notices).toMatch(/line 100003, "kW", was passed over as units/);
});

describe('sheets', () => {
  const table = (name: string) => [
    ['time', name],
    [1, 1],
  ];
  const sheets = { Empty: [[raw('s="1"', '')]], 'A & B': table('a'), 'No. 1': table('b') };
  const taken = async (book: Buffer, sheet?: string) => Object.keys((await loadBook(book, { sheet })).series).join();

  test('the one with data is taken, and several are named', async () => {
    expect(await taken(bookOf({ Empty: sheets.Empty, Data: table('a') }))).toBe('root.a.b.a INT64');
    await expect(taken(bookOf(sheets))).rejects.toMatchObject(
      failure('USAGE', /"A & B", "No. 1" have data/, /--sheet/),
    );
  });

  test('--sheet takes a name, or else a number', async () => {
    expect(await taken(bookOf(sheets), 'a & b')).toBe('root.a.b.a INT64');
    expect(await taken(bookOf(sheets), '3')).toBe('root.a.b.b INT64');
    expect(await taken(bookOf({ 0: table('a'), 1: table('b') }), '1')).toBe('root.a.b.b INT64');
    await expect(taken(bookOf(sheets), '4')).rejects.toThrow(/no sheet 4 among "Empty", "A & B", "No. 1"/);
    await expect(load({ 'a.csv': 'time,a\n1,1\n' }, { sheet: '1' })).rejects.toThrow(/--sheet is for Excel/);
  });

  test('a hidden one is left out with a notice, unless it is asked for', async () => {
    const book = bookOf(sheets, { hidden: ['A & B'] });
    const { series, notices } = await loadBook(book);
    expect(Object.keys(series)).toEqual(['root.a.b.b INT64']);
    expect(notices).toMatch(/"A & B" \(hidden\) was left out/);
    expect(await taken(book, '2')).toBe('root.a.b.a INT64');
  });
});

describe('damage', () => {
  const rows = [
    ['time', 'v'],
    [1, 'on'],
    [2, 'off'],
  ];
  const sheetOf = (data: string) => ({ [SHEET]: `<worksheet><sheetData>${data}</sheetData></worksheet>` });

  test('no changed byte and no cut gives other values', async () => {
    const book = bookOf({ Data: rows });
    const { series } = await loadBook(book);
    let refusals = 0;
    for (let at = 4; at < book.length; at += 7) {
      const changed = Buffer.from(book);
      changed[at] ^= 0x10;
      const outcome = await loadBook(changed).catch((error: unknown) => ({ error }));
      if ('error' in outcome) refusals++;
      expect(outcome).toMatchObject('error' in outcome ? { error: { name: 'BackupError' } } : { series });
    }
    expect(refusals).toBeGreaterThan(100);
    await expect(loadBook(book.subarray(0, -30))).rejects.toMatchObject(failure('DAMAGED', /workbook is damaged/));
  });

  test.each([
    [/zip bomb/, sheetOf(' '.repeat(17 << 20))],
    [/does not end/, sheetOf(' '.repeat(5 << 20))],
    [/nested more than 64/, sheetOf('<a>'.repeat(100))],
    [/row 1 follows row 2/, sheetOf('<row r="2"/><row r="1"/>')],
    [/out of place/, sheetOf('<row><c r="ZZZZZZ1"/></row>')],
    [/text that is not there/, sheetOf('<row><c t="s"><v>99</v></c></row>')],
    [/A1 should hold a number/, sheetOf('<row><c><v>x</v></c></row>')],
    [/unexpected end/, { [SHEET]: '<worksheet><sheetData><row>' }],
  ])('a workbook is refused with %s', async (message, parts) => {
    await expect(loadRows(rows, { tolerant: true }, { parts })).rejects.toMatchObject(failure('DAMAGED', message));
  });
});
