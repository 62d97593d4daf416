import { crc32, deflateRawSync } from 'node:zlib';

type Parts = Record<string, string | Buffer>;

/** Null is a missing cell, and an object is a cell's XML. */
export type WrittenCell = string | number | boolean | null | { attributes: string; content: string };

export interface BookOptions {
  /** Inside `<workbook>`, before the sheets. */
  properties?: string;
  hidden?: string[];
  /** Added, or in place of the usual ones. */
  parts?: Parts;
}

/** By the number of a cell's style: a built-in format, or a format's code. */
const FORMATS = [
  0,
  14,
  22,
  21,
  46,
  'dd"."mm"."yy\\ hh:mm;@',
  '[Red]0.0\\ "days"',
  '0.0 kWh',
  '[$-F400]h:mm:ss.000\\ AM/PM',
];
export const [DATE, MOMENT, CLOCK, DURATION, OWN_MOMENT, DAYS, ENERGY, OWN_CLOCK] = [1, 2, 3, 4, 5, 6, 7, 8];

export const raw = (attributes: string, content: string): WrittenCell => ({ attributes, content });
export const styled = (style: number, value: number | string) => raw(`s="${style}"`, `<v>${value}</v>`);

const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');

export function zipOf(parts: Parts): Buffer {
  const [bodies, directory] = [[] as Buffer[], [] as Buffer[]];
  let offset = 0;
  for (const [text, content] of Object.entries(parts)) {
    const [name, plain] = [Buffer.from(text), Buffer.from(content)];
    const packed = deflateRawSync(plain);
    const fields = Buffer.alloc(26);
    fields.writeUInt16LE(20, 0);
    fields.writeUInt16LE(8, 4);
    [crc32(plain), packed.length, plain.length, name.length].forEach((value, at) =>
      fields.writeUInt32LE(value, 10 + 4 * at),
    );
    const place = Buffer.alloc(14);
    place.writeUInt32LE(offset, 10);
    bodies.push(Buffer.from('PK\x03\x04'), fields, name, packed);
    directory.push(Buffer.from('PK\x01\x02\x14\0'), fields, place, name);
    offset += 30 + name.length + packed.length;
  }
  const end = Buffer.alloc(18);
  for (const at of [4, 6]) end.writeUInt16LE(Object.keys(parts).length, at);
  end.writeUInt32LE(Buffer.concat(directory).length, 8);
  end.writeUInt32LE(offset, 12);
  return Buffer.concat([...bodies, ...directory, Buffer.from('PK\x05\x06'), end]);
}

export function linksTo(links: [type: string, target: string][]): string {
  const base = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const each = links.map(([type, to], at) => `<Relationship Id="rId${at}" Type="${base}/${type}" Target="${to}"/>`);
  return `<Relationships>${each.join('')}</Relationships>`;
}

/** A workbook of sheets with up to 26 columns, whose texts are shared. */
export function bookOf(
  sheets: Record<string, WrittenCell[][]>,
  { properties = '', hidden = [], parts }: BookOptions = {},
) {
  const texts = new Map<string, number>();
  const cellXml = (cell: WrittenCell, name: string): string => {
    if (cell === null) return '';
    if (typeof cell === 'object') return `<c r="${name}" ${cell.attributes}>${cell.content}</c>`;
    if (typeof cell === 'number') return `<c r="${name}"><v>${cell}</v></c>`;
    if (typeof cell === 'boolean') return `<c r="${name}" t="b"><v>${Number(cell)}</v></c>`;
    if (!texts.has(cell)) texts.set(cell, texts.size);
    return `<c r="${name}" t="s"><v>${texts.get(cell)}</v></c>`;
  };
  const rowXml = (cells: WrittenCell[], at: number): string => {
    const xml = cells.map((cell, column) => cellXml(cell, `${String.fromCharCode(65 + column)}${at + 1}`));
    return cells.length === 0 ? '' : `<row r="${at + 1}">${xml.join('')}</row>`;
  };
  const names = Object.keys(sheets);
  const sheetParts = names.map((name, at) => [
    `xl/worksheets/sheet${at + 1}.xml`,
    `<?xml version="1.0"?><worksheet><sheetData>${sheets[name].map(rowXml).join('')}</sheetData></worksheet>`,
  ]);
  const listed = names.map(
    (name, at) => `<sheet name="${escaped(name)}" r:id="rId${at}"${hidden.includes(name) ? ' state="hidden"' : ''}/>`,
  );
  const own = FORMATS.map((code, at) =>
    typeof code === 'string' ? `<numFmt numFmtId="${164 + at}" formatCode="${escaped(code)}"/>` : '',
  );
  const styles = FORMATS.map((code, at) => `<xf numFmtId="${typeof code === 'string' ? 164 + at : code}"/>`);
  return zipOf({
    '_rels/.rels': linksTo([['officeDocument', 'xl/workbook.xml']]),
    'xl/workbook.xml': `<workbook>${properties}<sheets>${listed.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': linksTo([
      ...sheetParts.map(([part]): [string, string] => ['worksheet', `/${part}`]),
      ['styles', 'styles.xml'],
      ['sharedStrings', 'sharedStrings.xml'],
    ]),
    ...(Object.fromEntries(sheetParts) as Parts),
    'xl/styles.xml': `<styleSheet><numFmts>${own.join('')}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/sharedStrings.xml': `<sst>${[...texts.keys()].map((text) => `<si><t>${escaped(text)}</t></si>`).join('')}</sst>`,
    ...parts,
  });
}
